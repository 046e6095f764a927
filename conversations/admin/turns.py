"""Finding the turns that went wrong or took long, and reading their traces."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from conversations.models import Message, Rating, Release, Role, StopReason, Turn
from conversations.timeline import GUARDS
from conversations.tool_labels import ERROR_LABELS, tool_label
from conversations.tracing import word
from tools.admin.desk import DeskAdmin
from tools.admin.lists import FilterForm
from tools.admin.paging import Tab, uuid_starting
from tools.models.orders import order_key
from tools.registry import TOOLS

ANY = "any"
SLOW_SECONDS = (1, 3, 10)


def _tools() -> list[tuple[str, Any]]:
    return [("", _("Tool")), *((name, tool_label(name)) for name in TOOLS)]


def _slowness() -> list[tuple[str, Any]]:
    over = ((str(s * 1000), _("Over %(seconds)s s") % {"seconds": s}) for s in SLOW_SECONDS)
    return [("", _("Latency")), *over]


class TurnFilters(FilterForm):
    stop_reason = forms.ChoiceField(
        label=_("Outcome"), choices=[("", _("Outcome")), *StopReason.choices], required=False
    )
    tool = forms.ChoiceField(label=_("Tool"), choices=_tools, required=False)
    error = forms.ChoiceField(
        label=_("Error"),
        choices=[
            ("", _("Error")),
            (ANY, _("Any error")),
            *ERROR_LABELS.items(),
        ],
        required=False,
    )
    guard = forms.ChoiceField(
        label=_("Guard"),
        choices=[("", _("Guard")), (ANY, _("Any guard")), *GUARDS.items()],
        required=False,
    )
    rating = forms.ChoiceField(
        label=_("Rating"), choices=[("", _("Rating")), *Rating.choices], required=False
    )
    release = forms.ModelChoiceField(
        Release.objects.only("model").order_by("-pk"),
        label=_("Release"),
        empty_label=_("Release"),
        required=False,
    )
    latency_ms__gt = forms.ChoiceField(label=_("Latency"), choices=_slowness, required=False)

    def condition(self, name: str, value: Any) -> Q:
        if name == "rating":
            return Q(rating=value, rating__gt="")
        if name not in ("tool", "error", "guard"):
            return super().condition(name, value)
        column = f"{name}s"
        # Saying that the column is not empty lets the database use its partial index.
        filled = Q(**{f"{column}__gt": ""})
        return filled if value == ANY else filled & Q(**{f"{column}__contains": word(value)})


@admin.register(Turn)
class TurnAdmin(DeskAdmin):
    tabs = [Tab("all", _("All"), ["-received_at"], empty=_("No buyer has written yet."))]
    filter_form = TurnFilters
    search_help_text = _("Trace, session, order or buyer id")

    def list_rows(self, request: HttpRequest) -> QuerySet[Turn]:
        asked = Message.objects.filter(role=Role.BUYER).only("turn", "text")
        return Turn.objects.prefetch_related(Prefetch("messages", asked, to_attr="asked"))

    def searches(self, term: str) -> Iterable[Q]:
        return (
            uuid_starting("trace_id", term),
            Q(session=term),
            Q(session__public_id=term),
            Q(session__buyer_id=term),
            Q(order_key=order_key(term), order_key__gt=""),
        )

    def page_context(self, request: HttpRequest, subject: Turn) -> dict[str, Any]:
        return {"turn": subject}
