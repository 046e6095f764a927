from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from tools import ledger, money, refunds, settlement
from tools.admin.operations import Operation, OperationForm, ReasonForm, amount_field, while_in
from tools.errors import InvalidInput
from tools.models import Actor, Refund, RefundStatus

DECIDE, RECEIVE, PAY = "tools.decide_refund", "tools.receive_refund", "tools.pay_refund"


class DisputeForm(OperationForm):
    note = forms.CharField(
        label=_("What is wrong with the goods"),
        max_length=500,
        widget=forms.Textarea(attrs={"rows": 3}),
    )


class ApproveLessForm(ReasonForm):
    amount = amount_field(_("Amount"))
    field_order = ["amount", "note"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        refund = self.subject
        most = min(refund.amount, ledger.coverable(refund))
        self.fields["amount"].help_text = _("At most %(amount)s %(currency)s.") % {
            "amount": money.decimal_string(most, refund.currency),
            "currency": refund.currency,
        }

    def clean_amount(self) -> int:
        try:
            return money.to_minor(self.cleaned_data["amount"], self.subject.currency)
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from None


class ReferenceForm(OperationForm):
    reference = forms.CharField(
        label=_("Payout reference"),
        help_text=_("The transfer's number at your bank or payment provider."),
        max_length=255,
    )


class FindingForm(OperationForm):
    note = forms.CharField(
        label=_("What you found"),
        help_text=_("For the audit trail."),
        max_length=500,
        widget=forms.Textarea(attrs={"rows": 3}),
    )


def _due_by_hand(refund: Refund) -> bool:
    if refund.status == RefundStatus.IN_REVIEW:
        return settlement.can_mark_paid(refund)
    return refund.status == RefundStatus.APPROVED and not ledger.paid_by_gateway(refund)


def _may_be_paid_by_hand(refund: Refund) -> bool:
    return refund.status in (RefundStatus.APPROVED, RefundStatus.FAILED) and not _due_by_hand(
        refund
    )


def _ask_gateway(*, refund: Refund, actor: Actor) -> None:
    settlement.ask_gateway(refund=refund)


OPERATIONS = [
    Operation(
        "approve",
        _("Approve"),
        refunds.approve_refund,
        DECIDE,
        while_in(RefundStatus.IN_REVIEW),
        done=_("Approved."),
        tone="primary",
    ),
    Operation(
        "approve-less",
        _("Approve less"),
        refunds.approve_refund,
        DECIDE,
        while_in(RefundStatus.IN_REVIEW),
        done=_("Approved."),
        form=ApproveLessForm,
    ),
    Operation(
        "receive",
        _("Mark goods received"),
        refunds.receive_goods,
        RECEIVE,
        while_in(RefundStatus.AWAITING_RETURN),
        done=_("Goods received."),
        tone="primary",
    ),
    Operation(
        "dispute",
        _("Received with a problem"),
        refunds.dispute_goods,
        RECEIVE,
        while_in(RefundStatus.AWAITING_RETURN),
        done=_("Sent back for review."),
        form=DisputeForm,
        explanation=_("An approver then pays it in full, pays less or rejects it."),
    ),
    Operation(
        "paid",
        _("Mark paid"),
        settlement.mark_paid,
        PAY,
        _due_by_hand,
        done=_("Recorded as paid."),
        form=ReferenceForm,
        explanation=_("This sends no money. It records a payment that you have made."),
        tone="primary",
    ),
    Operation(
        "retry",
        _("Retry the payout"),
        settlement.retry_payout,
        PAY,
        while_in(RefundStatus.FAILED),
        done=_("Queued to be paid again."),
        tone="primary",
    ),
    Operation(
        "paid-by-hand",
        _("Record paid by hand"),
        settlement.mark_paid,
        PAY,
        _may_be_paid_by_hand,
        done=_("Recorded as paid."),
        form=ReferenceForm,
        explanation=_("This sends no money. It records a payment that you have made."),
    ),
    Operation(
        "ask",
        _("Ask the gateway"),
        _ask_gateway,
        PAY,
        while_in(*settlement.WITH_THE_GATEWAY),
        done=_("The gateway is being asked. Reload the page in a moment."),
        tone="primary",
    ),
    Operation(
        "found-paid",
        _("It was paid"),
        settlement.mark_paid,
        PAY,
        while_in(*settlement.WITH_THE_GATEWAY),
        done=_("Recorded as paid."),
        form=ReferenceForm,
        explanation=_("Only if the gateway's own records show this payout as paid."),
    ),
    Operation(
        "found-unpaid",
        _("It was not paid"),
        settlement.mark_failed,
        PAY,
        while_in(*settlement.WITH_THE_GATEWAY),
        done=_("Recorded as failed."),
        form=FindingForm,
        explanation=_(
            "Only if you have looked in the gateway's own records. If it was paid after all, "
            "a retry pays the buyer twice."
        ),
        tone="danger",
    ),
    Operation(
        "reject",
        _("Reject"),
        refunds.reject_refund,
        DECIDE,
        while_in(*refunds.BEFORE_PAYING, RefundStatus.FAILED),
        done=_("Rejected."),
        form=ReasonForm,
        tone="danger",
    ),
]
