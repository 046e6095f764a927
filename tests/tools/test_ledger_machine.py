"""Any mix of buyers, the shop, staff, workers and a faulty gateway keeps the ledger's promises.

LEDGER_SEQUENCES=10000 makes it a long run.
"""

import os
from collections import Counter
from contextlib import suppress
from datetime import timedelta

import pytest
import time_machine
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.factories import STAFF, call_tool, line, make_order, order_body
from tests.workers import run_queued_tasks
from tools import money, refunds, settlement
from tools.changes import apply_change, reject_change
from tools.decisions import RefundRequest
from tools.errors import ShopError
from tools.models import Order, OrderChange, Refund, Shop
from tools.order_data import OrderReport
from tools.orders import upsert_order
from tools.proposals import confirm_proposal, decline_proposal
from tools.shops import set_mode
from tools.tasks import reconcile

LINES = [line("A", "333.33", 2), line("B", "40.00")]
ORDER = {"total": "690.01", "discount": "21.65", "shipping_fee": "5.00", "lines": LINES}
FATES = ["paid", "pending", "failed", "never_arrives", "reply_lost", "http_500"]
REQUESTS = [
    ("create_refund", {"reason": "x", "items": [{"sku": "A", "quantity": 1}]}),
    ("create_refund", {"reason": "x", "items": [{"sku": "B", "quantity": 1}]}),
    ("create_refund", {"reason": "x"}),
    ("create_refund", {"reason": "x", "reason_code": "not_received"}),
    ("create_refund", {"reason": "x", "amount": "300.00"}),
    ("cancel_order", {}),
    ("withdraw_refund", {}),
]
STAFF_ACTIONS = [
    refunds.approve_refund,
    lambda refund, actor: refunds.approve_refund(
        refund=refund, actor=actor, amount=refund.amount // 2, note="Less."
    ),
    refunds.reject_refund,
    refunds.receive_goods,
    settlement.retry_payout,
    lambda refund, actor: settlement.ask_gateway(refund=refund),
]
picks = st.integers(0, 5)


def yuan(minor):
    return money.decimal_string(minor, "CNY")


