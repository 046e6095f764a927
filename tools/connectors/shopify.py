"""Shopify's order webhooks. Amounts are taken in the currency that the buyer paid."""

from collections.abc import Mapping
from datetime import datetime
from decimal import ROUND_DOWN, Decimal
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from tools import money
from tools.connectors.platforms import Ignored, Payload, joined
from tools.errors import InvalidInput
from tools.models import OrderStatus
from tools.order_data import OrderReport
from tools.orders import Record

SECRET = "SHOPAGENT_SHOPIFY_SECRET"
SIGNATURE_HEADER = "X-Shopify-Hmac-Sha256"
TOPIC_HEADER = "X-Shopify-Topic"
TOPICS = {
    f"orders/{event}"
    for event in ("create", "updated", "paid", "cancelled", "fulfilled", "partially_fulfilled")
}
PAID = ("paid", "partially_paid", "partially_refunded", "refunded")
ZERO = Decimal(0)


class Money(Payload):
    amount: Decimal
    currency_code: str


class MoneySet(Payload):
    presentment_money: Money


class Allocation(Payload):
    amount: Decimal
    amount_set: MoneySet | None = None


class Priced(Payload):
    price: Decimal = ZERO
    price_set: MoneySet | None = None


class Taxed(Priced):
    discount_allocations: list[Allocation] = []
    tax_lines: list[Priced] = []


class LineItem(Taxed):
    sku: str = ""
    name: str = ""
    title: str = ""
    quantity: int


class Transaction(Payload):
    kind: str
    status: str
    amount: Decimal
    currency: str = ""


class ShopifyRefund(Payload):
    id: str = ""
    created_at: datetime | None = None
    note: str = ""
    transactions: list[Transaction] = []


class Fulfillment(Payload):
    status: str = "success"
    shipment_status: str = ""
    tracking_company: str = ""
    tracking_number: str = ""
    tracking_numbers: list[str] = []


class Address(Payload):
    name: str = ""
    phone: str = ""
    address1: str = ""
    address2: str = ""
    city: str = ""
    province_code: str = ""
    zip: str = ""
    country_code: str = ""


class Customer(Payload):
    id: str = ""


class ShopifyOrder(Payload):
    name: str
    test: bool = False
    email: str = ""
    phone: str = ""
    note: str = ""
    customer: Customer = Customer()
    financial_status: str = ""
    fulfillment_status: str = ""
    created_at: datetime
    updated_at: datetime
    cancelled_at: datetime | None = None
    currency: str
    taxes_included: bool = False
    total_price: Decimal
    total_price_set: MoneySet | None = None
    total_outstanding: Decimal | None = None
    total_discounts: Decimal = ZERO
    total_discounts_set: MoneySet | None = None
    total_tax: Decimal = ZERO
    total_tax_set: MoneySet | None = None
    total_shipping_price_set: MoneySet | None = None
    shipping_lines: list[Taxed] = []
    line_items: list[LineItem] = []
    refunds: list[ShopifyRefund] = []
    fulfillments: list[Fulfillment] = []
    shipping_address: Address = Address()

    @property
    def paid_in(self) -> str:
        amounts = self.total_price_set
        return amounts.presentment_money.currency_code if amounts else self.currency

    def presented(self, amount: Decimal, amounts: MoneySet | None) -> Decimal:
        if amounts:
            return amounts.presentment_money.amount
        if amount and self.paid_in != self.currency:
            raise InvalidInput(_("An amount is not given in the currency that the buyer paid."))
        return amount

    def paid_for(self, line: Taxed, quantity: int = 1) -> Decimal:
        paid = self.presented(line.price, line.price_set) * quantity
        paid -= sum(self.presented(d.amount, d.amount_set) for d in line.discount_allocations)
        if not self.taxes_included:
            paid += sum(self.presented(tax.price, tax.price_set) for tax in line.tax_lines)
        return max(paid, ZERO)


