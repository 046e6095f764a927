"""The approval queue, and the one screen on which a refund is decided."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from tools import ledger
from tools.access import same_buyer
from tools.admin.desk import DeskAdmin
from tools.admin.export import PeriodForm, export_ledger
from tools.admin.lists import FilterForm
from tools.admin.operations import staff
from tools.admin.paging import Tab, uuid_starting
from tools.admin.refund_operations import OPERATIONS, PAY
from tools.admin.views import require
from tools.decisions import Decision
from tools.models import Discrepancy, Order, ReasonCode, Refund, RefundStatus
from tools.models.orders import order_key
from tools.photos import photos_for
from tools.reported_refunds import is_reported

OLDEST_FIRST = ["status_since", "pk"]
PAST_REFUNDS = 8

TABS = [
    Tab(
        "review",
        _("To review"),
        OLDEST_FIRST,
        empty=_("No refund is waiting for a decision."),
        where=Q(status=RefundStatus.IN_REVIEW),
        is_queue=True,
        bulk=["approve", "reject"],
    ),
    Tab(
        "return",
        _("Awaiting return"),
        OLDEST_FIRST,
        empty=_("No goods are on their way back."),
        where=Q(status=RefundStatus.AWAITING_RETURN),
        is_queue=True,
        waits_for_others=True,
        bulk=["receive"],
    ),
    Tab(
        "pay",
        _("To pay"),
        OLDEST_FIRST,
        empty=_("No refund is waiting to be paid."),
        where=Q(status=RefundStatus.APPROVED),
        is_queue=True,
        bulk=["paid"],
    ),
    Tab(
        "trouble",
        _("Failed or unknown"),
        OLDEST_FIRST,
        empty=_("No payout needs attention."),
        where=Q(status__in=[RefundStatus.FAILED, RefundStatus.UNKNOWN]),
        is_queue=True,
    ),
    Tab("all", _("All"), ["-created_at"], empty=_("Refunds appear here once buyers confirm them.")),
]


class RefundFilters(FilterForm):
    reason_code = forms.ChoiceField(
        label=_("Reason"), choices=[("", _("Any reason")), *ReasonCode.choices], required=False
    )
    status = forms.ChoiceField(
        label=_("Status"), choices=[("", _("Any status")), *RefundStatus.choices], required=False
    )


def of_order(term: str) -> Q:
    return Q(order__in=Order._base_manager.filter(key=order_key(term)))


@admin.register(Refund)
class RefundAdmin(DeskAdmin):
    tabs = TABS
    filter_form = RefundFilters
    operations = OPERATIONS
    subject_argument = "refund"
    search_help_text = _("Refund, order or buyer id")

    def list_rows(self, request: HttpRequest) -> QuerySet[Refund]:
        return Refund.objects.prefetch_related("order")

    def searches(self, term: str) -> Iterable[Q]:
        return uuid_starting("pk", term), of_order(term), Q(buyer_id=term)

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Any]) -> dict[str, Any]:
        return super().list_context(request, tab, rows) | {
            "period": PeriodForm(label_suffix=""),
            "discrepancies": Discrepancy.objects.filter(resolved_at=None).exists(),
            "by_gateway": tab.name == "pay" and rows and ledger.paid_by_gateway(rows[0]),
        }

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("export/", require_POST(self.export_view), "export"),
            *super().get_urls(),
        ]

    def export_view(self, request: HttpRequest) -> HttpResponseBase:
        require(request, PAY)
        form = PeriodForm(request.POST)
        if form.is_valid():
            return export_ledger(actor=staff(request), **form.cleaned_data)
        messages.error(request, str(form.non_field_errors()[0]))
        return redirect(self.url_name("changelist"))

    def stamp(self, subject: Refund) -> str:
        # A hold returns a refund to an earlier status, so the status alone would not do.
        return f"{subject.status}@{subject.status_since.timestamp()}"

    def locked(self, subject: Refund) -> AbstractContextManager[None]:
        return ledger.locked(subject, *RefundStatus.values)

    def page_context(self, request: HttpRequest, subject: Refund) -> dict[str, Any]:
        refund = subject
        entries = list(refund.audit_entries.all())
        moves = [entry.action for entry in entries if entry.old_status]
        in_review = refund.status == RefundStatus.IN_REVIEW
        others = Refund.objects.exclude(pk=refund.pk)
        past = (
            others.filter(same_buyer(refund.order)).select_related("order").order_by("-created_at")
        )
        coverable = ledger.coverable(refund)
        return {
            "refund": refund,
            "order": refund.order,
            "keep": [refund.order.number, refund.return_tracking],
            "decision": Decision.model_validate(refund.decision),
            "reduction": refund.requested_amount - refund.amount,
            "held": in_review and moves[-1:] in (["held"], ["reported"]),
            "dispute": next((entry for entry in entries if entry.action == "disputed"), None),
            "reported": in_review and is_reported(refund),
            "uncovered": in_review and coverable < refund.amount,
            "coverable": coverable,
            "entries": entries,
            "payouts": refund.payouts.all(),
            "by_gateway": refund.status == RefundStatus.APPROVED and ledger.paid_by_gateway(refund),
            "discrepancies": refund.discrepancies.filter(resolved_at=None),
            "photos": photos_for(refund),
            "past_refunds": past[:PAST_REFUNDS],
            "next_refund": others.filter(TABS[0].where).order_by(*OLDEST_FIRST).first(),
        }
