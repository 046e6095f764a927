import csv
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from tests.commands import output_of
from tests.factories import (
    STAFF,
    call_tool,
    days_ago,
    line,
    make_approved_refund,
    make_order,
    make_refund,
    propose_refund,
    status_of,
)
from tools.errors import Conflict, InvalidInput
from tools.models import Order, Refund, Shop
from tools.proposals import confirm_proposal, decline_proposal
from tools.refunds import approve_refund, dispute_goods, receive_goods, reject_refund
from tools.settlement import mark_paid
from tools.shops import set_mode
from tools.tasks import reconcile

pytestmark = pytest.mark.usefixtures("shop")


def test_a_proposal_alone_refunds_nothing():
    order = make_order()
    decline_proposal(proposal := propose_refund())
    assert confirm_proposal(proposal).result == "declined"
    assert not order.refunds.exists()


def test_confirming_twice_gives_the_same_refund():
    make_order()
    proposal = propose_refund()
    assert confirm_proposal(proposal).refund == confirm_proposal(proposal).refund
    assert Refund.objects.count() == 1


def test_the_same_request_from_a_second_tab_is_one_refund():
    make_order(lines=[line("A", "50", 2)])
    one = [{"sku": "A", "quantity": 1}]
    tabs = [propose_refund(items=one, session=tab) for tab in ("left", "right")]
    assert [confirm_proposal(proposal).result for proposal in tabs] == ["confirmed", "void"]


def test_a_changed_price_gives_a_new_proposal_and_no_refund():
    make_order(total="80.00")
    shown = propose_refund()
    make_order(total="200.00")
    outcome = confirm_proposal(shown)
    assert (outcome.result, outcome.proposal.terms["amount"]) == ("changed", "200.00")
    assert confirm_proposal(shown).result == "void"
    assert not Refund.objects.exists()


def test_a_proposal_is_refused_if_the_shop_has_refunded_meanwhile():
    make_order()
    proposal = propose_refund()
    make_order(refunded="100.00")
    assert confirm_proposal(proposal).refusal.facts["reason"] == "nothing_left"


def test_a_proposal_is_void_if_the_order_has_passed_to_another_buyer():
    make_order()
    proposal = propose_refund()
    make_order(buyer_id="B2")
    assert confirm_proposal(proposal).result == "void"


def test_a_proposal_expires(time_machine):
    make_order()
    proposal = propose_refund()
    time_machine.move_to(proposal.expires_at)
    assert confirm_proposal(proposal).result == "expired"


def test_the_emergency_stop_voids_open_proposals(shop):
    make_order()
    proposal = propose_refund()
    call_command("set_mode", "read_only", stdout=StringIO())
    set_mode(shop=shop, mode="auto", actor=STAFF)
    assert confirm_proposal(proposal).result == "void"


def test_every_step_is_in_the_audit_trail():
    refund = make_approved_refund(total="900.00")
    mark_paid(refund=refund, actor=STAFF, reference="T1")
    assert list(refund.audit_entries.values_list("new_status", "actor_kind")) == [
        ("in_review", "buyer"),
        ("awaiting_return", "staff"),
        ("approved", "staff"),
        ("paid", "staff"),
    ]


def test_money_does_not_go_out_before_the_goods_are_back():
    make_order()
    with pytest.raises(Conflict):
        mark_paid(refund=make_refund(), actor=STAFF)


def test_approving_less_needs_a_reason_and_frees_the_rest():
    order = make_order(total="900.00")
    refund = make_refund()
    for bad in ({"amount": 600_00}, {"amount": 900_01, "note": "More."}):
        with pytest.raises(InvalidInput):
            approve_refund(refund=refund, actor=STAFF, **bad)
    approve_refund(refund=refund, actor=STAFF, amount=600_00, note="Lid missing.")
    order.refresh_from_db()
    assert (refund.amount, order.balance) == (600_00, 300_00)


def test_goods_that_come_back_damaged_can_be_refunded_in_part():
    make_order()
    refund = make_refund()
    dispute_goods(refund=refund, actor=STAFF, note="The lid is missing.")
    approve_refund(refund=refund, actor=STAFF, amount=80_00, note="20.00 off for the lid.")
    assert (status_of(refund), refund.amount) == ("approved", 80_00)


def test_a_rejected_refund_frees_its_order():
    make_order()
    reject_refund(refund=make_refund(), actor=STAFF, note="Used.")
    assert make_refund().amount == 100_00


def test_ours_is_held_when_the_shop_refunds_while_we_await_the_goods():
    make_order()
    refund = make_refund()
    make_order(refunded="60.00")
    receive_goods(refund=refund, actor=STAFF)
    assert status_of(refund) == "in_review"
    with pytest.raises(Conflict, match=r"only 40\.00"):
        approve_refund(refund=refund, actor=STAFF)
    approve_refund(refund=refund, actor=STAFF, amount=40_00, note="60.00 is already back.")
    assert status_of(refund) == "approved"


@pytest.mark.parametrize("goods_are_back", [False, True])
def test_ours_is_held_when_the_shop_refunds_a_part_that_may_be_the_same(goods_are_back):
    lines = [line("A", "60"), line("B", "40")]
    make_order(lines=lines)
    refund = make_refund(items=[{"sku": "B", "quantity": 1}])
    if goods_are_back:
        receive_goods(refund=refund, actor=STAFF)

    make_order(lines=lines, refunded="40.00")
    assert status_of(refund) == "in_review"

    approve_refund(refund=refund, actor=STAFF)
    make_order(lines=lines, refunded="40.00", note="Sent again.")
    assert status_of(refund) == ("approved" if goods_are_back else "awaiting_return")


