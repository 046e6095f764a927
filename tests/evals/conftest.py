import pytest

from tests.factories import make_order


@pytest.fixture
def order(shop):
    recipient = {"name": "Mina Okafor", "phone": "13912345678", "address": "9 Harbour Lane, Leeds"}
    return make_order("A1", recipient=recipient, email="mina@shop.test")
