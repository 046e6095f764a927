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
from tools import money
from tools.errors import InvalidInput
from tools.models import Order, Shop
from tools.orders import checked_key
from tools.shops import LIMITS
from tools.stock import update_stock

COPIED_SETTINGS = ("name", "currency", "time_zone", "return_address", *LIMITS)


def settings_of(shop: Shop) -> dict[str, Any]:
    return {name: getattr(shop, name) for name in COPIED_SETTINGS}


def open_sandbox(*, spec: Spec, shop_settings: dict[str, Any], lifetime: timedelta) -> Sandbox:
    shop = Shop(id=uuid4().hex, mode=spec.mode, frozen_at=spec.now, **shop_settings)
    orders = order_rows(spec, shop)
    with transaction.atomic():
        shop.save(force_insert=True)
        Order.objects.bulk_create(orders)
        update_stock(shop=shop, items=spec.stock or [])
        return Sandbox.objects.create(
            shop=shop, buyer_id=spec.buyer_id or "", expires_at=timezone.now() + lifetime
        )


def order_rows(spec: Spec, shop: Shop) -> list[Order]:
    """The task's orders, unsaved. Raises `InvalidInput` for one that a shop could not send."""
    rows: dict[str, Order] = {}
    for data in spec.orders or []:
        try:
            key = checked_key(data.order_id)
            if key in rows:
                raise InvalidInput(_("It is listed twice."))
            currency = money.known_currency(data.currency or shop.currency)
            columns = data.columns(shop=shop, currency=currency)
        except InvalidInput as error:
            raise InvalidInput(f"orders: {data.order_id[:64]}: {error}") from None
        rows[key] = Order(
            shop=shop, key=key, number=data.order_id, ceiling=columns["total"], **columns
        )
    return list(rows.values())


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
