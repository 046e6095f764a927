"""Orders as files and platforms give them."""

import base64
import csv
import hmac
import io
import json
import uuid

import xlsxwriter
from django.test import Client
from django.utils import timezone

from tests.factories import days_ago
from tests.workers import run_queued_tasks
from tools.models import Order, Shop
from tools.order_files import Tally, open_table, read_orders
from tools.orders import upsert_orders

SECRET = "letters4nddigits"
PLACED = days_ago(5).replace(microsecond=0)


def order(number="1001"):
    return Order.objects.get(key=number.lower())


def csv_file(*rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    writer = csv.DictWriter(text, {k: None for row in rows for k in row}, delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(encoding)


def workbook(*sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return data.getvalue()


def import_file(data):
    shop, tally = Shop.live(), Tally()
    for result in upsert_orders(shop=shop, records=read_orders(shop=shop, table=open_table(data))):
        tally.add(result)
    return tally.body()


def import_rows(*rows):
    return import_file(csv_file(*rows))


def plain_row(**cells):
    placed = "2027-01-02 10:00"
    row = {"order_id": "1001", "buyer_id": "B1", "status": "paid", "total": "100.00"}
    return row | {"placed_at": placed} | cells


def shopify_row(**cells):
    return {
        "Name": "#1001",
        "Email": "ann@example.com",
        "Financial Status": "paid",
        "Fulfillment Status": "fulfilled",
        "Currency": "CNY",
        "Total": "100.00",
        "Created at": f"{PLACED:%Y-%m-%d %H:%M:%S %z}",
        "Lineitem quantity": "1",
        "Lineitem name": "Kettle",
        "Lineitem price": "100.00",
        "Lineitem sku": "K1",
    } | {name.replace("_", " "): value for name, value in cells.items()}


def taobao_row(**cells):
    return {
        "订单编号": '="3210987654321098765"',
        "买家会员名": "小林的店",
        "买家实际支付金额": "95.00",
        "买家应付邮费": "5.00",
        "订单状态": "卖家已发货，等待买家确认",
        "订单创建时间": "2027-01-02 10:00:00",
        "宝贝标题": "电热水壶",
        "宝贝总数量": "2",
        "物流单号 ": "No:SF1234567890",
        "物流公司": "顺丰速运",
    } | cells


def shopify_order(**fields):
    return {
        "id": 5_000_000_000_001,
        "name": "#1001",
        "email": "ann@example.com",
        "phone": None,
        "customer": {"id": 77},
        "financial_status": "paid",
        "fulfillment_status": "fulfilled",
        "created_at": PLACED.isoformat(),
        "updated_at": timezone.now().isoformat(),
        "cancelled_at": None,
        "currency": "CNY",
        "total_price": "100.00",
        "line_items": [{"sku": "K1", "name": "Kettle", "quantity": 1, "price": "100.00"}],
    } | fields


def shopify_refund(amount, *, id=1, status="success", **fields):
    transactions = [{"kind": "refund", "status": status, "amount": amount}]
    return {"id": id, "transactions": transactions} | fields


def woo_order(**fields):
    return {
        "id": 1001,
        "number": "1001",
        "status": "completed",
        "currency": "EUR",
        "customer_id": 7,
        "date_created_gmt": "2027-01-02T09:00:00",
        "date_modified_gmt": "2027-01-03T09:00:00",
        "date_paid_gmt": "2027-01-02T09:01:00",
        "total": "119.00",
        "total_tax": "19.00",
        "billing": {"first_name": "Ann", "last_name": "Lee", "email": "ann@example.com"},
        "transaction_id": "pi_1",
        "line_items": [
            {"sku": "K1", "name": "Kettle", "quantity": 3, "total": "100.00", "total_tax": "19.00"}
        ],
        "refunds": [],
    } | fields


def signature(body, secret=SECRET):
    return base64.b64encode(hmac.digest(secret.encode(), body, "sha256")).decode()


def deliver(platform, body, headers):
    response = Client().post(f"/api/webhooks/{platform}", body, "application/json", headers=headers)
    run_queued_tasks(times=2)
    return response


def from_shopify(payload, *, topic="orders/updated", delivery=None, secret=SECRET):
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    headers = {
        "X-Shopify-Hmac-Sha256": signature(body, secret),
        "X-Shopify-Topic": topic,
        "X-Shopify-Webhook-Id": delivery or str(uuid.uuid4()),
    }
    return deliver("shopify", body, headers)


def from_woo(payload, *, topic="order.updated"):
    body = json.dumps(payload).encode()
    headers = {
        "X-WC-Webhook-Signature": signature(body),
        "X-WC-Webhook-Topic": topic,
        "X-WC-Webhook-Delivery-ID": "the same for a whole second",
    }
    return deliver("woocommerce", body, headers)
