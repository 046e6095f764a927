"""Taking in what the shop's system says about an order."""

from enum import StrEnum
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from tools import money
from tools.changes import settle_changes
from tools.errors import InvalidInput
from tools.models import Order, Shop
from tools.models.orders import order_key
from tools.order_data import AMOUNT_COLUMNS, OrderData
from tools.refunds import recheck_refunds

MAX_NUMBER_LENGTH = 64


class Upserted(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"


def checked_key(order_id: str) -> str:
    key = order_key(order_id)
    if not key or not key.isprintable() or max(len(key), len(order_id)) > MAX_NUMBER_LENGTH:
        raise InvalidInput(_("An order number has 1 to 64 printable characters."))
    return key


@transaction.atomic
def upsert_order(*, shop: Shop, order_id: str, data: OrderData) -> tuple[Order, Upserted]:
    """Store the shop's word. It is never refused for what our refunds have reserved."""
    key = checked_key(order_id)
    orders = Order.objects.of(shop).select_for_update(no_key=True)
    order = orders.filter(key=key).first()
    currency = money.known_currency(data.currency or (order or shop).currency)
    columns = data.columns(shop=shop, currency=currency)
    if order is None:
        defaults = {"number": order_id.strip(), "ceiling": columns["total"], **columns}
        order, created = orders.get_or_create(shop=shop, key=key, defaults=defaults)
        if created:
            return order, Upserted.CREATED
    order.shop = shop
    return order, _update(order, columns)


def _update(order: Order, columns: dict[str, Any]) -> Upserted:
    stated_at = columns["updated_at"] = columns.get("updated_at") or order.updated_at
    if stated_at and order.updated_at and stated_at < order.updated_at:
        return Upserted.UNCHANGED
    changed = {name: value for name, value in columns.items() if getattr(order, name) != value}
    if not changed:
        return Upserted.UNCHANGED

    _require_restated_amounts(order, columns)
    changed["ceiling"] = max(columns["total"], order.reserved)
    for name, value in changed.items():
        setattr(order, name, value)
    order.save(update_fields=changed)
    settle_changes(order)
    recheck_refunds(order)
    return Upserted.UPDATED


def _require_restated_amounts(order: Order, columns: dict[str, Any]) -> None:
    """A figure kept from the old currency would be another sum in the new one."""
    if columns["currency"] != order.currency:
        held = {**AMOUNT_COLUMNS, "lines": "lines"}.items()
        if kept := [
            name for name, column in held if getattr(order, column) and column not in columns
        ]:
            raise InvalidInput(_("With a new currency, give these again: %s.") % ", ".join(kept))
