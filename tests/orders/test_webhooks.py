from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from tests.factories import days_ago
from tests.orders.sources import (
    from_shopify,
    from_woo,
    import_rows,
    order,
    shopify_order,
    shopify_refund,
    shopify_row,
    woo_order,
)
from tests.workers import run_queued_tasks
from tools import tasks
from tools.models import InboundDelivery, Order


def statuses():
    return list(InboundDelivery.objects.order_by("pk").values_list("status", flat=True))


def in_euros(amount):
    return {"presentment_money": {"amount": amount, "currency_code": "EUR"}}


def test_a_delivery_is_stored_once_and_its_payload_dropped():
    answers = [from_shopify(shopify_order(), delivery="d1").json() for _ in range(2)]

    assert answers == [{"queued": True}, {"queued": False}]
    assert (order().buyer_id, order().status) == ("ann@example.com", "shipped")
    assert [(d.status, bytes(d.payload)) for d in InboundDelivery.objects.all()] == [
        ("created", b"")
    ]


def test_a_wrong_signature_or_no_secret_stores_nothing(settings):
    assert from_shopify(shopify_order(), secret="another").status_code == 401
    settings.SHOPAGENT_SHOPIFY_SECRET = ""
    assert from_shopify(shopify_order(), secret="").status_code == 404
    assert statuses() == []


def test_a_late_arrival_changes_nothing():
    from_shopify(shopify_order())
    from_shopify(shopify_order(total_price="150.00", updated_at=days_ago(1).isoformat()))

    assert (order().total, statuses()) == (100_00, ["created", "unchanged"])


def test_amounts_are_in_the_currency_that_the_buyer_paid():
    kettle = {
        "sku": "K1",
        "quantity": 2,
        "price": "50.00",
        "price_set": in_euros("6.50"),
        "discount_allocations": [{"amount": "10.00", "amount_set": in_euros("1.30")}],
        "tax_lines": [{"price": "10.00", "price_set": in_euros("1.20")}],
    }
    import_rows(shopify_row())
    from_shopify(shopify_order(total_price_set=in_euros("12.90"), line_items=[kettle]))

    assert import_rows(shopify_row())["unchanged"] == 1
    assert (order().currency, order().total, order().lines[0]["paid"]) == ("EUR", 12_90, 12_90)
    assert "paid in EUR" in import_rows(shopify_row(Refunded_Amount="5"))["errors"][0]["message"]


@pytest.mark.parametrize(
    ("fields", "status", "balance"),
    [
        ({"financial_status": "authorized"}, "unpaid", 0),
        ({"financial_status": "voided", "cancelled_at": "2027-01-02T10:00Z"}, "cancelled", 0),
        ({"financial_status": "partially_paid", "total_outstanding": "60.00"}, "shipped", 40_00),
        ({"financial_status": "refunded"}, "shipped", 0),
        ({"refunds": [shopify_refund("30.00", status="pending")]}, "shipped", 70_00),
        ({"refunds": [shopify_refund("30.00", status="failure")]}, "shipped", 100_00),
        ({"fulfillments": [{"shipment_status": "delivered"}, {}]}, "shipped", 100_00),
    ],
)
def test_shopify_statuses(fields, status, balance):
    from_shopify(shopify_order(**fields))

    assert (order().status, order().balance) == (status, balance)


def test_a_shop_can_know_its_buyers_by_customer_id(settings):
    settings.SHOPAGENT_SHOPIFY_BUYER_ID = "customer_id"
    import_rows(shopify_row())
    from_shopify(shopify_order())

    assert order().buyer_id == "77"


def test_what_holds_no_real_order_is_acknowledged_and_listed(staff):
    from_shopify(shopify_order(test=True))
    from_shopify({"id": 1}, topic="products/update")
    from_woo({"id": 1001}, topic="order.deleted")
    from_shopify(shopify_order(total_price=None))
    from_shopify(b"[not JSON")

    assert statuses() == ["ignored"] * 3 + ["failed"] * 2
    assert not Order.objects.exists()
    assert "total_price: Field required" in staff.get("tools/inbounddelivery").text


def test_woocommerce_tries_a_new_webhook_with_an_unsigned_form(client):
    def post(body):
        return client.post("/api/webhooks/woocommerce", body, "application/x-www-form-urlencoded")

    assert (post("webhook_id=3").status_code, post("webhook_id=3&x").status_code) == (200, 401)


def test_woocommerce_orders_that_share_a_delivery_id_are_both_stored():
    from_woo(woo_order(refunds=[{"id": 9, "total": "-19.00"}]))
    from_woo(woo_order(number="1002", customer_id=0))

    assert (order().buyer_id, order().status, order().balance) == ("7", "shipped", 100_00)
    assert (order().lines[0]["paid"], order().placed_at.hour) == (119_00, 9)
    assert order("1002").buyer_id == ""


def test_a_woocommerce_order_that_lapsed_unpaid_can_still_be_paid():
    from_woo(woo_order(status="cancelled", date_paid_gmt=None))
    assert order().balance == 0

    from_woo(woo_order(status="processing", date_modified_gmt="2027-01-03T10:00:00"))
    assert (order().status, order().balance) == ("paid", 119_00)


def test_the_sweep_picks_up_a_lost_delivery(monkeypatch):
    with monkeypatch.context() as crash:
        crash.setattr(tasks, "process_delivery", lambda delivery_id: None)
        from_shopify(shopify_order())

    with time_machine.travel(timezone.now() + timedelta(minutes=11)):
        tasks.sweep_imports()
        run_queued_tasks()

    assert statuses() == ["created"]
