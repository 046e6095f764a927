from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from tools.admin.desk import DeskAdmin
from tools.admin.operations import Operation
from tools.admin.paging import Tab
from tools.admin.refund_operations import PAY, FindingForm
from tools.discrepancies import resolve_discrepancy
from tools.models import Discrepancy


@admin.register(Discrepancy)
class DiscrepancyAdmin(DeskAdmin):
    tabs = [
        Tab(
            "open",
            _("To resolve"),
            ["created_at"],
            empty=_("Reconciliation has found nothing that disagrees."),
            where=Q(resolved_at=None),
            is_queue=True,
        ),
        Tab("all", _("All"), ["-pk"], empty=_("Reconciliation has found nothing that disagrees.")),
    ]
    operations = [
        Operation(
            "resolve",
            _("Mark resolved"),
            resolve_discrepancy,
            PAY,
            lambda discrepancy: not discrepancy.resolved_at,
            done=_("Resolved."),
            form=FindingForm,
            explanation=_("This changes neither the refund nor its payouts."),
            tone="primary",
        )
    ]
    subject_argument = "discrepancy"

    def list_rows(self, request: HttpRequest) -> QuerySet[Discrepancy]:
        return Discrepancy.objects.prefetch_related("refund")

    def page_context(self, request: HttpRequest, subject: Discrepancy) -> dict[str, Any]:
        refund = subject.refund
        return {
            "discrepancy": subject,
            "refund": refund,
            "order": refund.order,
            "payouts": refund.payouts.all(),
            "entries": refund.audit_entries.all(),
        }
