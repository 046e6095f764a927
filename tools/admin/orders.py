from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from tools.admin.desk import DeskAdmin
from tools.admin.lists import FilterForm
from tools.admin.paging import Tab
from tools.models import Order, OrderStatus
from tools.models.orders import order_key


class OrderFilters(FilterForm):
    status = forms.ChoiceField(
        label=_("Status"), choices=[("", _("Any status")), *OrderStatus.choices], required=False
    )


@admin.register(Order)
class OrderAdmin(DeskAdmin):
    """The shop's own system owns its orders, so they are only read here."""

    tabs = [
        Tab("all", _("All"), ["-placed_at"], empty=_("Import orders, or send them by the API."))
    ]
    filter_form = OrderFilters
    search_help_text = _("Order or buyer id")

    def searches(self, term: str) -> Iterable[Q]:
        return Q(key=order_key(term)), Q(buyer_id=term)

    def page_context(self, request: HttpRequest, subject: Order) -> dict[str, Any]:
        return {
            "order": subject,
            "keep": [subject.number, *(parcel["tracking_number"] for parcel in subject.shipments)],
            "refunds": subject.refunds.order_by("-created_at"),
            "changes": subject.changes.order_by("-created_at"),
            "tickets": subject.tickets.order_by("-created_at"),
        }
