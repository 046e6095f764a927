"""Throwaway shops with a frozen clock, in which the real agent can do anything to no effect."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import turns
from conversations.identity import Sender
from conversations.intake import ChatRequest, accept_message
from conversations.models import Release, Session, Turn
from evals.models import Sandbox
from evals.specs import Spec
from tools.errors import InvalidInput
from tools.models import Shop
from tools.orders import Record, Refused, Upserted, upsert_orders
from tools.shops import LIMITS
from tools.stock import update_stock

COPIED_SETTINGS = ("name", "currency", "time_zone", "return_address", *LIMITS)


def settings_of(shop: Shop) -> dict[str, Any]:
    return {name: getattr(shop, name) for name in COPIED_SETTINGS}


@transaction.atomic
def open_sandbox(*, spec: Spec, shop_settings: dict[str, Any], lifetime: timedelta) -> Sandbox:
    shop = Shop.objects.create(id=uuid4().hex, mode=spec.mode, frozen_at=spec.now, **shop_settings)
    _send_orders(spec, shop)
    update_stock(shop=shop, items=spec.stock or [])
    return Sandbox.objects.create(
        shop=shop, buyer_id=spec.buyer_id or "", expires_at=timezone.now() + lifetime
    )


def check_orders(spec: Spec, *, like: Shop) -> None:
    """Raise `InvalidInput` for an order that a sandbox would refuse."""
    _send_orders(spec, Shop(id=uuid4().hex, **settings_of(like)), dry_run=True)


def session_in(sandbox: Sandbox) -> Session | None:
    return Session.objects.of(sandbox.shop).first()


def say(*, sandbox: Sandbox, text: str, release: Release) -> Turn:
    """Send the buyer's next message, and return its turn once it is answered."""
    session = session_in(sandbox)
    request = ChatRequest(question=text, session_id=session.public_id if session else None)
    turn = accept_message(shop=sandbox.shop, sender=Sender(sandbox.buyer_id), request=request)
    turns.finish(turn, release=release)
    return turn


def close_sandbox(sandbox: Sandbox) -> None:
    sandbox.shop.delete()


def close_expired_sandboxes() -> None:
    for sandbox in Sandbox.objects.filter(expires_at__lt=timezone.now()).select_related("shop"):
        close_sandbox(sandbox)


def _send_orders(spec: Spec, shop: Shop, *, dry_run: bool = False) -> None:
    records = [Record(order.order_id, order) for order in spec.orders or []]
    results = upsert_orders(shop=shop, records=records, dry_run=dry_run)
    for record, result in zip(records, results, strict=True):
        if isinstance(result, Refused) or result.outcome != Upserted.CREATED:
            fault = result.message if isinstance(result, Refused) else _("It is listed twice.")
            raise InvalidInput(f"orders: {record.order_id[:64]}: {fault}")