class Ledger(RuleBasedStateMachine):
    def __init__(self, gateway, reached):
        super().__init__()
        self.gateway, self.reached = gateway, reached
        self.proposals, self.confirmed = [], set()
        self.total, self.refunded, self.paid_by_shop = 690_01, 0, {}
        gateway.script.clear(), gateway.statuses.clear(), gateway.requests.clear()
        self.clock = time_machine.travel(timezone.now())
        self.traveller = self.clock.start()
        self.sequence = transaction.atomic()
        self.sequence.__enter__()

    def teardown(self):
        self.reached.update(Refund.objects.values_list("status", flat=True))
        transaction.set_rollback(True)
        self.sequence.__exit__(None, None, None)
        self.clock.stop()

    def order(self):
        return Order.objects.get()

    def refunds_for_staff(self):
        """Staff know which ones the shop has paid itself, and leave those alone."""
        return list(Refund.objects.exclude(pk__in=self.paid_by_shop).order_by("created_at"))

    @initialize(
        by_file=st.booleans(),
        status=st.sampled_from(["delivered", "delivered", "paid", "shipped"]),
        request=st.sampled_from(REQUESTS),
        head_start=st.sampled_from(["sent", "sent", "rejected", "paid_by_shop", "none"]),
        fates=st.lists(st.sampled_from(FATES), max_size=2),
    )
    def place_order(self, by_file, status, request, head_start, fates):
        """Chance alone would seldom carry a refund as far as the gateway."""
        self.by_file = by_file
        make_order(status=status, **ORDER)
        if head_start != "none":
            self.buyer_asks(request, "1", at_once=True)
        if head_start == "rejected":
            self.staff_act(0, [refunds.reject_refund])
        elif head_start != "none":
            if head_start == "paid_by_shop":
                self.shop_pays_a_refund_itself(0)
            self.shop_answers_a_cancellation(apply_change)
            self.staff_clear_the_queues()
            self.workers_run(fates, times=1, wait=False)

    @rule(request=st.sampled_from(REQUESTS), tab=st.sampled_from("12"), at_once=st.booleans())
    def buyer_asks(self, request, tab, at_once):
        tool, arguments = request
        result = call_tool(tool, order_id="A1", session=tab, **arguments)
        assert result.error in (None, "not_eligible", "write_not_allowed"), result.data
        if result.proposal:
            self.proposals.insert(0, result.proposal)
            if at_once:
                self.buyer_answers(0, True)

    @precondition(lambda self: self.proposals)
    @rule(pick=picks, yes=st.booleans())
    def buyer_answers(self, pick, yes):
        proposal = self.proposals[pick % len(self.proposals)]
        outcome = (confirm_proposal if yes else decline_proposal)(proposal)
        if yes:
            self.confirmed.add(proposal.pk)
        if outcome.result == "changed":
            self.proposals.insert(0, outcome.proposal)

    @rule(
        status=st.sampled_from(["delivered", "delivered", "shipped", "cancelled"]),
        total=st.sampled_from([690_01, 690_01, 400_00]),
        refunded=st.sampled_from([0, 0, 38_75, 400_00]),
    )
    def shop_updates(self, status, total, refunded):
        self.total, self.refunded = total, refunded
        own = refunded + (0 if self.by_file else sum(self.paid_by_shop.values()))
        make_order(status=status, **ORDER | {"total": yuan(total), "refunded": yuan(own)})

    @rule(pick=picks)
    def shop_pays_a_refund_itself(self, pick):
        """One that the gateway has not got. It says so by API, or in a file that counts ours."""
        at_gateway = {sent["refund_id"] for sent in self.gateway.payments}
        unpaid = [
            row
            for row in self.refunds_for_staff()
            if row.status not in ("rejected", "withdrawn", "paid") and str(row.pk) not in at_gateway
        ]
        if not unpaid:
            return
        refund, status = unpaid[pick % len(unpaid)], self.order().status
        self.paid_by_shop[refund.pk] = refund.amount
        if self.by_file:
            in_all = self.refunded + sum(self.paid_by_shop.values()) + self.paid_out()
            amounts = {"total": yuan(self.total), "refunded_in_all": yuan(in_all)}
            report = OrderReport.model_validate(order_body(status=status, **ORDER | amounts))
            upsert_order(shop=Shop.live(), order_id="A1", data=report)
        else:
            self.shop_updates(status, self.total, self.refunded)

    @rule()
    def staff_start_a_refund(self):
        with suppress(ShopError):
            refunds.start_refund(order=self.order(), request=RefundRequest(), staff=STAFF)

    @rule(pick=picks, actions=st.lists(st.sampled_from(STAFF_ACTIONS), min_size=1, max_size=3))
    def staff_act(self, pick, actions):
        rows = self.refunds_for_staff()
        for action in actions if rows else []:
            with suppress(ShopError):
                action(refund=rows[pick % len(rows)], actor=STAFF)

    @rule()
    def staff_clear_the_queues(self):
        """The warehouse books in whatever comes, and knows nothing of payments."""
        for refund in self.refunds_for_staff():
            with suppress(ShopError):
                refunds.approve_refund(refund=refund, actor=STAFF)
        for refund in Refund.objects.order_by("created_at"):
            with suppress(ShopError):
                refunds.receive_goods(refund=refund, actor=STAFF)

    @rule(answer=st.sampled_from([apply_change, reject_change]))
    def shop_answers_a_cancellation(self, answer):
        for change in OrderChange.objects.filter(status="requested"):
            answer(change=change, actor=STAFF)

    @rule(mode=st.sampled_from(["auto", "auto", "review", "read_only"]))
    def mode_changes(self, mode):
        set_mode(shop=Shop.live(), mode=mode, actor=STAFF)

    @rule(
        fates=st.lists(st.sampled_from(FATES), max_size=3),
        times=st.integers(1, 2),
        wait=st.booleans(),
    )
    def workers_run(self, fates, times, wait):
        self.gateway.script.extend(fates)
        before = set(self.gateway.statuses)
        if wait:
            self.traveller.shift(timedelta(hours=2))
            reconcile()
        run_queued_tasks(times)
        if set(self.gateway.statuses) - before:
            assert self.paid_out() <= max(self.total - self.refunded, 0)

    @rule(outcome=st.sampled_from(["paid", "failed"]), even_if_paid=st.booleans())
    def gateway_settles(self, outcome, even_if_paid):
        for key, status in self.gateway.statuses.items():
            if status == "pending" or (status == "paid" and even_if_paid):
                self.gateway.statuses[key] = outcome

    def paid_out(self):
        return sum(money.to_minor(sent["amount"], "CNY") for sent in self.gateway.payments)

    @invariant()
    def the_promises_hold(self):
        rows = list(Refund.objects.all())
        standing = [row for row in rows if row.status not in ("rejected", "withdrawn")]
        assert sum(row.amount for row in standing) == self.order().reserved <= 690_01
        assert self.paid_out() <= 690_01
        assert all(row.proposal_id in self.confirmed or row.started_by for row in rows)

        payments = Counter(sent["refund_id"] for sent in self.gateway.payments)
        assert set(payments.values()) <= {1}
        assert payments.keys().isdisjoint(map(str, self.paid_by_shop))
        sent = {str(row.pk) for row in rows if row.status in ("paying", "unknown", "paid")}
        assert set(payments) <= sent
        assert all(row.returned_at for row in rows if str(row.pk) in sent and row.needs_return)


@pytest.mark.usefixtures("shop")
def test_refunds_are_covered_confirmed_and_paid_once(gateway):
    reached = Counter()
    run_state_machine_as_test(
        lambda: Ledger(gateway, reached),
        settings=settings(
            max_examples=int(os.environ.get("LEDGER_SEQUENCES", 40)),
            stateful_step_count=30,
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
    print(dict(reached))
    assert {"paid", "rejected", "in_review"} <= set(reached)
