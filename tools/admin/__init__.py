from tools.admin import (
    audit,
    changes,
    discrepancies,
    imports,
    keys,
    orders,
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
    "photos",
    "refunds",
    "shop",
    "stock",
]
