from tools.admin import (
    audit,
    changes,
    discrepancies,
    imports,
    keys,
    orders,
    outbox,
    photos,
    refunds,
    shop,
    stock,
)

__all__ = [
    "audit",
    "changes",
    "discrepancies",
    "imports",
    "keys",
    "orders",
    "outbox",
    "photos",
    "refunds",
    "shop",
    "stock",
]
