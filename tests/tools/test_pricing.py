from decimal import Decimal

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from policies.publishing import publish
from policies.rules import Rules
from tests.factories import STAFF, call_tool, line, make_order, make_refund
from tools import money
from tools.errors import InvalidInput
from tools.models import Proposal, Refund
from tools.refunds import reject_refund

pytestmark = pytest.mark.usefixtures("shop")

WITH_COUPON = {"total": "90.00", "discount": "10.00", "lines": [line("A", "60"), line("B", "40")]}
WITH_SHIPPING = {"total": "105.00", "shipping_fee": "5.00", "lines": [line("A", "50", 2)]}


def units(sku, quantity=1):
    return [{"sku": sku, "quantity": quantity}]


def quoted(**arguments):
    return call_tool("quote_refund", order_id="A1", **arguments).data


@pytest.mark.parametrize(("sku", "amount"), [("A", "54.00"), ("B", "36.00")])
def test_a_coupon_is_shared_across_the_lines(sku, amount):
    make_order(**WITH_COUPON)
    assert quoted(items=units(sku))["amount"] == amount


def test_a_quote_changes_nothing():
    make_order()
    assert quoted()["amount"] == "100.00"
    assert not Proposal.objects.exists()
    assert not Refund.objects.exists()


def test_a_lines_own_discount_is_used_when_the_shop_gives_it():
    make_order(total="90.00", lines=[line("A", "60", paid="50"), line("B", "40", paid="40")])
    assert quoted(items=units("A"))["amount"] == "50.00"


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    currency=st.sampled_from(["CNY", "JPY", "KWD"]),
    lines=st.lists(st.tuples(st.integers(100, 99_999), st.integers(1, 3)), min_size=1, max_size=3),
    discount=st.integers(0, 50),
    tax=st.integers(0, 999),
    shipping=st.integers(0, 999),
    shuffle=st.randoms(),
)
def test_the_parts_add_up_to_the_total(currency, lines, discount, tax, shipping, shuffle):
    def text(minor):
        return money.decimal_string(minor, currency)

    total = sum(price * count for price, count in lines) - discount + tax + shipping
    skus = [str(sku) for sku, (_, count) in enumerate(lines) for _ in range(count)]
    shuffle.shuffle(skus)
    with transaction.atomic():
        make_order(
            currency=currency,
            total=text(total),
            tax=text(tax),
            shipping_fee=text(shipping),
            lines=[line(str(sku), text(price), count) for sku, (price, count) in enumerate(lines)],
        )
        reject_refund(refund=make_refund(items=units(skus[-1])), actor=STAFF)
        assert sum(make_refund(items=units(sku)).amount for sku in skus) == total
        assert quoted()["reason"] == "nothing_left"
        transaction.set_rollback(True)


@given(st.integers(0, 10**12), st.lists(st.integers(0, 10**9), min_size=1, max_size=20))
@settings(derandomize=True)
def test_each_share_is_within_one_minor_unit_of_exact(total, weights):
    parts = money.allocate(total, weights)
    assert sum(parts) == total
    if whole := sum(weights):
        assert all(abs(p * whole - total * w) < whole for p, w in zip(parts, weights, strict=True))


@pytest.mark.parametrize(
    ("amount", "currency"),
    [
        ("1.005", "CNY"),
        ("1.5", "JPY"),
        ("-1", "CNY"),
        ("NaN", "CNY"),
        ("1e30", "CNY"),
        ("x", "USD"),
    ],
)
def test_an_amount_is_never_rounded_or_guessed(amount, currency):
    with pytest.raises(InvalidInput):
        money.to_minor(amount, currency)


def test_shipping_goes_back_with_the_last_of_the_goods():
    make_order(**WITH_SHIPPING)
    assert [make_refund(items=units("A")).amount for _ in range(2)] == [50_00, 55_00]


@pytest.mark.parametrize(
    ("rules", "reason_code", "amount"),
    [
        (Rules(refund_shipping="never"), "quality", "100.00"),
        (Rules(refund_shipping="never"), "not_received", "105.00"),
        (Rules(refund_shipping="seller_fault"), "changed_mind", "100.00"),
        (Rules(refund_shipping="seller_fault"), "wrong_item", "105.00"),
        (Rules(postage_deduction=Decimal(8)), "changed_mind", "97.00"),
        (Rules(postage_deduction=Decimal(8)), "quality", "105.00"),
        (Rules(postage_payer="shop"), "changed_mind", "105.00"),
    ],
)
def test_shipping_and_postage_follow_the_rules(rules, reason_code, amount):
    publish(rules=rules)
    make_order(**WITH_SHIPPING)
    assert quoted(reason_code=reason_code)["amount"] == amount


def test_the_shops_own_refunds_count():
    make_order(refunded="30.00")
    refund = make_refund()
    assert (refund.amount, refund.decision["already_refunded"]) == (70_00, 30_00)


def test_a_part_is_reviewed_when_the_shop_may_have_refunded_the_same_goods():
    make_order(**WITH_COUPON, refunded="36.00")
    assert make_refund(items=units("B")).decision["review"] == ["earlier_refund"]


def test_a_part_is_reviewed_when_the_lines_do_not_explain_the_total():
    make_order(total="400.00", lines=[line("A", "10"), line("B", "10")])
    assert make_refund(items=units("A")).decision["review"] == ["unclear_prices"]


def test_an_order_without_lines_is_refunded_whole():
    make_order(lines=[])
    assert make_refund().amount == 100_00


def test_a_named_amount_is_reviewed_and_leaves_the_goods_returnable():
    make_order()
    refund = make_refund(amount="20.00")
    assert (refund.status, refund.amount, refund.needs_return) == ("in_review", 20_00, False)
    assert quoted()["amount"] == "80.00"


def test_the_same_named_amount_is_not_taken_twice():
    make_order()
    make_refund(amount="20.00")
    again = call_tool("create_refund", order_id="A1", reason="Scratched.", amount="20")
    assert again.data["reason"] == "already_requested"


def test_more_than_was_paid_is_refused():
    make_order()
    result = call_tool("create_refund", order_id="A1", reason="More.", amount=200)
    assert (result.data["reason"], result.data["refundable"]) == ("amount_too_high", "100.00")


@pytest.mark.parametrize("items", [units("K1", 2), units("K1") + units("K1"), units("other")])
def test_more_units_than_were_bought_are_refused(items):
    make_order()
    assert quoted(items=items)["reason"] == "items_unavailable"


def test_a_part_of_the_price_comes_off_a_later_return_when_shipping_is_kept():
    publish(rules=Rules(refund_shipping="never"))
    make_order(**WITH_SHIPPING)
    make_refund(amount="20.00")
    assert quoted()["amount"] == "80.00"


def test_the_shops_own_refund_is_reviewed_if_it_may_have_been_for_the_shipping():
    publish(rules=Rules(refund_shipping="never"))
    make_order(**WITH_SHIPPING, refunded="5.00")
    assert (quoted()["amount"], quoted()["needs_review"]) == ("100.00", True)
