"""Real threads and processes, on an SQLite file or on PostgreSQL."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

import pytest
from django.db import connections

from tests.factories import (
    STAFF,
    days_ago,
    make_approved_refund,
    make_order,
    make_refund,
    propose_refund,
    status_of,
)
from tests.workers import run_queued_tasks
from tools.errors import Conflict
from tools.models import Proposal, Refund
from tools.proposals import confirm_proposal
from tools.refunds import approve_refund, reject_refund
from tools.shops import update_shop
from tools.tasks import pay_refund, reconcile

pytestmark = pytest.mark.usefixtures("transactional_db", "shop")

AT_ONCE = 50


def all_at_once(action, count=AT_ONCE):
    start = threading.Barrier(count)

    def run(index):
        try:
            start.wait()
            with suppress(Conflict):
                return action(index) or True
        finally:
            connections.close_all()

    with ThreadPoolExecutor(count) as pool:
        return [result for result in pool.map(run, range(count)) if result]


def test_fifty_confirmations_give_one_refund():
    make_order()
    tabs = [propose_refund(session=tab).pk for tab in "12"]
    all_at_once(lambda index: confirm_proposal(Proposal.objects.get(pk=tabs[index % 2])))
    assert Refund.objects.count() == 1


def test_fifty_approvals_and_workers_give_one_payout(gateway):
    make_order()
    refund = make_refund(reason_code="not_received")
    assert len(all_at_once(lambda _: approve_refund(refund=Refund.objects.get(), actor=STAFF))) == 1
    all_at_once(lambda _: pay_refund(refund.pk))
    assert (status_of(refund), len(gateway.requests)) == ("paid", 1)


def test_rejections_at_once_free_the_amount_once():
    order = make_order()
    make_refund()
    assert len(all_at_once(lambda _: reject_refund(refund=Refund.objects.get(), actor=STAFF))) == 1
    order.refresh_from_db()
    assert order.reserved == 0


def test_confirmations_at_once_cannot_pass_the_daily_cap(shop):
    update_shop(shop=shop, actor=STAFF, daily_limit="300")
    proposals = [propose_refund(make_order(f"A{index}").number).pk for index in range(10)]
    all_at_once(lambda index: confirm_proposal(Proposal.objects.get(pk=proposals[index])), 10)
    assert Refund.objects.filter(automatic=True).count() == 3


def test_updates_at_once_create_an_order_once():
    assert len({order.pk for order in all_at_once(lambda _: make_order(), 10)}) == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_worker_killed_between_the_call_and_the_save_ends_in_one_payment(gateway, time_machine):
    refund = make_approved_refund()
    connections.close_all()
    worker = get_context("fork").Process(target=pay_refund, args=[refund.pk])
    gateway.meanwhile = lambda: os.kill(worker.pid, signal.SIGKILL)
    worker.start()
    worker.join()
    assert (worker.exitcode, status_of(refund), len(gateway.payments)) == (-9, "paying", 1)

    gateway.meanwhile = lambda: None
    time_machine.move_to(days_ago(-0.01))
    reconcile()
    run_queued_tasks()
    assert (status_of(refund), len(gateway.payments)) == ("paid", 1)
