from tests.factories import STAFF, call_tool, line, make_order, order_body, status_of
from tests.orders.sources import (
    from_shopify,
    import_rows,
    order,
    plain_row,
    shopify_order,
    shopify_row,
)
from tools.changes import apply_change
from tools.models import Order
from tools.proposals import confirm_proposal

ARRIVED = {"status": "success", "shipment_status": "delivered", "tracking_number": "T1"}


def test_a_file_neither_moves_an_order_backwards_nor_blanks_it():
    from_shopify(shopify_order(fulfillments=[ARRIVED], shipping_address={"name": "Ann"}))
    before = Order.objects.values().get()

    result = import_rows(shopify_row(Email="", Shipping_Name="Anne", Total="120.00"))

    assert result["unchanged"] == 1
    assert Order.objects.values().get() == before
    assert before["status"] == "delivered"


def test_a_file_fills_blanks_and_moves_an_order_forwards():
    from_shopify(shopify_order(fulfillment_status=None))

    import_rows(shopify_row(Payment_Reference="pay-1"))

    assert (order().status, order().payment_reference) == ("shipped", "pay-1")


def test_a_later_file_corrects_an_earlier_one_but_an_older_one_does_not():
    import_rows(plain_row(status="shipped"))
    import_rows(plain_row(status="shipped", total="90.00"))
    import_rows(plain_row(status="paid"))

    assert (order().status, order().total) == ("shipped", 90_00)


def test_parcel_events_and_exclusions_survive_other_sources():
    parcel = {"tracking_number": "T1", "events": [{"at": "2027-01-02T10:00Z", "text": "Left"}]}
    lines = [line("K1", "100.00", returnable=False)]
    make_order("1001", buyer_id="ann@example.com", lines=lines, shipments=[parcel])

    import_rows(shopify_row())
    from_shopify(shopify_order(fulfillments=[ARRIVED | {"tracking_company": "SF"}]))

    [stored] = order().shipments
    assert (stored["carrier"], len(stored["events"])) == ("SF", 1)
    assert order().delivered_at and not order().lines[0]["returnable"]


def test_a_file_cannot_give_an_order_to_another_buyer():
    make_order("1001", status="paid")

    result = import_rows(plain_row(buyer_id="B2", status="shipped", email="b2@example.com"))

    assert (order().buyer_id, order().email, order().status) == ("B1", "", "shipped")
    assert "another buyer" in result["warnings"][0]["message"]


def test_importing_again_does_not_undo_a_new_address():
    import_rows(plain_row(address="1 Old Road, Leeds"))
    asked = call_tool("change_address", order_id="1001", address="2 New Street, York, YO1 7HH")
    confirm_proposal(asked.proposal)
    apply_change(change=order().changes.get(), actor=STAFF)

    assert import_rows(plain_row(address="1 Old Road, Leeds"))["unchanged"] == 1


def test_a_file_answers_a_requested_cancellation():
    import_rows(plain_row())
    confirm_proposal(call_tool("cancel_order", order_id="1001").proposal)

    import_rows(plain_row(status="cancelled"))

    assert status_of(order().changes.get()) == "applied"


def test_an_order_that_was_paid_and_cancelled_between_two_files_is_refundable():
    import_rows(shopify_row(Financial_Status="pending"))
    import_rows(shopify_row(Cancelled_at="2027-01-02"))

    assert (order().status, order().balance) == ("cancelled", 100_00)


def test_the_bulk_form_stores_the_good_orders_and_names_the_bad(api):
    make_order("A1", status="paid")
    orders = [
        order_body(order_id="A1"),
        order_body(order_id="A2", total="1.001"),
        order_body(order_id="A3", status="paid"),
        order_body(order_id="#a3"),
        order_body(order_id="A4", refund="5"),
        order_body(),
    ]

    result = api.put("/api/orders", {"orders": orders}, "application/json").json()

    assert (result["created"], result["updated"]) == (1, 2)
    assert [error["row"] for error in result["errors"]] == [2, 5, 6]
    assert [order(number).status for number in ("A1", "A3")] == ["delivered"] * 2


def test_the_bulk_form_needs_a_key_and_has_a_limit(api, client):
    assert client.put("/api/orders", {"orders": []}, "application/json").status_code == 401
    assert api.put("/api/orders", {"orders": [{}] * 1001}, "application/json").status_code == 400


def test_queries_do_not_grow_with_each_order(django_assert_max_num_queries):
    for status in ("paid", "shipped"):
        with django_assert_max_num_queries(15):
            import_rows(*(plain_row(order_id=str(n), status=status) for n in range(150)))

    assert Order.objects.filter(status="shipped").count() == 150
