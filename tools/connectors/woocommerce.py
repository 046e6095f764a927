"""WooCommerce's order webhooks, whose body is the order of its REST API."""

import html
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Any

from django.utils.translation import gettext as _
from pydantic import AfterValidator, Field

from tools import money
from tools.connectors.platforms import Ignored, Payload, joined
from tools.models import OrderStatus
from tools.order_data import OrderReport
from tools.orders import Record

SECRET = "SHOPAGENT_WOOCOMMERCE_SECRET"
SIGNATURE_HEADER = "X-WC-Webhook-Signature"
TOPIC_HEADER = "X-WC-Webhook-Topic"
TOPICS = {"order.created", "order.updated", "order.restored"}
# A new webhook is tried with this unsigned form, and is saved only if the answer is 200.
PING = re.compile(rb"webhook_id=\d{1,20}")
DRAFTS = ("checkout-draft", "auto-draft", "draft", "trash")
GUEST = "0"
ZERO = Decimal(0)

Gmt = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]
Figure = Annotated[Decimal, Field(gt=-money.MAX_AMOUNT, lt=money.MAX_AMOUNT)]


class LineItem(Payload):
    sku: str = ""
    name: str = ""
    quantity: int
    subtotal: Figure | None = None
    total: Figure
    total_tax: Figure = ZERO


class WooRefund(Payload):
    id: str = ""
    reason: str = ""
    total: Figure


class Address(Payload):
    first_name: str = ""
    last_name: str = ""
    address_1: str = ""
    address_2: str = ""
    city: str = ""
    state: str = ""
    postcode: str = ""
    country: str = ""
    phone: str = ""
    email: str = ""


class WooOrder(Payload):
    number: str
    status: str
    currency: str
    customer_id: str = GUEST
    customer_note: str = ""
    payment_method: str = ""
    transaction_id: str = ""
    date_created_gmt: Gmt
    date_modified_gmt: Gmt
    date_paid_gmt: Gmt | None = None
    date_completed_gmt: Gmt | None = None
    total: Figure
    total_tax: Figure = ZERO
    discount_total: Figure = ZERO
    shipping_total: Figure = ZERO
    shipping_tax: Figure = ZERO
    billing: Address = Address()
    shipping: Address = Address()
    line_items: list[LineItem] = []
    refunds: list[WooRefund] = []

    @property
    def is_paid(self) -> bool:
        # Cash on delivery is "processing" before any money has come.
        processing = self.status == "processing" and self.payment_method != "cod"
        return bool(self.date_paid_gmt) or processing or self.status in ("completed", "refunded")

    def rounded(self, amount: Decimal) -> Decimal:
        """WooCommerce can give taxes and lines to more decimals than the currency has."""
        return amount.quantize(money.to_decimal(1, self.currency), ROUND_HALF_UP)


def delivery_id(headers: Mapping[str, str]) -> str:
    """None that can be used: two orders sent in the same second share their delivery id."""
    return ""


def read_order(payload: Any) -> Record:
    if isinstance(payload, dict) and payload.get("status") in DRAFTS:
        raise Ignored(_("It is a draft, or in the bin."))
    order = WooOrder.model_validate(payload)
    to = order.shipping if order.shipping.address_1 else order.billing
    address = [to.address_1, to.address_2, to.city, to.state, to.postcode, to.country]
    status = _status(order)
    report = {
        "buyer_id": "" if order.customer_id == GUEST else order.customer_id,
        "status": status,
        "was_paid": order.is_paid,
        "currency": order.currency,
        "total": order.total if order.is_paid or status == OrderStatus.UNPAID else ZERO,
        "discount": order.rounded(order.discount_total),
        "shipping_fee": order.rounded(order.shipping_total + order.shipping_tax),
        "tax": order.rounded(order.total_tax),
        "placed_at": order.date_created_gmt,
        "updated_at": order.date_modified_gmt,
        "lines": [
            {
                "sku": line.sku,
                "title": html.unescape(line.name)[:500],
                "quantity": line.quantity,
                "unit_price": order.rounded((line.subtotal or line.total) / line.quantity),
                "paid": order.rounded(line.total + line.total_tax),
            }
            for line in order.line_items
            if line.quantity > 0 and line.total >= 0
        ],
        "recipient": {
            "name": joined(" ", to.first_name, to.last_name),
            "phone": to.phone or order.billing.phone,
            "address": joined(", ", *address),
        },
        "email": order.billing.email,
        "payment_reference": order.transaction_id,
        "note": order.customer_note[:5000],
        "refunds": [
            {"id": refund.id or f"#{place}", "amount": abs(refund.total), "note": refund.reason}
            for place, refund in enumerate(reversed(order.refunds))
        ],
    }
    if order.status == "refunded" and not order.refunds:
        report |= {"refunds": None, "refunded_in_all": order.total}
    return Record(order.number, OrderReport.model_validate(report))


def _status(order: WooOrder) -> OrderStatus:
    if order.status == "cancelled":
        return OrderStatus.CANCELLED
    if not order.is_paid:
        return OrderStatus.UNPAID
    # "Completed" says that the shop has done its part, not that the parcel has arrived.
    done = order.date_completed_gmt or order.status == "completed"
    # A plugin's own status may mean shipped, and then the goods must come back for a refund.
    in_the_shop = order.status in ("processing", "on-hold", "pending", "failed", "refunded")
    return OrderStatus.PAID if in_the_shop and not done else OrderStatus.SHIPPED
