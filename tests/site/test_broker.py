import traceback
from datetime import timedelta

import pytest
import time_machine
from django.db import OperationalError, connection
from django.utils import timezone
from django_q.brokers import get_broker
from django_q.models import OrmQ
from django_q.tasks import async_task

from shopagent_site.broker import LeasingBroker, repeat_after_outage


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now()) as traveller:
        yield traveller


@pytest.fixture
def broker(transactional_db, clock, monkeypatch):
    """Its leases are renewed only when a test says so."""
    monkeypatch.setattr(LeasingBroker, "_keep_renewing", lambda self: None)
    monkeypatch.setattr("shopagent_site.broker.RETRY_SECONDS", 0)
    async_task("math.floor", 1)
    return get_broker()


def is_on_offer():
    return OrmQ.objects.filter(lock__lt=timezone.now()).exists()


def live_for(seconds, broker, clock):
    for _ in range(seconds // 10):
        clock.shift(10)
        broker.renew()


def fail(receipt, error, *, age=timedelta()):
    now, result = timezone.now(), " : \n" + "".join(traceback.format_exception(error))
    task = {"ack_id": receipt, "success": False, "result": result}
    repeat_after_outage(task | {"started": now - age, "stopped": now})


def test_a_dead_clusters_task_is_delivered_again_in_half_a_minute(broker, clock):
    taken = broker.dequeue()

    clock.shift(31)

    assert get_broker().dequeue() == taken


def test_a_living_cluster_keeps_its_task_until_the_time_to_retry(broker, clock, settings):
    broker.dequeue()

    live_for(settings.Q_CLUSTER["retry"] - 10, broker, clock)
    assert not is_on_offer()
    live_for(50, broker, clock)
    assert is_on_offer()


@pytest.mark.parametrize(
    ("error", "minutes_old", "is_repeated"),
    [
        (OperationalError("full"), 0, True),
        (OperationalError("full"), 11, False),
        (KeyError(), 0, False),
    ],
)
def test_only_an_outage_has_a_failed_task_repeated(broker, clock, error, minutes_old, is_repeated):
    [(receipt, _payload)] = broker.dequeue()

    fail(receipt, error, age=timedelta(minutes=minutes_old))
    broker.acknowledge(receipt)

    live_for(10, broker, clock)
    assert (is_on_offer(), OrmQ.objects.exists()) == (is_repeated, is_repeated)


def test_an_acknowledgement_waits_for_the_database(broker):
    [(receipt, _payload)] = broker.dequeue()
    outage = [OperationalError("down")] * 3

    def refuse_at_first(execute, *query):
        if outage:
            raise outage.pop()
        return execute(*query)

    with connection.execute_wrapper(refuse_at_first):
        broker.acknowledge(receipt)

    assert not OrmQ.objects.exists()
