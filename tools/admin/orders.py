from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _

from tools.admin.desk import DeskAdmin
from tools.admin.lists import FilterForm
from tools.admin.operations import staff
from tools.admin.paging import Tab, whole_number
from tools.admin.refund_form import NewRefundForm
from tools.admin.views import require
from tools.errors import NotFound, ShopError
from tools.models import Order, OrderStatus, Ticket
from tools.models.orders import order_key
from tools.staff_refunds import access_ticket, preview_refund, start_previewed_refund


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

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.route("<object_id>/refund/", self.refund_view, "refund")]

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

    def refund_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        """Price what the form asks for. Only the button that carries that price starts it."""
        require(request, "tools.add_refund")
        order = self.subject(request, object_id)
        ticket, form = _ticket(request, order), NewRefundForm(request.POST, order=order)
        preview = None
        try:
            if form.is_valid():
                preview = preview_refund(order=order, request=form.request())
            if preview and (stamp := request.POST.get("start")):
                refund = start_previewed_refund(
                    order=order,
                    request=form.request(),
                    stamp=stamp,
                    actor=staff(request),
                    ticket=ticket,
                )
                messages.success(request, f"{_('Refund started')}: {refund.get_status_display()}")
                back = ticket or order
                return redirect(f"admin:tools_{back._meta.model_name}_change", back.pk)
        except ShopError as error:
            form.add_error(None, str(error))
        return self.render(
            request,
            "refund",
            title=_("Start a refund"),
            order=order,
            ticket=ticket,
            form=form,
            preview=preview,
            refunds=order.refunds.order_by("-created_at"),
        )


def _ticket(request: HttpRequest, order: Order) -> Ticket | None:
    if "ticket" not in request.GET:
        return None
    try:
        return access_ticket(order=order, ticket_id=whole_number(request.GET["ticket"]))
    except NotFound as error:
        raise Http404 from error
