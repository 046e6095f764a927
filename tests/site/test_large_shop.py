"""Work that must not grow with the shop, counted in the steps of SQLite's virtual machine."""

from itertools import count

import pytest
import time_machine
from django.core.management import call_command
from django.db import connection, transaction

from benchmarks.filling import Filler, originals
from conversations.privacy.retention import remove_transcripts
from conversations.tasks import sweep
from tests.factories import days_ago
from tools.models import AuditEntry, InboundDelivery, Order, Ticket
from tools.tasks import reconcile

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="SQLite counts the steps.")


def steps(job):
    taken = count()
    connection.connection.set_progress_handler(lambda: next(taken) < 0, 1)
    try:
        job()
    finally:
        connection.connection.set_progress_handler(None, 1)
    return next(taken)


def grows(job, *, prepare=lambda: None):
    rows, costs = originals(), []
    for orders in (1000, 3000):
        with transaction.atomic():
            Filler(rows, orders).add_all()
            prepare()
            costs.append(steps(job))
            transaction.set_rollback(True)
    # Reading any one table would take over 1,000 more.
    return costs[1] - costs[0] > 400


@pytest.mark.parametrize("command", ["export_buyer", "erase_buyer"])
@pytest.mark.parametrize("person", ["b77", "ann@example.com"])
def test_a_privacy_request_reads_no_other_persons_orders_or_ledger(db, command, person):
    def prepare():
        Order.objects.filter(key="n80").update(email="Ann@example.com")
        # These are searched for the person's name.
        InboundDelivery.objects.all().delete()
        AuditEntry.objects.filter(action="revealed").delete()
        Ticket.objects.filter(buyer_id="").delete()

    assert not grows(lambda: call_command(command, person), prepare=prepare)


@pytest.mark.parametrize("task", [sweep, reconcile])
def test_a_minutely_task_reads_nothing_old(db, task):
    assert not grows(time_machine.travel(days_ago(-30))(task))


def test_retention_passes_over_a_conversation_that_is_still_needed_once(db, monkeypatch):
    monkeypatch.setattr("conversations.privacy.retention.SESSIONS_AT_ONCE", 5)
    Filler(originals(), 1000).add_all()
    AuditEntry.objects.update(created_at=days_ago(1))

    batches = remove_transcripts(days_ago(1))
    costs = [steps(lambda: next(batches)) for _ in range(50)]

    assert sum(costs[-10:]) < 1.2 * sum(costs[:10])


@pytest.mark.parametrize(
    "path",
    ["tools/inbounddelivery/", "tools/auditentry/?q=nobody", "tools/refund/?tab=all&status=paid"],
)
def test_a_list_reads_only_its_page(admin_client, path):
    assert not grows(lambda: admin_client.get(f"/admin/{path}"))


def test_a_page_of_paid_refunds_is_found_without_sorting_them_all(api):
    assert not grows(lambda: api.get("/api/refunds?status=paid"))
