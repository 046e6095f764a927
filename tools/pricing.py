"""What each part of an order is worth, once discounts and tax are shared across its lines."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from policies.rules import Rules
from tools import money
from tools.models import Order
from tools.models.orders import Line


class Item(BaseModel, frozen=True):
    """Units of one product. `value` is their share of what was paid, in minor units."""

    sku: str
    title: str
    quantity: int
    list_price: int
    value: int


@dataclass
class Holding:
    """The units of one product that no refund has claimed yet."""

    sku: str
    title: str
    quantity: int = 0
    list_price: int = 0
    value: int = 0
    excluded: bool = False

    def item(self, quantity: int) -> Item:
        # Rounding down leaves the odd cents to the last unit, so the units add up exactly.
        return Item(
            sku=self.sku,
            title=self.title,
            quantity=quantity,
            list_price=max(self.list_price, 0) * quantity // self.quantity,
            value=max(self.value, 0) * quantity // self.quantity,
        )


def shipping_paid(order: Order) -> int:
    return min(order.shipping_fee, order.total)


def lines_explain_total(order: Order) -> bool:
    """False if the buyer paid for more than the lines show, so that their shares are too high."""
    listed = sum(map(_list_price, order.lines))
    return order.total - shipping_paid(order) <= listed + order.tax


def holdings(order: Order, *, claimed: Iterable[Item], rules: Rules) -> Mapping[str, Holding]:
    """Share the price of the goods across the order's products, less what refunds have claimed."""
    goods = order.total - shipping_paid(order)
    lines: list[Line] = order.lines or [_whole_order(goods)]
    itemised = all("paid" in line for line in lines)
    weights = [line["paid"] if itemised else _list_price(line) for line in lines]

    by_sku: dict[str, Holding] = {}
    for line, share in zip(lines, money.allocate(goods, weights), strict=True):
        holding = by_sku.setdefault(line["sku"], Holding(line["sku"], line["title"]))
        holding.quantity += line["quantity"]
        holding.list_price += _list_price(line)
        holding.value += share
        holding.excluded |= not line["returnable"] or rules.excludes(
            line["sku"], agreed=line["exclusion_agreed"]
        )
    for item in claimed:
        if taken_from := by_sku.get(item.sku):
            taken_from.quantity -= item.quantity
            taken_from.list_price -= item.list_price
            taken_from.value -= item.value
    return {sku: holding for sku, holding in by_sku.items() if holding.quantity > 0}


def _list_price(line: Line) -> int:
    return line["unit_price"] * line["quantity"]


def _whole_order(price: int) -> Line:
    return Line(
        sku="", title="", quantity=1, unit_price=price, returnable=True, exclusion_agreed=False
    )
