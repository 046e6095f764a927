import os
import shutil

import pytest
from django.db import connections
from django.test import Client

from conversations.engines.llm.breaker import breaker_for
from tests.admin.staff import Staff
from tests.chat import Chat
from tests.factories import STAFF
from tests.gateways import WEBHOOK_SECRET, ShopPayouts
from tests.model_server import ModelServer
from tests.servers import Installation
from tools.keys import create_api_key
from tools.models import Scope, Shop
from tools.shops import set_mode

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture
def shopagent(tmp_path):
    """A new installation: `shopagent.run("migrate")`, `shopagent.start("demo").url`."""
    with Installation(tmp_path) as installation:
        yield installation


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if chromium is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Browser tests need chromium on PATH.")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread. Django takes that for async code, which
        # it refuses by default and gives connections of its own.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        connections.close_all()


@pytest.fixture
def page(browser):
    with browser.new_context(locale="en-US") as context:
        yield context.new_page()


@pytest.fixture
def staff_page(browser, live_server, admin_client, settings):
    """An administrator's page on the live server: `staff_page.goto("/admin/")`."""
    session = admin_client.cookies[settings.SESSION_COOKIE_NAME]
    with browser.new_context(locale="en-US", base_url=live_server.url) as context:
        context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        yield context.new_page()


@pytest.fixture
def shop(db):
    """The live shop, in `auto` mode."""
    return set_mode(shop=Shop.live(), mode="auto", actor=STAFF)


@pytest.fixture
def staff(shop, admin_user):
    """An administrator."""
    return Staff(admin_user)


@pytest.fixture
def chat(shop):
    return Chat("B1")


@pytest.fixture
def model(settings):
    """The configured model: `model.script(calls("list_orders"), "You have no orders.")`."""
    breaker_for.cache_clear()
    with ModelServer() as server:
        for name, value in server.variables.items():
            setattr(settings, name, value)
        yield server
    assert not server.faults


@pytest.fixture
def api(db):
    """The shop's own server, with every scope."""
    _key, secret = create_api_key(name="backend", scopes=Scope.values, actor=STAFF)
    return Client(headers={"Authorization": f"Api-Key {secret}"})


@pytest.fixture
def gateway(settings, monkeypatch):
    monkeypatch.setattr("tools.tasks.FIRST_RETRY_SECONDS", 0)
    with ShopPayouts() as receiver:
        settings.SHOPAGENT_PAYOUT = "webhook"
        settings.SHOPAGENT_PAYOUT_URL = receiver.url
        settings.SHOPAGENT_WEBHOOK_SECRET = WEBHOOK_SECRET
        yield receiver
