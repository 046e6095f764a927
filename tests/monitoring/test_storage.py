from datetime import timedelta
from types import SimpleNamespace

import psycopg
import pytest
from django.core import mail
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from shopagent_site.monitoring.lookout import Lookout
from shopagent_site.tasks import watch

GB = 2**30


@pytest.fixture(autouse=True)
def alerts_by_mail(shop, settings):
    settings.SHOPAGENT_ALERT_EMAILS = ["team@shop.example"]
    shop.currency = "USD"
    shop.save()


@pytest.fixture
def volume(monkeypatch):
    usage = SimpleNamespace(total=100 * GB, free=50 * GB)
    monkeypatch.setattr("shutil.disk_usage", lambda path: usage)

    def refuse_to_spill(execute, sql, *rest):
        if "generate_series" in sql and not usage.free:
            raise OperationalError from psycopg.errors.DiskFull()
        return execute(sql, *rest)

    with connection.execute_wrapper(refuse_to_spill):
        yield usage


def health(client):
    response = client.get("/healthz")
    return response.status_code, response.json()["storage"]


def subjects():
    return [message.subject.partition("] ")[2] for message in mail.outbox]


@pytest.mark.skipif(
    connection.vendor != "sqlite", reason="PostgreSQL does not tell its free space."
)
def test_staff_are_warned_while_there_is_still_room(volume, client, admin_client):
    volume.free = GB // 2

    watch()

    assert health(client) == (200, "low")
    assert subjects() == ["The database's volume is nearly full"]
    assert "nearly full" in admin_client.get("/admin/").text


def test_a_full_volume_is_503_and_is_told_once_each_time(volume, client):
    lookout = Lookout()

    for free, expected in [(0, (503, "full")), (0, (503, "full")), (GB, (200, "ok"))] * 2:
        volume.free = free
        lookout.look()
        assert health(client) == expected

    assert subjects() == ["The database's volume is full"] * 2


def test_stopped_workers_are_told_of_without_a_write(time_machine, shop):
    time_machine.move_to(shop.now())
    lookout = Lookout()
    time_machine.shift(timedelta(minutes=2))
    watch()
    time_machine.shift(timedelta(minutes=2))
    lookout.look()
    assert not subjects()

    time_machine.shift(timedelta(minutes=2))
    with CaptureQueriesContext(connection) as queries:
        lookout.look()

    assert subjects() == ["The workers or the database have stopped"]
    assert not [each for each in queries if each["sql"].startswith(("INSERT", "UPDATE"))]
