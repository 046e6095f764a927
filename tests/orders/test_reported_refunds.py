"""An order of 100.00, whose mug (30.00) is refunded through us."""

from itertools import permutations

import pytest
from django.db import transaction
from django.utils import timezone

from tests.factories import STAFF, days_ago, line, make_order, make_refund, status_of
from tests.orders.sources import (
    from_shopify,
    import_rows,
    order,
    plain_row,
    shopify_order,
    shopify_refund,
)
from tests.workers import run_queued_tasks
from tools.errors import Conflict
from tools.models import Discrepancy
from tools.payouts import check_payout, send_payout
from tools.refunds import approve_refund, receive_goods
from tools.settlement import mark_paid

ANN = "ann@example.com"


@pytest.fixture(autouse=True)
def kettle_and_mug(connected_shop):
    make_order("1001", buyer_id=ANN, lines=[line("K1", "70.00"), line("M1", "30.00")])


def ask_for(sku):
    return make_refund("1001", buyer=ANN, items=[{"sku": sku, "quantity": 1}])


def ready_to_pay(sku="M1"):
    refund = ask_for(sku)
    if refund.status == "in_review":
        approve_refund(refund=refund, actor=STAFF)
    receive_goods(refund=refund, actor=STAFF)
    return refund


def paid(sku="M1", **arguments):
    mark_paid(refund=(refund := ready_to_pay(sku)), actor=STAFF, **arguments)
    return refund


def file_says(refunded):
    import_rows(plain_row(buyer_id=ANN, refunded=refunded))


def shopify_says(*refunds, **fields):
    from_shopify(shopify_order(line_items=[], refunds=refunds, **fields))


@pytest.mark.parametrize("tell", [file_says, lambda amount: shopify_says(shopify_refund(amount))])
def test_our_payout_counts_once_when_it_is_reported_back(tell):
    paid()
    tell("30.00")
    tell("30.00")

    assert (order().refunded_outside, order().balance) == (0, 70_00)


def test_a_whole_refund_that_is_reported_back_is_no_discrepancy():
    paid("M1"), paid("K1")
    file_says("100.00")

    assert order().balance == 0
    assert not Discrepancy.objects.exists()


def test_a_report_that_beats_the_gateways_answer(gateway):
    gateway.script.append("pending")
    refund = ready_to_pay()
    run_queued_tasks()
    file_says("30.00")
    assert (status_of(refund), order().balance) == ("paying", 70_00)

    mark_paid(refund=refund, actor=STAFF)
    assert order().balance == 70_00


def test_finance_pays_in_the_platform_before_saying_so(staff):
    refund = ready_to_pay()
    shopify_says(shopify_refund("30.00"))
    assert status_of(refund) == "in_review"
    assert "may be this one" in staff.open(refund).text

    staff.press("paid", refund, reference="by hand")

    assert (refund.status, order().balance) == ("paid", 70_00)


def test_a_refund_that_the_shop_may_have_paid_is_not_sent_to_the_gateway(gateway):
    refund = ready_to_pay()
    file_says("30.00")
    run_queued_tasks()

    assert (status_of(refund), gateway.requests) == ("in_review", [])


def test_a_lost_payout_is_not_sent_again_once_the_shop_reports_its_amount(gateway):
    gateway.script.append("never_arrives")
    refund = ready_to_pay()
    payout = send_payout(refund)
    file_says("30.00")
    check_payout(payout)

    assert (status_of(refund), gateway.payments) == ("unknown", [])


def test_a_refund_in_review_cannot_be_marked_paid_on_an_earlier_report():
    file_says("30.00")

    with pytest.raises(Conflict):
        mark_paid(refund=ask_for("M1"), actor=STAFF)


def test_our_payout_does_not_hide_an_earlier_refund_of_the_same_amount():
    file_says("30.00")
    paid()
    for refunded in ("30.00", "60.00", "0"):
        file_says(refunded)
        assert (order().refunded_outside, order().balance) == (30_00, 40_00)


@pytest.mark.parametrize(
    ("theirs", "outside"),
    [
        (shopify_refund("20.00"), 20_00),
        (shopify_refund("50.00"), 50_00),
        (shopify_refund("30.00", created_at=days_ago(1).isoformat()), 30_00),
    ],
)
def test_a_listed_refund_of_another_amount_or_time_is_the_shops(theirs, outside):
    paid()
    shopify_says(theirs)

    assert order().refunded_outside == outside


def test_a_presumption_sends_the_next_refund_to_staff():
    paid()
    file_says("30.00")

    assert ask_for("K1").decision["review"] == ["presumed_ours"]


@pytest.mark.parametrize("named_by", ["note", "reference"])
def test_a_refund_that_names_ours_leaves_no_doubt(named_by):
    refund = paid(reference="555")
    naming = {"note": f"ShopAgent {refund.pk}"} if named_by == "note" else {"id": 555}
    shopify_says(shopify_refund("30.00", **naming))

    assert ask_for("K1").automatic


def test_in_any_order_of_events_each_refund_counts_once():
    ours, theirs = shopify_refund("30.00"), shopify_refund("15.00", id=2)
    refund = ready_to_pay()
    first, second = timezone.now().isoformat(), timezone.now().isoformat()
    events = [
        lambda: mark_paid(refund=refund, actor=STAFF),
        lambda: shopify_says(ours, updated_at=first),
        lambda: shopify_says(ours, theirs, updated_at=second),
        lambda: file_says("45.00"),
    ]
    for sequence in permutations(events):
        with transaction.atomic():
            for event in sequence:
                event()
            assert (order().refunded_outside, order().balance) == (15_00, 55_00)
            transaction.set_rollback(True)
