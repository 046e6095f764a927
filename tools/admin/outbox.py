import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from tools import audit, outbox
from tools.admin.desk import DeskAdmin
from tools.admin.operations import Operation
from tools.admin.paging import Tab, uuid_starting
from tools.models import Actor, OutboundEvent, OutboundStatus, Shop
from tools.models.orders import order_key

PERSONAL = ("text", "summary", "address", "contact", "buyer_id")
# Never shown: it is all that protects a guest's session.
SECRET = ("session_id",)


def resend(*, event: OutboundEvent, actor: Actor) -> None:
    outbox.resend(event)
    audit.record(Shop.live(), "event_resent", actor=actor, event=str(event))


def _withheld(data: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    shown = {
        key: _withheld(each, keys) if isinstance(each, dict) else each for key, each in data.items()
    }
    return shown | {key: "••••••" for key in keys if data.get(key)}


@admin.register(OutboundEvent)
class OutboundEventAdmin(DeskAdmin):
    tabs = [
        Tab(
            "queued",
            _("To be sent"),
            ["next_attempt_at"],
            empty=_("No event is waiting."),
            where=Q(status=OutboundStatus.QUEUED),
            is_queue=True,
            waits_for_others=True,
            bulk=["resend"],
        ),
        Tab(
            "failed",
            _("Given up"),
            ["pk"],
            empty=_("No event was given up."),
            where=Q(status=OutboundStatus.FAILED),
            is_queue=True,
            bulk=["resend"],
        ),
        Tab("all", _("All"), ["-pk"], empty=_("No recent event."), bulk=["resend"]),
    ]
    operations = [
        Operation(
            "resend",
            _("Resend"),
            resend,
            "tools.resend_outboundevent",
            lambda event: True,
            done=_("It is being sent again, under the same id."),
            tone="primary",
        )
    ]
    subject_argument = "event"
    search_help_text = _("Event id, order number or buyer")

    def searches(self, term: str) -> Iterable[Q]:
        by_order = Q(order_key=order_key(term) or term)
        return uuid_starting("webhook_id", term), by_order, Q(buyer_id=term)

    def list_context(self, request: HttpRequest, tab: Tab, rows: list[Any]) -> dict[str, Any]:
        configured = bool(settings.SHOPAGENT_EVENTS_URL)
        return super().list_context(request, tab, rows) | {"configured": configured}

    def page_context(self, request: HttpRequest, subject: OutboundEvent) -> dict[str, Any]:
        body = outbox.payload(subject)
        return {
            "outgoing": subject,
            "body": json.dumps(_withheld(body, SECRET), indent=2, ensure_ascii=False),
            "masked_body": json.dumps(
                _withheld(body, SECRET + PERSONAL), indent=2, ensure_ascii=False
            ),
            "attempts": [
                (datetime.fromisoformat(each["at"]), each["outcome"]) for each in subject.attempts
            ],
        }
