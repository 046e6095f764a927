"""A sandbox in which staff chat with a release as one of the shop's buyers."""

from datetime import timedelta
from typing import Any

from django.utils.translation import gettext as _

from evals.models import Sandbox
from evals.sandbox import open_sandbox, settings_of
from evals.snapshots import MAX_STOCK
from evals.suites import checked
from tools.errors import NotFound
from tools.models import Order, Shop, StockItem
from tools.models.orders import order_key

LIFETIME = timedelta(hours=12)


def open_playground(*, order_id: str) -> Sandbox:
    """Copy the orders of this order's buyer, without personal details. With none, be a guest."""
    shop, buyer_id = Shop.live(), ""
    if order_id:
        order = Order.objects.filter(key=order_key(order_id)).first()
        if order is None:
            raise NotFound(_("There is no such order."))
        buyer_id = order.buyer_id
    fields = {"task_id": "playground", "question": order_id or "…", "buyer_id": buyer_id}
    spec = checked(fields | {"stock": _some_stock()}, shop=shop)
    return open_sandbox(spec=spec, shop_settings=settings_of(shop), lifetime=LIFETIME)


def _some_stock() -> list[dict[str, Any]]:
    rows = StockItem.objects.order_by("sku").values("sku", "title", "quantity")
    return [dict(row) for row in rows[:MAX_STOCK]]
