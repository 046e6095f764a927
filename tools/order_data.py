"""An order as the shop's system describes it: the body of `PUT /api/orders/{order_id}`."""

import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from tools import money
from tools.errors import InvalidInput
from tools.models import Order, OrderStatus, Shop
from tools.models.orders import Line, Shipment
from tools.validation import Text


def _plausible(moment: datetime) -> datetime:
    if not 1990 <= moment.year <= 2200:
        raise ValueError("the year must be between 1990 and 2200")
    return moment


Amount = Annotated[Decimal, Field(ge=0)]
Moment = Annotated[datetime, AfterValidator(_plausible)]
AMOUNT_COLUMNS = {
    "total": "total",
    "discount": "discount",
    "shipping_fee": "shipping_fee",
    "tax": "tax",
    "refunded": "refunded_stated",
}
PLAIN_COLUMNS = ("buyer_id", "status", "email", "payment_reference", "note")
TIME_COLUMNS = ("placed_at", "delivered_at", "updated_at")


class Part(BaseModel):
    # A misspelt "refunded" must be an error: ignoring it could pay a refund twice.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True)


class LineData(Part):
    sku: Text = Field("", max_length=200)
    title: Text = Field("", max_length=500)
    quantity: int = Field(1, ge=1, le=1_000_000)
    unit_price: Amount
    paid: Amount | None = None
    returnable: bool = True
    exclusion_agreed: bool = False


class EventData(Part):
    at: Moment
    text: Text = Field(max_length=1000)


class ShipmentData(Part):
    carrier: Text = Field("", max_length=100)
    tracking_number: Text = Field("", max_length=100)
    events: list[EventData] = Field(default_factory=list, max_length=500)


class RecipientData(Part):
    name: Text = Field("", max_length=200)
    phone: Text = Field("", max_length=50)
    address: Text = Field("", max_length=1000)


class OrderData(Part):
    buyer_id: Text = Field(max_length=128)
    status: OrderStatus
    total: Amount
    placed_at: Moment
    currency: Text | None = None
    delivered_at: Moment | None = None
    updated_at: Moment | None = None
    discount: Amount = Decimal(0)
    shipping_fee: Amount = Decimal(0)
    tax: Amount = Decimal(0)
    refunded: Amount = Decimal(0)
    lines: list[LineData] = Field(default_factory=list, max_length=1000)
    shipments: list[ShipmentData] = Field(default_factory=list, max_length=100)
    recipient: RecipientData = RecipientData()
    email: Text = Field("", max_length=254)
    payment_reference: Text = Field("", max_length=255)
    note: Text = Field("", max_length=5000)

    def columns(self, *, shop: Shop, currency: str) -> dict[str, Any]:
        """The `Order` columns for the fields that were given. The others keep their values."""

        def minor(field: str, amount: Decimal) -> int:
            try:
                return money.to_minor(amount, currency)
            except InvalidInput as error:
                raise InvalidInput(f"{field}: {error}") from error

        def aware(moment: datetime) -> datetime:
            return moment if moment.tzinfo else moment.replace(tzinfo=shop.zone)

        given = {name: getattr(self, name) for name in self.model_fields_set}
        columns: dict[str, Any] = {"currency": currency}
        for name, value in given.items():
            if name in AMOUNT_COLUMNS:
                columns[AMOUNT_COLUMNS[name]] = minor(name, value)
            elif name in TIME_COLUMNS:
                columns[name] = value and aware(value)
            elif name in PLAIN_COLUMNS:
                columns[name] = value
        if "recipient" in given:
            columns["recipient"] = self.recipient.model_dump(exclude_defaults=True)
        if "lines" in given:
            columns["lines"] = [_stored_line(line, minor) for line in self.lines]
        if "shipments" in given:
            columns["shipments"] = [_stored_shipment(parcel, aware) for parcel in self.shipments]
        return columns


class RefundData(Part):
    """A refund in a platform's list."""

    id: Text = Field(min_length=1, max_length=255)
    amount: Amount
    at: AwareDatetime | None = None
    note: str = ""

    def marks(self) -> list[str]:
        """Its own id, then whatever in its note looks like the start of one of ours."""
        return [self.id, *re.findall(r"\b[0-9a-f]{8}\b", self.note.lower(), re.ASCII)[:10]]


class OrderReport(OrderData):
    """An order as a file or a platform describes it. Its refunds include those that we paid."""

    buyer_id: Text = Field("", max_length=128)
    # A platform lists the refunds, while a file gives only their sum.
    refunds: list[RefundData] | None = Field(None, max_length=1000)
    refunded_in_all: Amount = Decimal(0)
    # The source says that money came in, which a status of "cancelled" leaves open.
    was_paid: bool = False
    # The source gave no prices, so its one line stands for all the goods.
    lines_estimated: bool = False


def _stored_line(line: LineData, minor: Callable[[str, Decimal], int]) -> Line:
    stored = Line(
        sku=line.sku or line.title,
        title=line.title or line.sku,
        quantity=line.quantity,
        unit_price=minor("lines.unit_price", line.unit_price),
        returnable=line.returnable,
        exclusion_agreed=line.exclusion_agreed,
    )
    if line.paid is not None:
        stored["paid"] = minor("lines.paid", line.paid)
    return stored


def _stored_shipment(parcel: ShipmentData, aware: Callable[[datetime], datetime]) -> Shipment:
    events = sorted(parcel.events, key=lambda event: aware(event.at))
    return Shipment(
        carrier=parcel.carrier,
        tracking_number=parcel.tracking_number,
        events=[{"at": aware(event.at).isoformat(), "text": event.text} for event in events],
    )


def order_body(order: Order) -> dict[str, Any]:
    """The inverse of `OrderData.columns`: a stored order, ready to be sent again."""

    def text(minor: int) -> str:
        return money.decimal_string(minor, order.currency)

    return {
        "order_id": order.number,
        "currency": order.currency,
        **{name: getattr(order, name) for name in PLAIN_COLUMNS},
        **{name: (at := getattr(order, name)) and at.isoformat() for name in TIME_COLUMNS},
        **{name: text(getattr(order, column)) for name, column in AMOUNT_COLUMNS.items()},
        "refunded": text(order.refunded_outside),
        "lines": [
            line | {name: text(line[name]) for name in ("unit_price", "paid") if name in line}
            for line in order.lines
        ],
        "shipments": order.shipments,
        "recipient": order.recipient,
    }
