"""Choosing how to read an order file, and adding up what storing its orders did."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from tools import money
from tools.connectors.spreadsheets.profiles import Profile, closest_profile, known_headers
from tools.connectors.spreadsheets.records import OrderFile
from tools.connectors.spreadsheets.tables import Table, plain, read_table
from tools.models import ColumnMapping, Shop
from tools.orders import Refused, Stored, Upserted


def open_table(data: bytes) -> Table:
    return read_table(data, known=known_headers())


def read_orders(*, shop: Shop, table: Table, day_first: bool | None = None) -> OrderFile:
    profile = profile_for(shop=shop, header=table.header)
    if day_first is not None:
        profile = profile.model_copy(update={"day_first": day_first})
    return OrderFile(table, profile, currency=shop.currency)


def profile_for(*, shop: Shop, header: Sequence[str]) -> Profile:
    saved = ColumnMapping.objects.of(shop).filter(signature=_signature(header)).first()
    profile = Profile.model_validate(saved.profile) if saved else closest_profile(header)
    if profile.name == "Shopify" and settings.SHOPAGENT_SHOPIFY_BUYER_ID != "email":
        # The export has no customer id, so its orders get their buyers from the webhooks.
        return profile.model_copy(update={"email_is_buyer": False})
    return profile


def save_mapping(*, shop: Shop, header: Sequence[str], profile: Profile) -> None:
    ColumnMapping.objects.of(shop).update_or_create(
        shop=shop,
        signature=_signature(header),
        defaults={"profile": profile.model_dump(mode="json")},
    )


def _signature(header: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(sorted(set(map(plain, header)) - {""})).encode()).hexdigest()


@dataclass
class Tally:
    """The results of storing many orders, in the form that the command and the API give."""

    counts: Counter[str] = field(default_factory=Counter)
    without_buyer: int = 0
    errors: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[dict[str, Any]] = field(default_factory=list)
    orders: list[dict[str, Any]] = field(default_factory=list)

    def add(self, result: Stored | Refused) -> None:
        if isinstance(result, Refused):
            self.errors.append({"row": result.row, "message": result.message})
            return
        order = result.order
        self.counts[result.outcome] += 1
        self.without_buyer += not order.buyer_id
        self.warnings += ({"row": result.row, "message": each} for each in result.warnings)
        self.orders.append(
            {
                "order_id": order.number,
                "status": order.status,
                "total": money.decimal_string(order.total, order.currency),
                "currency": order.currency,
            }
        )

    def body(self) -> dict[str, Any]:
        return {
            **{outcome.value: self.counts[outcome] for outcome in Upserted},
            "errors": sorted(self.errors, key=lambda error: error["row"]),
            "warnings": self.warnings,
            "orders": self.orders,
        }
