from collections.abc import Iterable
from typing import Any

from django import forms
from django.apps import apps
from django.contrib import admin
from django.core.exceptions import FieldDoesNotExist
from django.db.models import Field, Q, QuerySet
from django.http import HttpRequest
from django.urls import URLPattern
from django.utils.dates import WEEKDAYS
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tools import money
from tools.admin.desk import DeskAdmin
from tools.admin.lists import FilterForm
from tools.admin.paging import Tab, uuid_starting
from tools.labels import ACTIONS
from tools.models import ActorKind, AuditEntry, Shop
from tools.models.orders import order_key
from tools.shops import LIMITS

DETAILS = {
    "name": _("Name"),
    "fields": _("What changed"),
    "roles": _("Roles"),
    "duties": _("What it may do"),
    "scopes": _("What it may do"),
    "backup": _("Backup taken"),
    "color": _("Colour"),
    "greeting_en": _("Greeting in English"),
    "greeting_zh": _("Greeting in Chinese"),
    "origins": _("Sites that may use the widget"),
    "period": _("Period"),
    "session": _("Session"),
    "order": _("Order"),
    "orderchange": _("Order change"),
    "refund": _("Refund"),
    "ticket": _("Ticket"),
    "buyer": _("Buyer"),
    "orders": _("Orders"),
    "refunds": _("Refunds"),
    "sessions": _("Conversations"),
    "tickets": _("Tickets"),
    "photos": _("Photos"),
}


class AuditFilters(FilterForm):
    action = forms.ChoiceField(
        label=_("What happened"), choices=[("", _("Any event")), *ACTIONS.items()], required=False
    )
    actor_kind = forms.ChoiceField(
        label=_("By"), choices=[("", _("By anyone")), *ActorKind.choices], required=False
    )


@admin.register(AuditEntry)
class AuditAdmin(DeskAdmin):
    tabs = [Tab("all", _("All"), ["-pk"], empty=_("Nothing has been changed yet."))]
    filter_form = AuditFilters
    search_help_text = _("Refund id, order id or staff name")

    def get_urls(self) -> list[URLPattern]:
        return [self.list_route()]

    def list_rows(self, request: HttpRequest) -> QuerySet[AuditEntry]:
        return AuditEntry.objects.prefetch_related("refund", "change__order", "ticket")

    def searches(self, term: str) -> Iterable[Q]:
        return (
            uuid_starting("refund__pk", term),
            Q(refund__order__key=order_key(term)),
            Q(change__order__key=order_key(term)),
            Q(actor_name=term),
        )

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Any]) -> dict[str, Any]:
        currency = Shop.live().currency
        for entry in rows:
            if entry.action == "settings_changed":
                currencies = entry.details.get("currency", [currency, currency])
                entry.lines = [
                    _setting(name, pair, currencies) for name, pair in entry.details.items()
                ]
                currency = currencies[0]
            elif not entry.new_status:
                details = dict(entry.details)
                if model := details.pop("model", None):
                    entry.kind = capfirst(apps.get_model(model)._meta.verbose_name)
                    entry.name = details.pop("name")
                entry.lines = [_detail(name, value) for name, value in details.items()]
        return {}


def _setting(name: str, values: list[Any], currencies: list[str]) -> str:
    if name in LIMITS:
        values = list(map(money.decimal_string, values, currencies))
    elif name == "opening_days":
        values = [[WEEKDAYS[day] for day in days] for days in values]
    try:
        field = Shop._meta.get_field(name)
    except FieldDoesNotExist:
        label, words = name, {}
    else:
        assert isinstance(field, Field)
        label, words = capfirst(str(field.verbose_name)), dict(field.flatchoices)
    old, new = (words.get(_text(value), _text(value)) or "—" for value in values)
    return f"{label}: {old} → {new}"


def _detail(name: str, value: Any) -> str:
    # These are stored in English, whatever language their author was using.
    shown = list(map(gettext, value)) if name in ("fields", "roles", "duties") else value
    return f"{DETAILS.get(name, name)}: {_text(shown) or '—'}"


def _text(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
