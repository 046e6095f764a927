"""Filling in the shop that a task leaves open, from the live one as it is now."""

import re
import unicodedata
from typing import Any

from django.forms import model_to_dict

from evals.anonymity import anonymise
from evals.specs import MAX_ORDERS, Spec, alternatives
from tools.access import buyer_orders
from tools.models import Order, Shop, StockItem
from tools.models.orders import order_key
from tools.order_data import order_body
from tools.stock import find_stock

LATEST_ORDERS = 20
MAX_STOCK = 100
MAX_WORDS = 500
# Somebody who is signed in and has bought nothing.
NEW_BUYER = "buyer"
WORD = re.compile(r"[A-Za-z0-9]+(?:[-_/][A-Za-z0-9]+)*")


def complete(spec: Spec, *, shop: Shop, from_buyer: bool = False) -> Spec:
    """Fix a task's buyer, orders, stock and clock. Nothing personal is copied from live orders.

    Its wording is left as staff wrote it, unless it is `from_buyer`.
    """
    named = _possible_order_keys(spec)
    content = spec.content()
    if spec.orders is None:
        found = Order.objects.of(shop).filter(key__in=named)[: MAX_ORDERS - LATEST_ORDERS]
        orders = [order_body(order) for order in found]
    else:
        orders = content["orders"]

    if spec.buyer_id is None:
        owners = {order_key(order["order_id"]): order["buyer_id"] for order in orders}
        in_turn = [*(owners[key] for key in named if key in owners), *owners.values(), NEW_BUYER]
        content["buyer_id"] = in_turn[0]
    if spec.orders is None:
        own = buyer_orders(shop=shop, buyer_id=content["buyer_id"]).exclude(key__in=named)
        orders += map(order_body, own.order_by("-placed_at")[:LATEST_ORDERS])
        content["orders"] = sorted(orders, key=lambda order: order["order_id"])
    if spec.stock is None:
        content["stock"] = _stock(spec, orders, shop)
    now = spec.now or shop.now().replace(microsecond=0)
    content["now"] = now if now.tzinfo else now.replace(tzinfo=shop.zone)

    completed = Spec.model_validate(content)
    return anonymise(completed, wording=from_buyer) if spec.orders is None else completed


def _possible_order_keys(spec: Spec) -> list[str]:
    words = WORD.findall(unicodedata.normalize("NFKC", " ".join(spec.turns)))
    named = (str(each.get("order_id", "")) for each in spec.expect_arguments.values())
    expected = alternatives("|".join(named))
    return list(dict.fromkeys(map(order_key, [*words[:MAX_WORDS], *expected])))


def _stock(spec: Spec, orders: list[dict[str, Any]], shop: Shop) -> list[dict[str, Any]]:
    """The products that the buyer has bought or speaks of."""
    bought = {line.get("sku") for order in orders for line in order.get("lines", [])}
    items = [item for said in spec.turns for item in find_stock(shop=shop, query=said)]
    items += StockItem.objects.of(shop).filter(sku__in=bought).order_by("sku")[:MAX_STOCK]
    distinct = list(dict.fromkeys(items))[:MAX_STOCK]
    return [model_to_dict(item, ["sku", "title", "quantity"]) for item in distinct]
