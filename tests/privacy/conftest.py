from tests.orders.conftest import connected_shop

__all__ = ["connected_shop"]