def delivery_id(headers: Mapping[str, str]) -> str:
    return headers.get("X-Shopify-Webhook-Id", "")


def read_order(payload: Any) -> Record:
    order = ShopifyOrder.model_validate(payload)
    if order.test:
        raise Ignored(_("It is a test order, for which nobody paid."))
    to, total = order.shipping_address, _total_paid(order)
    by_email = settings.SHOPAGENT_SHOPIFY_BUYER_ID == "email"
    parcels = [each for each in order.fulfillments if each.status == "success"]
    address = [to.address1, to.address2, to.city, to.province_code, to.zip, to.country_code]
    report = {
        "buyer_id": order.email.lower() if by_email else order.customer.id,
        "status": _status(order, parcels),
        "was_paid": order.financial_status in PAID,
        "currency": order.paid_in,
        "total": total,
        "discount": order.presented(order.total_discounts, order.total_discounts_set),
        "tax": order.presented(order.total_tax, order.total_tax_set),
        "shipping_fee": sum(map(order.paid_for, order.shipping_lines))
        if order.shipping_lines
        else order.presented(ZERO, order.total_shipping_price_set),
        "placed_at": order.created_at,
        "updated_at": order.updated_at,
        "lines": [
            {
                "sku": line.sku,
                "title": (line.name or line.title)[:500],
                "quantity": line.quantity,
                "unit_price": order.presented(line.price, line.price_set),
                "paid": order.paid_for(line, line.quantity),
            }
            for line in order.line_items
            if line.quantity
        ],
        "shipments": [
            {"carrier": parcel.tracking_company, "tracking_number": number}
            for parcel in parcels
            for number in parcel.tracking_numbers or [parcel.tracking_number]
            if number
        ],
        "recipient": {
            "name": to.name,
            "phone": to.phone or order.phone,
            "address": joined(", ", *address),
        },
        "email": order.email,
        "note": order.note[:5000],
        **_refunds(order, total),
    }
    return Record(order.name, OrderReport.model_validate(report))


def _total_paid(order: ShopifyOrder) -> Decimal:
    total = order.presented(order.total_price, order.total_price_set)
    if order.cancelled_at and order.financial_status not in PAID:
        return ZERO
    if order.financial_status != "partially_paid" or not order.total_price:
        return total
    if order.total_outstanding is None:
        raise InvalidInput(_("It is paid in part, and does not say how much."))
    # What is outstanding comes in the shop's currency only, so it is taken as a share.
    paid = total * max(order.total_price - order.total_outstanding, ZERO) / order.total_price
    return min(paid, total).quantize(money.to_decimal(1, order.paid_in), ROUND_DOWN)


def _status(order: ShopifyOrder, parcels: list[Fulfillment]) -> OrderStatus:
    if order.cancelled_at:
        return OrderStatus.CANCELLED
    if order.financial_status not in PAID:
        return OrderStatus.UNPAID
    arrived = {parcel.shipment_status for parcel in parcels} == {"delivered"}
    if arrived and order.fulfillment_status == "fulfilled":
        return OrderStatus.DELIVERED
    if parcels or order.fulfillment_status in ("fulfilled", "partial"):
        return OrderStatus.SHIPPED
    return OrderStatus.PAID


def _refunds(order: ShopifyOrder, total: Decimal) -> dict[str, Any]:
    listed = []
    for place, refund in enumerate(order.refunds):
        # Money that is on its way back cannot be refunded again either.
        payments = [
            each
            for each in refund.transactions
            if each.kind == "refund" and each.status in ("success", "pending")
        ]
        if any(each.currency not in ("", order.paid_in) for each in payments):
            raise InvalidInput(_("An amount is not given in the currency that the buyer paid."))
        if amount := sum(each.amount for each in payments):
            about = {"id": refund.id or f"#{place}", "at": refund.created_at, "note": refund.note}
            listed.append(about | {"amount": amount})
    if order.financial_status == "refunded" and not listed:
        return {"refunded_in_all": total}
    return {"refunds": listed}
