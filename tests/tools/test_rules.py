from datetime import datetime
from decimal import Decimal

import pytest

from policies.publishing import publish
from policies.rules import Rules
from tests.factories import (
    STAFF,
    call_tool,
    days_ago,
    line,
    make_order,
    make_refund,
    propose_refund,
)
from tools.decisions import RefundRequest
from tools.models import Ticket
from tools.proposals import confirm_proposal
from tools.refunds import start_refund
from tools.shops import set_mode, update_shop

pytestmark = pytest.mark.usefixtures("shop")

RETURNS = "# Returns\n\n## Return window\n\nYou can return goods within 7 days of delivery."
LATE_ON_THE_FIRST = {
    "placed_at": "2026-02-25T10:00+08:00",
    "delivered_at": "2026-03-01T23:50+08:00",
}


def refusal(**arguments):
    return call_tool("create_refund", order_id="A1", reason="No.", **arguments).data.get("reason")


def shop_time(text):
    return datetime.fromisoformat(f"2026-03-{text}+08:00")


@pytest.mark.parametrize(
    ("asked", "reason_code", "late"),
    [
        ("08T23:55", "changed_mind", False),
        ("09T00:05", "changed_mind", True),
        ("16T23:55", "quality", False),
        ("17T00:05", "quality", True),
        ("30T12:00", "not_received", False),
    ],
)
def test_windows_are_calendar_days_in_the_shops_zone(time_machine, asked, reason_code, late):
    make_order(**LATE_ON_THE_FIRST)
    time_machine.move_to(shop_time(asked).timestamp())
    assert (refusal(reason_code=reason_code) == "too_late") is late


def test_a_request_made_in_time_can_be_confirmed_after_midnight(time_machine):
    make_order(**LATE_ON_THE_FIRST)
    time_machine.move_to(shop_time("08T23:55").timestamp())
    proposal = propose_refund()
    time_machine.move_to(shop_time("09T00:05").timestamp())
    assert confirm_proposal(proposal).result == "confirmed"


def test_a_late_request_names_the_deadline_and_the_clause():
    publish(documents={"returns.md": RETURNS})
    make_order(**LATE_ON_THE_FIRST)
    facts = call_tool("create_refund", order_id="A1", reason="No.").data
    assert (facts["deadline"], facts["clause"]["id"]) == ("2026-03-08", "returns.md#1")


@pytest.mark.parametrize("delivered", [1, 40])
@pytest.mark.parametrize(
    ("text", "payer", "is_cited"),
    [
        ("Return goods within 30 days.", "buyer", False),
        ("Return goods within 3 days.", "buyer", False),
        ("签收后三十天内可以无理由退货。", "buyer", False),
        ("Return goods within 7 days. Returns are free.", "buyer", False),
        ("Return goods within 7 days. Returns are free.", "shop", True),
        ("Return goods within 7 days. We do not offer free returns.", "buyer", True),
        ("Return goods within 7 days. You pay the return postage.", "shop", False),
        ("Return goods within 7 days. If they are faulty, we pay the postage.", "buyer", True),
        ("七天内可以无理由退货，运费由商家承担。", "buyer", False),
        ("七天内可以无理由退货，运费由买家承担。", "buyer", True),
    ],
)
def test_no_decision_cites_a_clause_that_contradicts_it(text, payer, is_cited, delivered):
    publish(documents={"returns.md": text}, rules=Rules(postage_payer=payer))
    make_order(delivered_at=days_ago(delivered))
    assert bool(call_tool("quote_refund", order_id="A1").data["clause"]) is is_cited


def test_an_order_is_judged_by_the_version_in_force_when_it_was_placed(time_machine):
    first = publish(documents={"returns.md": RETURNS}, rules=Rules(return_days=30))
    time_machine.move_to(days_ago(-20))
    make_order(placed_at=days_ago(15), delivered_at=days_ago(10))
    publish(rules=Rules(return_days=7))
    assert make_refund().policy_version == first


@pytest.mark.parametrize(
    ("status", "reason"), [("unpaid", "unpaid"), ("paid", "cancel_first")], ids=str
)
def test_an_order_that_has_not_shipped_is_not_returned(status, reason):
    make_order(status=status)
    assert refusal() == reason


