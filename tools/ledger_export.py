"""The ledger as a CSV file for finance: one row a refund, with no personal details."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal

from django.db.models import QuerySet

from tools import money
from tools.masking import mask_text
from tools.models import Refund, Shop
from tools.safe_csv import csv_lines


def ledger_csv(refunds: QuerySet[Refund]) -> Iterator[str]:
    shop = Shop.live()
    rows = (
        refunds.select_related("order")
        .defer("order__lines", "order__shipments", "order__recipient")
        .order_by("created_at")
        .iterator(chunk_size=500)
    )
    return csv_lines(COLUMNS, (_row(refund, shop) for refund in rows))


COLUMNS = [
    *("refund_id", "order_id", "status", "currency", "amount", "requested_amount"),
    *("goods", "shipping", "already_refunded", "postage", "not_asked"),
    *("reason_code", "reason", "granted", "review_reasons", "policy_version"),
    *("requested_at", "status_since", "payment_reference", "payout_reference"),
]


def _row(refund: Refund, shop: Shop) -> list[object]:
    def amount(minor: int) -> Decimal:
        return money.to_decimal(minor, refund.currency)

    def local(moment: datetime) -> str:
        return moment.astimezone(shop.zone).isoformat(timespec="seconds")

    decision = refund.decision
    return [
        str(refund.pk),
        refund.order.number,
        refund.status,
        refund.currency,
        amount(refund.amount),
        amount(refund.requested_amount),
        amount(sum(item["value"] for item in decision["items"])),
        *(amount(decision[part]) for part in ("shipping", "already_refunded", "postage")),
        amount(decision["not_asked"]),
        refund.reason_code,
        mask_text(refund.reason, keep=[refund.order.number]),
        "automatically" if refund.automatic else "by review",
        " ".join(decision["review"]),
        refund.policy_version_id,
        local(refund.created_at),
        local(refund.status_since),
        refund.order.payment_reference,
        refund.payout_reference,
    ]
