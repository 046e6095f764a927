import pytest

from tests.orders.sources import SECRET


@pytest.fixture(autouse=True)
def connected_shop(shop, settings):
    settings.SHOPAGENT_SHOPIFY_SECRET = settings.SHOPAGENT_WOOCOMMERCE_SECRET = SECRET