@pytest.mark.parametrize(
    ("order", "reason_code", "review", "needs_return"),
    [
        ({}, "changed_mind", [], True),
        ({}, "quality", ["claim"], True),
        ({}, "not_received", ["claim"], False),
        ({"delivered_at": None}, "changed_mind", ["no_delivery_date"], True),
        ({"status": "shipped"}, "changed_mind", ["not_delivered"], True),
        ({"status": "shipped"}, "not_received", ["claim", "not_delivered"], False),
        ({"status": "cancelled"}, "changed_mind", ["cancelled"], False),
        ({"currency": "USD"}, "changed_mind", ["currency"], True),
        ({"total": "500.00"}, "changed_mind", [], True),
        ({"total": "500.01"}, "changed_mind", ["order_limit"], True),
    ],
)
def test_what_goes_to_review(order, reason_code, review, needs_return):
    make_order(**order)
    refund = make_refund(reason_code=reason_code)
    assert (refund.decision["review"], refund.needs_return) == (review, needs_return)
    assert refund.status == ("in_review" if review else "awaiting_return")


def test_review_mode_reviews_everything(shop):
    set_mode(shop=shop, mode="review", actor=STAFF)
    make_order()
    assert make_refund().status == "in_review"


def test_read_only_mode_turns_a_request_into_a_ticket(shop):
    set_mode(shop=shop, mode="read_only", actor=STAFF)
    order = make_order()
    assert call_tool("create_refund", order_id="A1", reason="No.").error == "write_not_allowed"
    assert list(Ticket.objects.get().orders.all()) == [order]
    assert not order.proposals.exists()


def test_the_limit_counts_all_of_an_orders_refunds():
    make_order(total="800.00", lines=[line("A", "200", 4)])
    refunds = [make_refund(items=[{"sku": "A", "quantity": 1}]) for _ in range(4)]
    assert [refund.automatic for refund in refunds] == [True, True, False, False]


def test_a_buyer_and_the_shop_each_have_a_daily_cap(shop, time_machine):
    update_shop(shop=shop, actor=STAFF, buyer_daily_limit="150", daily_limit="250")

    def review(order_id, buyer):
        make_order(order_id, buyer_id=buyer)
        return make_refund(order_id, buyer=buyer).decision["review"]

    assert [review("A1", "B1"), review("A2", "B1")] == [[], ["buyer_limit"]]
    assert [review("A3", "B2"), review("A4", "B3")] == [[], ["daily_limit"]]
    time_machine.move_to(days_ago(-1))
    assert review("A5", "B1") == []


def test_excluded_goods_are_refused_for_a_change_of_mind_but_not_for_a_fault():
    make_order(lines=[line("CAKE", "100", returnable=False)])
    assert refusal() == "not_returnable"
    assert make_refund(reason_code="quality").status == "in_review"


def test_excluded_goods_are_left_out_of_everything():
    publish(rules=Rules(excluded_skus=("CAKE*",)))
    make_order(lines=[line("CAKE-1", "30"), line("PLATE", "70")])
    refund = make_refund()
    assert (refund.amount, refund.decision["left_out"]) == (70_00, ["CAKE-1"])


@pytest.mark.parametrize("agreed", [True, False])
def test_some_goods_are_excluded_only_if_the_buyer_agreed(agreed):
    publish(rules=Rules(excluded_if_agreed_skus=("SEALED",)))
    make_order(lines=[line("SEALED", "100", exclusion_agreed=agreed)])
    assert (refusal() == "not_returnable") is agreed


def test_cheap_goods_need_not_come_back_but_not_a_whole_order_of_them():
    publish(rules=Rules(keep_below=Decimal(30)))
    make_order(lines=[line("A", "20", 5)])
    refunds = [make_refund(items=[{"sku": "A", "quantity": 1}]) for _ in range(2)]
    assert [refund.status for refund in refunds] == ["approved", "awaiting_return"]


def test_staff_can_start_a_late_refund_which_is_then_reviewed():
    order = make_order(**LATE_ON_THE_FIRST)
    refund = start_refund(order=order, request=RefundRequest(reason="Goodwill."), staff=STAFF)
    assert (refund.started_by, refund.decision["review"]) == ("sam", ["overruled"])
