from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from tools import ledger, money, refunds, settlement
from tools.admin.operations import Operation, OperationForm, ReasonForm, while_in
from tools.errors import InvalidInput
from tools.models import RefundStatus

DECIDE, RECEIVE, PAY = "tools.decide_refund", "tools.receive_refund", "tools.pay_refund"


class ApproveLessForm(ReasonForm):
    amount = forms.DecimalField(label=_("Amount"), widget=forms.TextInput({"inputmode": "decimal"}))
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
        "paid",
        _("Mark paid"),
        settlement.mark_paid,
        PAY,
        while_in(RefundStatus.APPROVED, RefundStatus.FAILED),
        done=_("Recorded as paid."),
        form=ReferenceForm,
        explanation=_("This sends no money. It records a payment that you have made."),
        tone="primary",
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
