from datetime import timedelta

import pytest
from django.core import mail
from django_q.brokers import get_broker
from django_q.models import OrmQ
from django_q.tasks import async_task

from conversations.rollouts import current_rollout
from evals.runner import start_run
from shopagent_site import crashes
from shopagent_site.broker import LeasingBroker, count_start
from shopagent_site.monitoring.status import current_status
from shopagent_site.tasks import watch
from tests.evals.suite import LOOKUP, make_suite
from tests.factories import STAFF, make_approved_refund, make_order, status_of
from tests.orders.sources import csv_file, plain_row
from tests.workers import run_queued_tasks
from tools.tasks import reconcile
from tools.uploads import upload_orders


@pytest.fixture
def crash(shop, time_machine, monkeypatch):
    """Clusters that each start one task and die. Returns how many found one to start."""
    monkeypatch.setattr(LeasingBroker, "_keep_renewing", lambda self: None)
    monkeypatch.setattr("shopagent_site.broker.Conf.POLL", 0)
    time_machine.move_to(shop.now() + timedelta(seconds=1))

    def run(times, queue=None):
        started = 0
        for _ in range(times):
            cluster = get_broker(queue)
            # It takes more tasks than it has workers for.
            taken = cluster.dequeue() + cluster.dequeue()
            for receipt, _payload in taken[:1]:
                count_start({"ack_id": receipt})
                started += 1
            time_machine.shift(31)
        return started

    return run


def upload():
    return upload_orders(file_name="orders.csv", data=csv_file(plain_row()), actor=STAFF)


def test_an_import_that_kills_its_worker_fails_and_staff_are_told(crash, settings, admin_client):
    settings.SHOPAGENT_ALERT_EMAILS = ["team@shop.example"]
    deadly = upload()

    assert crash(10, "slow") == crashes.MOST_STARTS
    watch()

    assert (status_of(deadly), OrmQ.objects.exists()) == ("failed", False)
    [incident], [alert] = current_status().incidents, mail.outbox
    assert incident.path in alert.body
    assert incident.path in admin_client.get("/admin/").text
    assert "Its worker kept dying" in admin_client.get(incident.path).text


def test_so_does_an_eval_run(crash, admin_client):
    make_order()
    live = current_rollout().live
    run = start_run(suite=make_suite(LOOKUP), release=live, repeat=1, actor=STAFF)

    crash(10, "slow")
    watch()

    assert status_of(run) == "failed"
    assert "Its worker kept dying" in admin_client.get(current_status().incidents[0].path).text


def test_a_task_that_only_waited_behind_it_is_not_blamed(crash):
    deadly, waiting = upload(), upload()

    crash(crashes.MOST_STARTS + 2, "slow")
    run_queued_tasks()

    assert (status_of(deadly), status_of(waiting)) == ("failed", "previewed")


def test_a_payout_is_only_put_off_and_its_incident_clears(crash, gateway, time_machine):
    refund = make_approved_refund()
    crash(crashes.MOST_STARTS + 1)
    reconcile()
    assert crash(1) == 0

    time_machine.shift(crashes.PAUSE)
    reconcile()
    [(receipt, _payload)] = get_broker().dequeue()
    run_queued_tasks()
    get_broker().acknowledge(receipt)
    watch()

    assert (status_of(refund), len(gateway.payments)) == ("paid", 1)
    assert current_status().incidents == []


def test_after_each_pause_it_gets_one_start(crash, time_machine):
    async_task("math.floor", 1)
    crash(10)

    time_machine.shift(crashes.PAUSE)
    async_task("math.floor", 1)

    assert crash(10) == 1
