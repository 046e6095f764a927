"""A sandbox in which staff chat with a release as one of the shop's buyers."""

from datetime import timedelta
from typing import Any

from evals.models import Sandbox
from evals.sandbox import open_sandbox, settings_of
from evals.snapshots import MAX_STOCK
from evals.suites import checked
from tools.access import find_order
from tools.models import Order, Shop, StockItem

LIFETIME = timedelta(hours=12)


def open_playground(*, order_id: str) -> Sandbox:
    """Copy the orders of this order's buyer, without personal details. With none, be a guest."""
    shop, buyer_id = Shop.live(), ""
    if order_id:
        buyer_id = find_order(Order.objects.all(), shop=shop, order_id=order_id).buyer_id
    fields = {"task_id": "playground", "question": order_id or "…", "buyer_id": buyer_id}
    spec = checked(fields | {"stock": _some_stock()}, shop=shop)
    return open_sandbox(spec=spec, shop_settings=settings_of(shop), lifetime=LIFETIME)


def _some_stock() -> list[dict[str, Any]]:
    rows = StockItem.objects.order_by("sku").values("sku", "title", "quantity")
    return [dict(row) for row in rows[:MAX_STOCK]]
