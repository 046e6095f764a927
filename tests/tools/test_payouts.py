from contextlib import suppress

import pytest

from tests.factories import (
    STAFF,
    days_ago,
    make_approved_refund,
    make_order,
    make_refund,
    status_of,
)
from tests.workers import run_queued_tasks
from tools.connectors.gateway import Report
from tools.discrepancies import resolve_discrepancy
from tools.errors import Conflict
from tools.payouts import record_report
from tools.refunds import approve_refund, reject_refund
from tools.settlement import ask_gateway, mark_failed, mark_paid, retry_payout
from tools.shops import set_mode
from tools.tasks import reconcile

pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def later(time_machine):
    """Let two hours pass, and the reconciliation run."""

    def run():
        time_machine.move_to(days_ago(-2 / 24))
        reconcile()
        run_queued_tasks()

    return run


def sent(gateway, *script):
    gateway.script.extend(script)
    refund = make_approved_refund(payment_reference="pay_1")
    run_queued_tasks()
    return refund


def test_a_task_that_is_delivered_twice_pays_once(gateway):
    refund = make_approved_refund(payment_reference="pay_1")
    run_queued_tasks(times=2)
    assert status_of(refund) == "paid"
    assert len(gateway.requests) == 1
    assert gateway.payments == [
        {
            "refund_id": str(refund.pk),
            "order_id": "A1",
            "amount": "100.00",
            "currency": "CNY",
            "payment_reference": "pay_1",
        }
    ]


def test_manual_payouts_wait_for_finance():
    refund = make_approved_refund()
    reconcile()
    run_queued_tasks()
    assert status_of(refund) == "approved"


@pytest.mark.parametrize("fault", ["never_arrives", "reply_lost", "http_500", "html"])
def test_a_lost_reply_is_unknown_and_is_resolved_under_the_same_key(gateway, later, fault):
    refund = sent(gateway, fault, fault)
    assert (status_of(refund), len(gateway.requests)) == ("unknown", 2)
    later()
    assert (status_of(refund), len(set(gateway.requests))) == ("paid", 1)


@pytest.mark.parametrize("outcome", ["paid", "failed"])
def test_accepted_is_not_paid_until_the_gateway_says_so(gateway, later, outcome):
    refund = sent(gateway, "pending")
    assert status_of(refund) == "paying"
    gateway.statuses[gateway.requests[0]] = outcome
    later()
    assert status_of(refund) == outcome


def test_a_failure_is_retried_only_by_staff_and_under_a_new_key(gateway, later):
    refund = sent(gateway, "failed")
    later()
    assert (status_of(refund), len(gateway.requests)) == ("failed", 1)
    retry_payout(refund=refund, actor=STAFF)
    run_queued_tasks()
    assert (status_of(refund), len(set(gateway.requests)), len(gateway.payments)) == ("paid", 2, 1)


def test_a_failure_can_be_paid_by_hand(gateway):
    refund = sent(gateway, "failed")
    mark_paid(refund=refund, actor=STAFF, reference="bank-7")
    assert (status_of(refund), refund.payout_reference) == ("paid", "bank-7")


def test_the_gateway_can_fail_what_it_had_paid(gateway):
    refund = sent(gateway)
    gateway.statuses[gateway.requests[0]] = "failed"
    ask_gateway(refund=refund)
    run_queued_tasks()
    assert status_of(refund) == "failed"


@pytest.mark.parametrize("late_word", ["pending", "unknown", "paid"])
def test_a_late_answer_does_not_undo_the_shops_callback(gateway, api, late_word):
    refund = sent(gateway, "pending")
    callbacks = [
        api.post(f"/api/refunds/{refund.pk}/paid", content_type="application/json") for _ in "12"
    ]
    record_report(refund.payouts.get(), Report(late_word))
    assert [response.status_code for response in callbacks] == [200, 409]
    assert (status_of(refund), refund.discrepancies.count()) == ("paid", 0)


def test_what_staff_settled_as_paid_is_never_sent_again(gateway, later):
    refund = sent(gateway, "never_arrives", "never_arrives")
    mark_paid(refund=refund, actor=STAFF, reference="cash")
    ask_gateway(refund=refund)
    later()
    assert (status_of(refund), gateway.payments) == ("paid", [])


