import pytest

from tests.admin.conftest import staff
from tests.orders.sources import SECRET

__all__ = ["staff"]


@pytest.fixture(autouse=True)
def connected_shop(shop, settings):
    settings.SHOPAGENT_SHOPIFY_SECRET = settings.SHOPAGENT_WOOCOMMERCE_SECRET = SECRET