def test_ending_another_refund_frees_none_that_the_shop_may_have_paid():
    lines = [line("A", "60"), line("B", "40")]
    make_order(lines=lines)
    first, second = (make_refund(items=[{"sku": sku, "quantity": 1}]) for sku in "AB")

    make_order(lines=lines, refunded="40.00")
    reject_refund(refund=first, actor=STAFF)

    assert status_of(second) == "in_review"


@pytest.mark.parametrize("correction", [{"refunded": "40.00"}, {"total": "200.00"}])
def test_a_corrected_order_frees_no_refund_that_the_shop_may_have_paid(correction):
    order = {"lines": [line("A", "60"), line("B", "40")]}
    make_order(**order)
    refund = make_refund(items=[{"sku": "B", "quantity": 1}])

    order["refunded"] = "100.00"
    make_order(**order)
    make_order(**order | correction)

    assert status_of(refund) == "in_review"


@pytest.mark.parametrize("update", [{"total": "10.00"}, {"status": "unpaid"}, {"currency": "USD"}])
def test_an_update_that_overdraws_is_taken_and_holds_what_is_to_pay(update):
    refund = make_approved_refund()
    make_order(**update)
    assert status_of(refund) == "in_review"


def test_staff_are_shown_an_order_that_has_been_refunded_twice_over():
    refund = make_approved_refund()
    mark_paid(refund=refund, actor=STAFF)
    make_order(refunded="100.00")
    assert refund.discrepancies.get().kind == "overdrawn"


@pytest.mark.parametrize(
    "bug",
    [
        lambda: Order.objects.update(reserved=F("reserved") + 1),
        lambda: Refund.objects.update(amount=F("amount") + 1),
        lambda: Refund.objects.update(proposal=None),
    ],
)
def test_the_database_refuses_what_a_bug_might_write(bug):
    make_approved_refund()
    with pytest.raises(IntegrityError), transaction.atomic():
        bug()


def test_the_buyer_can_withdraw_once_they_confirm():
    make_order()
    refund = make_refund()
    proposal = call_tool("withdraw_refund", order_id="A1").proposal
    assert status_of(refund) == "awaiting_return"
    confirm_proposal(proposal)
    assert status_of(refund) == "withdrawn"


def test_the_buyer_cannot_withdraw_once_the_goods_are_back():
    make_approved_refund()
    assert call_tool("withdraw_refund", order_id="A1").data["reason"] == "nothing_to_withdraw"


def test_a_return_that_is_never_sent_lapses(time_machine):
    make_order("A1"), make_order("A2")
    unsent, sent = make_refund("A1"), make_refund("A2")
    call_tool("add_return_tracking", order_id="A2", tracking_number="SF123")
    time_machine.move_to(days_ago(-31))
    reconcile()
    assert (status_of(unsent), status_of(sent)) == ("withdrawn", "awaiting_return")


def test_a_sandbox_has_its_own_ledger_and_is_in_no_live_list(gateway):
    sandbox = Shop.objects.create(pk="sandbox", mode="auto")
    make_order(shop=sandbox)
    receive_goods(refund=make_refund(shop=sandbox), actor=STAFF)
    reconcile()
    assert call_tool("quote_refund", order_id="A1", shop=sandbox).data["reason"] == "nothing_left"
    assert (Order.objects.count(), Refund.objects.count(), gateway.requests) == (0, 0, [])
    sandbox.delete()
    assert not Refund._base_manager.exists()


def test_the_export_keeps_text_as_text_and_private_details_out():
    make_order("3210000000000000001")
    reason = "=cmd() call 13812345678"
    confirm_proposal(
        call_tool("create_refund", order_id="3210000000000000001", reason=reason).proposal
    )
    output = output_of("export_ledger")
    (row,) = csv.DictReader(StringIO(output))
    assert (row["amount"], row["order_id"]) == ("100.00", "'3210000000000000001")
    assert row["reason"].startswith("'=cmd()")
    assert "13812345678" not in row["reason"]


def test_the_ledger_is_read_in_batches_and_lists_each_refund_once(monkeypatch):
    monkeypatch.setattr("tools.ledger_export.ROWS_AT_ONCE", 2)
    ids = sorted(str(make_approved_refund(f"A{n}").pk) for n in range(6))
    Refund.objects.update(created_at=days_ago(1))
    Refund.objects.filter(pk=ids[-1]).update(created_at=days_ago(2))

    with CaptureQueriesContext(connection) as queries:
        rows = csv.DictReader(StringIO(output_of("export_ledger").removeprefix("\ufeff")))

    assert [row["refund_id"] for row in rows] == [ids[-1], *ids[:-1]]
    assert sum("tools_refund" in query["sql"] for query in queries) == 4


def test_the_buyer_cannot_withdraw_what_finance_may_be_paying():
    make_order()
    approve_refund(refund=make_refund(reason_code="not_received"), actor=STAFF)
    assert call_tool("withdraw_refund", order_id="A1").data["reason"] == "nothing_to_withdraw"


def test_a_refund_that_the_shop_has_overtaken_is_never_announced_as_approved():
    make_order()
    refund = make_refund()
    make_order(refunded="100.00")
    receive_goods(refund=refund, actor=STAFF)
    statuses = [entry.new_status for entry in refund.audit_entries.all()]
    assert (statuses[-1], bool(refund.returned_at)) == ("in_review", True)
    assert "approved" not in statuses
