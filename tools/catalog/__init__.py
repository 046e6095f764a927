"""The tools that ship with ShopAgent. Importing this package registers them."""

from tools.catalog import orders, refunds, support

__all__ = ["orders", "refunds", "support"]
