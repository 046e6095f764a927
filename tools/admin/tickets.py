from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from tools import tickets
from tools.admin.desk import DeskAdmin
from tools.admin.operations import Operation, while_in
from tools.admin.paging import Tab, whole_number
from tools.models import Refund, Ticket
from tools.models.orders import order_key


@admin.register(Ticket)
class TicketAdmin(DeskAdmin):
    tabs = [
        Tab(
            "open",
            _("Waiting"),
            ["created_at"],
            empty=_("No buyer is waiting for a person."),
            where=Q(status__in=tickets.UNFINISHED),
            is_queue=True,
            bulk=["close"],
        ),
        Tab("all", _("All"), ["-pk"], empty=_("No buyer has asked for a person.")),
    ]
    operations = [
        Operation(
            "close",
            _("Close ticket"),
            tickets.close_ticket,
            "tools.change_ticket",
            while_in(*tickets.UNFINISHED),
            done=_("Closed."),
            tone="primary",
        )
    ]
    subject_argument = "ticket"
    search_help_text = _("Ticket, order or buyer id")

    def searches(self, term: str) -> Iterable[Q]:
        number = whole_number(term.removeprefix("#"))
        return Q(pk=number), Q(orders__key=order_key(term)), Q(buyer_id=term)

    def page_context(self, request: HttpRequest, subject: Ticket) -> dict[str, Any]:
        orders = list(subject.orders.all())
        refunds = Refund.objects.filter(order__in=orders).select_related("order")
        return {
            "ticket": subject,
            "orders": orders,
            "keep": [order.number for order in orders],
            "refunds": refunds.order_by("-created_at"),
            "entries": subject.audit_entries.all(),
        }
