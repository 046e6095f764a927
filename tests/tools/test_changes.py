import pytest

from tests.factories import STAFF, call_tool, make_order, status_of
from tools.changes import apply_change, reject_change
from tools.decisions import RefundRequest
from tools.errors import Conflict
from tools.proposals import confirm_proposal
from tools.refunds import approve_refund, start_refund
from tools.settlement import mark_paid

pytestmark = pytest.mark.usefixtures("shop")


def request(tool, **arguments):
    return confirm_proposal(call_tool(tool, order_id="A1", **arguments).proposal)


def test_a_cancellations_refund_waits_until_the_shop_has_cancelled():
    order = make_order(status="paid", total="105.00", shipping_fee="5.00")
    outcome = request("cancel_order")
    assert (status_of(order), outcome.refund.status) == ("paid", "awaiting_cancellation")
    make_order(status="cancelled", total="105.00", shipping_fee="5.00")
    assert (status_of(outcome.change), status_of(outcome.refund)) == ("applied", "approved")
    assert outcome.refund.amount == 105_00


def test_a_large_cancellation_needs_both_approval_and_the_cancellation():
    make_order(status="paid", total="900.00")
    outcome = request("cancel_order")
    apply_change(change=outcome.change, actor=STAFF)
    assert status_of(outcome.refund) == "in_review"
    approve_refund(refund=outcome.refund, actor=STAFF)
    assert outcome.refund.status == "approved"


def test_an_order_that_ships_anyway_is_not_refunded():
    make_order(status="paid")
    outcome = request("cancel_order")
    make_order(status="shipped")
    assert (status_of(outcome.change), status_of(outcome.refund)) == ("rejected", "rejected")


def test_a_refund_is_held_if_the_order_ships_after_staff_marked_it_cancelled():
    make_order(status="paid")
    outcome = request("cancel_order")
    apply_change(change=outcome.change, actor=STAFF)
    make_order(status="shipped")
    assert status_of(outcome.refund) == "in_review"


def test_staff_are_shown_an_order_that_ships_after_its_cancellation_was_paid():
    make_order(status="paid")
    refund = request("cancel_order").refund
    make_order(status="cancelled")
    mark_paid(refund=refund, actor=STAFF)
    make_order(status="shipped")
    assert refund.discrepancies.get().kind == "not_cancelled"


def test_a_cancellation_that_the_shop_refunds_itself_is_not_paid_again():
    make_order(status="paid")
    outcome = request("cancel_order")
    make_order(status="cancelled", refunded="100.00")
    assert status_of(outcome.refund) == "in_review"


def test_an_unpaid_order_is_cancelled_with_no_refund():
    make_order(status="unpaid")
    assert request("cancel_order").refund is None
    assert call_tool("cancel_order", order_id="A1").data["reason"] == "cancellation_requested"


def test_an_order_that_ships_before_the_buyer_confirms_is_not_changed():
    make_order(status="paid")
    proposal = call_tool("change_address", order_id="A1", address="2 Hill Road").proposal
    make_order(status="shipped")
    assert confirm_proposal(proposal).refusal.facts["reason"] == "already_shipped"


def test_a_new_address_is_only_requested_until_the_shop_applies_it(api):
    order = make_order(status="paid", recipient={"address": "1 Low Street"})
    first = request("change_address", address="2 Hill Road").change
    request("change_address", address="3 Park Lane")
    (waiting,) = api.get("/api/changes?status=requested").json()["results"]
    assert (waiting["address"], status_of(first)) == ("3 Park Lane", "rejected")

    api.post(f"/api/changes/{waiting['id']}/apply", content_type="application/json")
    order.refresh_from_db()
    assert order.recipient["address"] == "3 Park Lane"


def test_a_request_is_answered_once():
    order = make_order(status="paid")
    change = request("cancel_order").change
    reject_change(change=change, actor=STAFF, note="Already packed.")
    with pytest.raises(Conflict):
        apply_change(change=change, actor=STAFF)
    assert status_of(order) == "paid"


def test_a_cancellation_needs_no_return_whatever_delivery_date_is_stored():
    make_order()
    make_order(status="paid")
    assert not request("cancel_order").refund.needs_return


@pytest.mark.parametrize("by_the_shop", [True, False])
def test_an_order_that_was_cancelled_unpaid_is_not_refunded(by_the_shop):
    make_order(status="unpaid")
    if not by_the_shop:
        apply_change(change=request("cancel_order").change, actor=STAFF)
    make_order(status="cancelled")
    assert call_tool("quote_refund", order_id="A1").data["reason"] == "cancelled_unpaid"


def test_staff_can_refund_a_payment_that_never_reached_shopagent():
    make_order(status="unpaid")
    order = make_order(status="cancelled")
    refund = start_refund(order=order, request=RefundRequest(), staff=STAFF)
    assert "overruled" in refund.decision["review"]
