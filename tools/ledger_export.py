"""The ledger as a CSV file for finance: one row a refund, with no personal details."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet

from tools import money
from tools.masking import mask_text
from tools.models import Refund, Shop
from tools.safe_csv import csv_lines

ROWS_AT_ONCE = 1000
READ = [
    *("pk", "status", "currency", "amount", "requested_amount", "decision", "reason_code"),
    *("reason", "automatic", "policy_version_id", "created_at", "status_since"),
    *("payout_reference", "order__number", "order__payment_reference"),
]


def ledger_csv(*, first_day: date | None = None, last_day: date | None = None) -> Iterator[str]:
    shop, refunds = Shop.live(), Refund.objects.all()
    if last_day:
        refunds = refunds.filter(created_at__lt=shop.start_of(last_day + timedelta(days=1)))
    rows = _oldest_first(refunds, since=shop.start_of(first_day) if first_day else None)
    return csv_lines(COLUMNS, (_row(refund, shop) for refund in rows))


def _oldest_first(refunds: QuerySet[Refund], *, since: datetime | None) -> Iterator[Any]:
    """A query for each batch. A cursor would keep SQLite's log growing until the download ends."""
    rows = refunds.order_by("created_at", "pk").values_list(*READ, named=True)
    rest = rows.filter(created_at__gte=since) if since else rows
    while batch := list(rest[:ROWS_AT_ONCE]):
        yield from batch
        last = batch[-1]
        rest = rows.filter(created_at__gte=last.created_at).exclude(
            created_at=last.created_at, pk__lte=last.pk
        )


COLUMNS = [
    *("refund_id", "order_id", "status", "currency", "amount", "requested_amount"),
    *("goods", "shipping", "already_refunded", "postage", "not_asked"),
    *("reason_code", "reason", "granted", "review_reasons", "policy_version"),
    *("requested_at", "status_since", "payment_reference", "payout_reference"),
]


def _row(refund: Any, shop: Shop) -> list[object]:
    def amount(minor: int) -> Decimal:
        return money.to_decimal(minor, refund.currency)

    def local(moment: datetime) -> str:
        return moment.astimezone(shop.zone).isoformat(timespec="seconds")

    decision = refund.decision
    return [
        str(refund.pk),
        refund.order__number,
        refund.status,
        refund.currency,
        amount(refund.amount),
        amount(refund.requested_amount),
        amount(sum(item["value"] for item in decision["items"])),
        *(amount(decision[part]) for part in ("shipping", "already_refunded", "postage")),
        amount(decision["not_asked"]),
        refund.reason_code,
        mask_text(refund.reason, keep=[refund.order__number]),
        "automatically" if refund.automatic else "by review",
        " ".join(decision["review"]),
        refund.policy_version_id,
        local(refund.created_at),
        local(refund.status_since),
        refund.order__payment_reference,
        refund.payout_reference,
    ]
