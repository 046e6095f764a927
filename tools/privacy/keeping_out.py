"""The shop's own system may still hold an erased buyer, and must not bring them back."""

from collections.abc import Iterable
from typing import Any

from django.utils import timezone
from django.utils.crypto import salted_hmac

from tools.models import Erasure, Order, Shop
from tools.order_data import OrderData


def nobody() -> dict[str, Any]:
    """An erased order's columns. A parcel's number and its events lead to a doorstep too."""
    blank = dict.fromkeys(["buyer_id", "email", "note"], "")
    return {**blank, "recipient": {}, "shipments": [], "erased": True}


def digest(name: str) -> str:
    spelling = name.lower() if "@" in name else name
    return salted_hmac(__name__, spelling, algorithm="sha256").hexdigest()


def keep_out(names: Iterable[str]) -> None:
    now = timezone.now()
    Erasure.objects.bulk_create(
        [Erasure(digest=each, erased_at=now) for each in set(map(digest, names))],
        update_conflicts=True,
        unique_fields=["digest"],
        update_fields=["erased_at"],
    )


def was_erased(buyer_id: str) -> bool:
    return Erasure.objects.filter(digest=digest(buyer_id)).exists()


class ErasedBuyers:
    """Those whom a batch of orders names, read with one query."""

    def __init__(self, shop: Shop, batch: Iterable[OrderData]) -> None:
        names = {data.buyer_id or data.email for data in batch} - {""} if shop.is_live else set()
        digests = {name: digest(name) for name in names}
        found = Erasure.objects.in_bulk(digests.values())
        self._since = {name: found[key].erased_at for name, key in digests.items() if key in found}

    def left_out_of(self, order: Order, columns: dict[str, Any]) -> dict[str, Any]:
        """The columns to store. An order placed after the erasure is a fresh start."""
        name = columns.get("buyer_id") or order.buyer_id
        # An address alone is no proof, so it keeps new details out and removes no stored ones.
        if not name and not order.email and not order.recipient:
            name = columns.get("email", "")
        since = self._since.get(name)
        placed_at = order.placed_at or columns["placed_at"]
        return columns | nobody() if order.erased or (since and placed_at <= since) else columns
