from tools.admin import (
    audit,
    changes,
    discrepancies,
    imports,
    inbound,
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
    "inbound",
    "keys",
    "orders",
    "outbox",
    "photos",
    "refunds",
    "shop",
    "stock",
]