def test_a_payment_that_turns_up_after_staff_gave_up_blocks_the_retry(gateway):
    refund = sent(gateway, "reply_lost", "reply_lost")
    mark_failed(refund=refund, actor=STAFF, note="Not in the dashboard.")
    record_report(refund.payouts.get(), Report("paid"))
    with pytest.raises(Conflict):
        retry_payout(refund=refund, actor=STAFF)
    resolve_discrepancy(discrepancy=refund.discrepancies.get(), actor=STAFF, note="It was paid.")
    assert refund.audit_entries.last().action == "discrepancy_resolved"


def test_a_payout_whose_every_attempt_dies_is_tried_less_and_goes_to_staff(
    gateway, monkeypatch, time_machine
):
    attempts = []

    def die(*arguments):
        attempts.append(arguments)
        raise MemoryError

    monkeypatch.setattr("tools.connectors.webhooks.WebhookGateway.pay", die)
    refund = make_approved_refund()
    for _minute in range(70):
        with suppress(MemoryError):
            run_queued_tasks()
        time_machine.move_to(days_ago(-1 / 24 / 60))
        reconcile()

    assert len(attempts) <= 10
    assert (status_of(refund), refund.discrepancies.get().kind) == ("unknown", "unsettled")


def test_the_emergency_stop_holds_payouts_until_it_is_lifted(gateway, shop, later):
    refund = make_approved_refund()
    set_mode(shop=shop, mode="read_only", actor=STAFF)
    later()
    assert (status_of(refund), gateway.requests) == ("approved", [])
    set_mode(shop=shop, mode="auto", actor=STAFF)
    later()
    assert status_of(refund) == "paid"


def test_a_payout_is_not_resent_once_the_shop_has_refunded_the_order_itself(gateway, later):
    refund = sent(gateway, "never_arrives", "never_arrives")
    make_order(refunded="100.00")
    later()
    assert gateway.payments == []
    assert {found.kind for found in refund.discrepancies.all()} == {"overdrawn", "unsettled"}


@pytest.mark.parametrize(("refunded_before", "payments"), [("0.00", 0), ("40.00", 1)])
def test_nor_once_the_shop_has_refunded_a_part_since(gateway, later, refunded_before, payments):
    gateway.script.extend(["never_arrives"] * 2)
    make_order(refunded=refunded_before)
    approve_refund(refund=make_refund(reason_code="other", amount="40.00"), actor=STAFF)
    run_queued_tasks()

    make_order(refunded="40.00")
    later()

    assert len(gateway.payments) == payments


def test_a_payout_is_not_sent_through_another_gateway(gateway, later, settings):
    refund = sent(gateway, "pending")
    settings.SHOPAGENT_PAYOUT = "manual"
    later()
    assert refund.discrepancies.get().kind == "gateway_gone"


def test_a_retry_is_not_resent_once_the_first_payout_turns_out_paid(gateway, later):
    refund = sent(gateway, "reply_lost", "reply_lost", "never_arrives", "never_arrives")
    mark_failed(refund=refund, actor=STAFF, note="Not in the dashboard.")
    retry_payout(refund=refund, actor=STAFF)
    run_queued_tasks()

    record_report(refund.payouts.first(), Report("paid"))
    later()

    assert len(gateway.payments) == 1


def test_a_refund_that_was_paid_after_all_cannot_be_rejected(gateway):
    refund = sent(gateway, "reply_lost", "reply_lost")
    mark_failed(refund=refund, actor=STAFF, note="Not in the dashboard.")
    record_report(refund.payouts.get(), Report("paid"))
    with pytest.raises(Conflict):
        reject_refund(refund=refund, actor=STAFF)


def test_a_payment_that_turns_up_after_a_rejection_holds_the_orders_next_refund(gateway, later):
    first = sent(gateway, "reply_lost", "reply_lost")
    mark_failed(refund=first, actor=STAFF, note="Not in the dashboard.")
    reject_refund(refund=first, actor=STAFF)
    record_report(first.payouts.get(), Report("paid"))
    second = make_approved_refund()
    later()
    assert (status_of(second), len(gateway.payments)) == ("approved", 1)


def test_staff_can_settle_what_a_dead_worker_was_sending_to_a_former_gateway(
    gateway, later, settings
):
    refund = sent(gateway, "pending")
    refund.payouts.update(status="sending")
    settings.SHOPAGENT_PAYOUT = "manual"
    later()
    mark_failed(refund=refund, actor=STAFF, note="Not in the dashboard.")
    assert status_of(refund) == "failed"
