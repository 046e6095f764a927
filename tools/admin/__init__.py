from tools.admin import (
    audit,
    changes,
    discrepancies,
    keys,
    orders,
    photos,
    refunds,
    shop,
    stock,
    tickets,
)

__all__ = [
    "audit",
    "changes",
    "discrepancies",
    "keys",
    "orders",
    "photos",
    "refunds",
    "shop",
    "stock",
    "tickets",
]
