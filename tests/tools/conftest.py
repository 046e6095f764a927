import pytest

from tests.gateways import WEBHOOK_SECRET, ShopPayouts


@pytest.fixture
def gateway(settings, monkeypatch):
    monkeypatch.setattr("tools.tasks.FIRST_RETRY_SECONDS", 0)
    with ShopPayouts() as receiver:
        settings.SHOPAGENT_PAYOUT = "webhook"
        settings.SHOPAGENT_PAYOUT_URL = receiver.url
        settings.SHOPAGENT_WEBHOOK_SECRET = WEBHOOK_SECRET
        yield receiver
