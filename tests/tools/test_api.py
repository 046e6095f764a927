from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from tests.commands import output_of
from tests.factories import line, make_order, make_refund, order_body
from tools.models import ApiKey, Order, Shop, StockItem

JSON = "application/json"

pytestmark = pytest.mark.usefixtures("shop")


def client_with(scopes):
    output = output_of("create_api_key", "test", scopes=scopes)
    return Client(headers={"Authorization": f"Api-Key {output.splitlines()[-1]}"})


def put(api, order_id="A1", **fields):
    return api.put(f"/api/orders/{order_id}", order_body(**fields), JSON)


def test_an_order_reads_back_as_it_can_be_sent(api):
    parcel = {"carrier": "SF", "events": [{"at": "2026-03-01T10:00:00", "text": "Picked up"}]}
    assert put(api, "%231001", shipments=[parcel], total=99.9).status_code == 201
    body = api.get("/api/orders/1001").json()
    assert (body["order_id"], body["total"]) == ("#1001", "99.90")
    assert body["shipments"][0]["events"][0]["at"] == "2026-03-01T10:00:00+08:00"
    assert api.put("/api/orders/1001", body, JSON).json() == body


def test_an_older_update_changes_nothing(api):
    put(api, status="delivered", updated_at="2026-03-02T10:00:00Z")
    late = put(api, status="paid", updated_at="2026-03-01T10:00:00Z")
    assert (late.status_code, late.json()["status"]) == (200, "delivered")


def test_a_field_that_is_left_out_keeps_its_value(api):
    put(api, refunded="30.00", currency="USD")
    assert put(api).json()["refunded"] == "30.00"
    assert Order.objects.get().currency == "USD"


def test_a_new_currency_must_come_with_every_amount(api):
    put(api, refunded="30.00")
    assert put(api, currency="JPY").status_code == 400
    assert put(api, currency="JPY", refunded="30").json()["refunded"] == "30"


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"total": "-1"}, "total"),
        ({"total": "1.005"}, "total"),
        ({"total": "1e999"}, "total"),
        ({"status": "lost"}, "status"),
        ({"currency": "RMB"}, "RMB"),
        ({"placed_at": "0001-01-01T00:00:00Z"}, "placed_at"),
        ({"buyer_id": ""}, "buyer_id"),
        ({"buyer_id": "a\x00"}, "buyer_id"),
        ({"refund": "10.00"}, "refund"),
        ({"order_id": "A" * 65}, "order number"),
        ({"lines": [line("A", "1", 0)]}, "quantity"),
    ],
)
def test_a_bad_order_is_refused_with_the_cause(api, fields, named):
    response = put(api, **fields)
    assert (response.status_code, response.json()["code"]) == (400, "invalid")
    assert named in response.json()["detail"]


def test_a_refund_goes_from_review_to_paid(api):
    make_order(total="900.00")
    refund = make_refund()

    def post(action, **body):
        response = api.post(f"/api/refunds/{refund.pk}/{action}", body, JSON)
        return response.status_code, response.json().get("status")

    assert post("paid") == (409, None)
    assert post("approve") == (200, "awaiting_return")
    assert post("approve") == (409, None)
    assert post("receive") == (200, "approved")
    assert post("paid", reference="T1") == (200, "paid")
    assert post("reject", note="Too late.") == (409, None)
    (listed,) = api.get("/api/refunds?order_id=a1").json()["results"]
    assert (listed["amount"], listed["currency"], listed["reference"]) == ("900.00", "CNY", "T1")


def test_the_warehouses_key_can_only_receive():
    make_order()
    path, warehouse = f"/api/refunds/{make_refund().pk}", client_with("returns")
    assert warehouse.post(f"{path}/reject", content_type=JSON).status_code == 403
    assert warehouse.get("/api/refunds").status_code == 403
    assert warehouse.post(f"{path}/receive", content_type=JSON).status_code == 200


def test_a_missing_wrong_or_revoked_key_is_refused(client):
    revoked = client_with("orders")
    ApiKey.objects.update(revoked=True)
    for caller in (client, Client(headers={"Authorization": "Api-Key a.b"}), revoked):
        response = caller.get("/api/orders/A1")
        assert (response.status_code, set(response.json())) == (401, {"code", "detail"})


def test_stock_is_updated_in_bulk(api):
    for quantity in (5, 0):
        items = [{"sku": "K1", "title": "Kettle", "quantity": quantity}]
        assert api.put("/api/stock", {"items": items}, JSON).json() == {"stored": 1}
    assert StockItem.objects.get().quantity == 0


def test_set_mode_takes_a_limit():
    call_command("set_mode", "auto", limit="80.50", stdout=StringIO())
    assert Shop.live().order_limit == 80_50


@pytest.mark.parametrize(
    "arguments",
    [["set_mode", "auto", "--limit", "lots"], ["create_api_key", "x", "--scopes", "everything"]],
)
def test_a_command_refuses_bad_input_in_one_line(arguments):
    with pytest.raises(CommandError):
        call_command(*arguments)
