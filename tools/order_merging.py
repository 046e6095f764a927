"""What a file or a webhook may change in a stored order.

Either may be older than what we hold, and may know less. So it never blanks a field or moves an
order backwards.
"""

from datetime import datetime, timedelta
from typing import Any

from django.utils.translation import gettext as _

from tools import money, reported_refunds
from tools.errors import InvalidInput
from tools.models import ChangeStatus, Order, OrderStatus, ProposalKind
from tools.models.orders import Line, ReportedRefund, Shipment
from tools.order_data import AMOUNT_COLUMNS, OrderReport

PROGRESS = ["unpaid", "paid", "shipped", "delivered", "cancelled"]
AMOUNTS = frozenset(AMOUNT_COLUMNS.values())
# How far a platform's clock may lag behind ours.
CLOCK_SKEW = timedelta(minutes=1)


def merged_columns(order: Order, report: OrderReport, columns: dict[str, Any]) -> dict[str, Any]:
    """The part of a report's `columns` to store. A dated report is known not to be stale."""
    dated = bool(columns.get("updated_at"))
    given = {name: value for name, value in columns.items() if value or name in AMOUNTS}

    if given["currency"] == order.currency:
        given["reported_refunds"] = refunds_reported(order, report, order.reported_refunds, columns)
    elif dated or not order.updated_at:
        given["reported_refunds"] = refunds_reported(order, report, [], columns)
    else:
        given = _without_amounts(order, report, given)

    steps = PROGRESS.index(given["status"]) - PROGRESS.index(order.status)
    reopened = dated and order.updated_at and columns["updated_at"] > order.updated_at
    if steps < 0 and not (reopened and order.status == OrderStatus.CANCELLED):
        given["status"] = order.status

    # A file has no date. It leads if it shows progress, or if no dated source knows the order.
    leads = dated or steps > 0 or (steps == 0 and not order.updated_at)
    if given.get("currency", order.currency) != order.currency:
        return given | _merged_parts(order, given, leads=leads)
    if report.lines_estimated and order.lines:
        given.pop("lines", None)
    parts = _merged_parts(order, given, leads=leads)
    if not leads:
        given = {
            name: value
            for name, value in given.items()
            if name == "reported_refunds" or not (getattr(order, name) or name in AMOUNTS)
        }
    elif order.lines and not dated and (order.updated_at or _same_goods(order, given)):
        # A file's lines say less than a platform's about what each one cost.
        given.pop("lines", None)
    return given | {
        name: value for name, value in parts.items() if name != "lines" or name in given
    }


def refunds_reported(
    order: Order, report: OrderReport, known: list[ReportedRefund], columns: dict[str, Any]
) -> list[ReportedRefund]:
    """The refunds that the shop has reported so far. Only later word can lower their sum."""
    now, currency = order.shop.now(), columns["currency"]
    stated_at = columns.get("updated_at")

    def made_by(moment: datetime | None) -> str:
        return (min(now, moment + CLOCK_SKEW) if moment else now).isoformat()

    if report.refunds is None:
        rise = money.to_minor(report.refunded_in_all, currency) - reported_refunds.total(known)
        risen = ReportedRefund(amount=rise, by=made_by(stated_at), marks=[])
        return [*known, risen] if rise > 0 else known

    first_seen = {each["marks"][0]: each["by"] for each in known if each["marks"]}
    listed = [
        ReportedRefund(
            amount=money.to_minor(refund.amount, currency),
            by=first_seen.get(refund.id) or made_by(refund.at or stated_at),
            marks=refund.marks(),
        )
        for refund in report.refunds
        if refund.amount
    ]
    later = stated_at and all(datetime.fromisoformat(each["by"]) < stated_at for each in known)
    enough = reported_refunds.total(listed) >= reported_refunds.total(known)
    return listed if enough or later else known


def _without_amounts(order: Order, report: OrderReport, given: dict[str, Any]) -> dict[str, Any]:
    """Shopify's files are in the shop's currency, and its webhooks in the one the buyer paid."""
    if report.refunded_in_all and not (order.reported_refunds or order.refunded_outside):
        raise InvalidInput(
            _("It shows a refund in %(theirs)s, but the order was paid in %(ours)s.")
            % {"theirs": given["currency"], "ours": order.currency}
        )
    return {name: given[name] for name in given.keys() - {*AMOUNTS, "currency", "lines"}}


def _merged_parts(order: Order, given: dict[str, Any], *, leads: bool) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    if "recipient" in given:
        parts["recipient"] = _recipient(order, given["recipient"], leads=leads)
    if "shipments" in given:
        parts["shipments"] = _shipments(order.shipments, given["shipments"])
    if "lines" in given:
        parts["lines"] = _lines(order.lines, given["lines"])
    return parts


def _recipient(order: Order, given: dict[str, str], *, leads: bool) -> dict[str, str]:
    # Marketplaces star out names and numbers once an order is old.
    newer = {name: text for name, text in given.items() if leads and "*" not in text}
    held = order.recipient.get("address")
    if held and newer.get("address", held) != held:
        applied = order.changes.filter(kind=ProposalKind.ADDRESS, status=ChangeStatus.APPLIED)
        if applied.filter(address=held).exists():
            del newer["address"]
    return given | order.recipient | newer


def _shipments(held: list[Shipment], given: list[Shipment]) -> list[Shipment]:
    def name(parcel: Shipment) -> str:
        return parcel["tracking_number"].casefold()

    parcels = {name(parcel): parcel for parcel in given}
    kept = [
        parcel | {"carrier": parcel["carrier"] or parcels.get(name(parcel), parcel)["carrier"]}
        for parcel in held
    ]
    known = set(map(name, held))
    return [*kept, *(parcel for key, parcel in parcels.items() if key not in known)]


def _lines(held: list[Line], given: list[Line]) -> list[Line]:
    """Platforms do not know which goods cannot be returned, so they cannot lift that."""
    by_sku = {line["sku"]: line for line in held}
    return [
        line
        | {
            "returnable": line["returnable"] and old["returnable"],
            "exclusion_agreed": line["exclusion_agreed"] or old["exclusion_agreed"],
        }
        for line in given
        for old in [by_sku.get(line["sku"], line)]
    ]


def _same_goods(order: Order, given: dict[str, Any]) -> bool:
    """Whether the given lines add nothing to the stored ones."""
    lines = _lines(order.lines, given.get("lines", []))
    return len(lines) == len(order.lines) and all(
        line.items() <= held.items() for line, held in zip(lines, order.lines, strict=True)
    )
