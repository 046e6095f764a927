"""Turns the short entries of orders.toml into what a shop would send, dated from today."""

from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any

from shopagent_site.demo.files import table
from tools.order_data import OrderData

PLACED_AT = time(10, 5)


def order_data(order_id: str, *, now: datetime) -> OrderData:
    entry = table("orders")[order_id]
    return entry_data(entry, table("shop")["buyers"][entry["buyer"]], now=now)


def entry_data(entry: dict[str, Any], buyer: dict[str, str], *, now: datetime) -> OrderData:
    """`now` is in the shop's time zone."""
    shop, language = table("shop"), buyer["language"]
    lines = [_line(sku, quantity, language) for sku, quantity in entry["lines"].items()]
    discount, shipping_fee = (Decimal(entry.get(name, 0)) for name in ("discount", "shipping_fee"))
    goods = sum(Decimal(line["unit_price"]) * line["quantity"] for line in lines)
    delivered = entry.get("delivered")
    return OrderData.model_validate(
        {
            "buyer_id": entry["buyer"],
            "status": entry["status"],
            "total": str(goods - discount + shipping_fee),
            "discount": str(discount),
            "shipping_fee": str(shipping_fee),
            "refunded": entry.get("refunded", "0"),
            "placed_at": _moment(now, entry["placed"], PLACED_AT),
            "delivered_at": delivered and _scan("delivered", delivered, language, now)["at"],
            "updated_at": now,
            "lines": lines,
            "shipments": [
                {
                    "carrier": shop["carriers"][number[:2]][language],
                    "tracking_number": number,
                    "events": [_scan(name, days, language, now) for name, days in scans.items()],
                }
                for number, scans in entry.get("parcels", {}).items()
            ],
            "recipient": {name: buyer[name] for name in ("name", "phone", "address")},
            "email": buyer["email"],
        }
    )


def _line(sku: str, quantity: int, language: str) -> dict[str, Any]:
    product = table("shop")["products"][sku]
    return {
        "sku": sku,
        "title": product[language],
        "quantity": quantity,
        "unit_price": product["price"],
        "returnable": product.get("returnable", True),
    }


def _scan(name: str, days_ago: int, language: str, now: datetime) -> dict[str, Any]:
    scan = table("shop")["scans"][name]
    return {"at": _moment(now, days_ago, scan["time"]), "text": scan[language]}


def _moment(now: datetime, days_ago: int, time_of_day: time) -> datetime:
    return min(now, datetime.combine(now - timedelta(days=days_ago), time_of_day, now.tzinfo))
