"""Backups are taken of the tests' own database, and restored by the real command."""

import json
import os
import stat
import zipfile
from datetime import timedelta
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from tests.commands import output_of
from tests.factories import STAFF, make_approved_refund, make_order, make_refund, status_of
from tests.workers import run_queued_tasks
from tools import tasks
from tools.discrepancies import resolve_discrepancy
from tools.errors import Conflict
from tools.models import Shop
from tools.refunds import approve_refund
from tools.restoring import distrust_ledger
from tools.settlement import mark_paid
from tools.shops import set_mode

REPORT = """
from django.conf import settings
shop = Shop.live()
print(shop.mode, *Refund.objects.values_list("status", flat=True), Discrepancy.objects.count())
print(settings.SHOPAGENT_BUYER_SECRET, settings.SECRET_KEY)
"""


@pytest.fixture
def backup(transactional_db, shop, tmp_path):
    make_approved_refund()
    output = output_of("backup", tmp_path)
    return tmp_path / output.strip()


@pytest.fixture
def elsewhere(transactional_db):
    """The variables of an installation with an empty database, of the kind that the tests use."""
    if connection.vendor == "sqlite":
        yield {}
        return
    name = f"shopagent_restored_{os.getpid()}"
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name}")
    yield {"DATABASE_URL": urlsplit(os.environ["DATABASE_URL"])._replace(path=name).geturl()}
    with connection.cursor() as cursor:
        cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.mark.parametrize(
    ("options", "state"),
    [([], "read_only in_review 1"), (["--nothing-paid-since"], "auto approved 0")],
)
def test_a_backup_restores_with_its_secrets(backup, shopagent, elsewhere, settings, options, state):
    restored = shopagent.run("restore", backup, *options, **elsewhere)
    report = shopagent.run("shell", "--verbosity=0", "--command", REPORT, **elsewhere)

    assert (restored.returncode, restored.stderr) == (0, "")
    secrets = f"{settings.SHOPAGENT_BUYER_SECRET} {settings.SECRET_KEY}"
    assert report.stdout.splitlines() == [state, secrets]
    for private in (backup, shopagent.folder / "var/secrets/buyer"):
        assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_neither_a_database_nor_a_backup_is_overwritten(backup):
    with pytest.raises(CommandError, match="is not empty"):
        call_command("restore", backup)
    with pytest.raises(CommandError, match="exists already"):
        call_command("backup", backup)
    with pytest.raises(CommandError, match="No such file or directory"):
        call_command("backup", backup.parent / "missing/backup.zip")


def test_a_backup_that_cannot_be_used_is_refused_with_the_cause(monkeypatch, backup):
    monkeypatch.setattr(connection.introspection, "table_names", Mock(return_value=[]))
    manifest = json.loads(zipfile.ZipFile(backup).read("manifest.json"))
    other = {"sqlite": "postgresql", "postgresql": "sqlite"}[connection.vendor]

    backup.write_bytes(backup.read_bytes()[:-1000])
    with pytest.raises(CommandError, match="is damaged"):
        call_command("restore", backup)
    for change, cause in [
        ({"database": other}, "DATABASE_URL"),
        ({"migrations": [["tools", "9999_future"]]}, "newer version"),
    ]:
        with zipfile.ZipFile(backup, "w") as archive:
            archive.writestr("manifest.json", json.dumps(manifest | change))
        with pytest.raises(CommandError, match=cause):
            call_command("restore", backup)
    monkeypatch.undo()


def restore_and_reopen():
    distrust_ledger(taken_at=timezone.now(), actor=STAFF)
    set_mode(shop=Shop.live(), mode="auto", actor=STAFF)


def test_a_restored_refund_is_paid_only_after_somebody_has_looked(shop, gateway):
    refund = make_approved_refund()

    restore_and_reopen()
    tasks.reconcile()
    run_queued_tasks()
    with pytest.raises(Conflict, match="may have been paid"):
        approve_refund(refund=refund, actor=STAFF)
    assert gateway.payments == []

    resolve_discrepancy(discrepancy=refund.discrepancies.get(), actor=STAFF, note="Not paid.")
    approve_refund(refund=refund, actor=STAFF)
    run_queued_tasks()
    assert len(gateway.payments) == 1


def test_a_refund_paid_after_the_backup_is_recorded_and_not_sent(shop, gateway):
    refund = make_approved_refund()

    restore_and_reopen()
    mark_paid(refund=refund, actor=STAFF, reference="T-1")
    run_queued_tasks()

    assert (status_of(refund), gateway.payments) == ("paid", [])


def test_an_order_from_before_the_restore_is_not_refunded_automatically(shop):
    restore_and_reopen()
    make_order("OLD")
    make_order("NEW", placed_at=(timezone.now() + timedelta(seconds=1)).isoformat())

    assert make_refund("OLD").decision["review"] == ["restored"]
    assert make_refund("NEW").automatic
