import pytest
from django.db import connection

from conversations.rollouts import put_live
from tests.factories import draft_release
from tools.models import Shop
from tools.models.audit import SYSTEM
from tools.registry import TOOLS
from tools.shops import set_mode

pytestmark = pytest.mark.django_db


def test_a_new_shop_is_read_only_on_the_built_in_engine(client):
    assert client.get("/healthz").json() == {
        "status": "ok",
        "tools": list(TOOLS),
        "mode": "read_only",
        "write_enabled": False,
        "engine": "builtin",
        "worker": "stopped",
        "storage": "ok",
    }


def test_it_follows_the_mode_and_the_model(client, settings):
    settings.AGENT_MODEL = "qwen"
    set_mode(shop=Shop.live(), mode="review", actor=SYSTEM)

    report = client.get("/healthz").json()

    assert (report["mode"], report["write_enabled"], report["engine"]) == ("review", True, "llm")


def test_the_engine_is_that_of_the_live_release(client, settings):
    settings.AGENT_MODEL = "qwen"
    put_live(release=draft_release(model=""), actor=SYSTEM)

    assert client.get("/healthz").json()["engine"] == "builtin"


def test_a_database_that_cannot_be_read_is_503(client):
    connection.cursor().execute(f"ALTER TABLE {Shop._meta.db_table} RENAME TO gone")

    response = client.get("/healthz")

    assert (response.status_code, response.json()["status"]) == (503, "unavailable")
