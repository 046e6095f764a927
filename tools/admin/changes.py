from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from tools import changes
from tools.admin.desk import DeskAdmin
from tools.admin.operations import Operation, ReasonForm, while_in
from tools.admin.paging import Tab
from tools.admin.refunds import of_order
from tools.models import ChangeStatus, OrderChange

ANSWER = "tools.change_orderchange"


@admin.register(OrderChange)
class OrderChangeAdmin(DeskAdmin):
    tabs = [
        Tab(
            "requested",
            _("To apply"),
            ["created_at"],
            empty=_("No cancellation or new address is waiting."),
            where=Q(status=ChangeStatus.REQUESTED),
            is_queue=True,
        ),
        Tab("all", _("All"), ["-created_at"], empty=_("No buyer has asked to change an order.")),
    ]
    operations = [
        Operation(
            "apply",
            _("Mark applied"),
            changes.apply_change,
            ANSWER,
            while_in(ChangeStatus.REQUESTED),
            done=_("Applied."),
            explanation=_(
                "Make the change in the shop's own system first. The buyer is then told that it "
                "is done, and a cancelled order's refund can be paid."
            ),
            tone="primary",
        ),
        Operation(
            "reject",
            _("Reject"),
            changes.reject_change,
            ANSWER,
            while_in(ChangeStatus.REQUESTED),
            done=_("Rejected."),
            form=ReasonForm,
            tone="danger",
        ),
    ]
    subject_argument = "change"
    search_help_text = _("Order or buyer id")

    def list_rows(self, request: HttpRequest) -> QuerySet[OrderChange]:
        return OrderChange.objects.prefetch_related("order")

    def searches(self, term: str) -> Iterable[Q]:
        return of_order(term), Q(order__buyer_id=term)

    def page_context(self, request: HttpRequest, subject: OrderChange) -> dict[str, Any]:
        waiting = subject.status == ChangeStatus.REQUESTED
        return {
            "change": subject,
            "order": subject.order,
            "keep": [subject.order.number],
            # Whoever applies a new address has to read it.
            "address_needed": waiting and request.user.has_perm(ANSWER),
            "overtaken": waiting and subject.order.status not in changes.NOT_SHIPPED,
            "refunds": subject.order.refunds.filter(cancellation=subject),
            "entries": subject.audit_entries.all(),
        }
