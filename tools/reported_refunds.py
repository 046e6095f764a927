"""Telling our own payouts from the shop's, among the refunds that a file or a platform reports.

A reported refund is certainly ours if it carries our id or our payout's reference. Otherwise it
is presumed ours if its amount and its time allow that. A presumption counts the money once, but
it may be wrong, so staff see whatever else is to be paid on that order.
"""

from collections.abc import Sequence
from datetime import datetime

from tools.models import Order, PayoutStatus, Refund
from tools.models.orders import ReportedRefund
from tools.models.refunds import SENT

COUNTED_COLUMNS = ("refunded_outside", "refunded_presumed")


def total(reported: Sequence[ReportedRefund]) -> int:
    return sum(each["amount"] for each in reported)


def recount(order: Order) -> None:
    """Set a locked order's `COUNTED_COLUMNS`. The caller saves them."""
    ours = _sent(order) if order.reported_refunds and order.reserved else []
    unexplained, presumed = _explain(order.reported_refunds, ours)
    # Both figures describe the shop's own refunds, so the one does not add to the other.
    order.refunded_outside = max(order.refunded_stated, unexplained)
    order.refunded_presumed = presumed


def is_reported(refund: Refund) -> bool:
    """Whether the shop reports a refund that could be this one, which we have not sent."""
    reported = refund.order.reported_refunds
    if not reported:
        return False
    others = _sent(refund.order)
    before, after = _explain(reported, others)[0], _explain(reported, [*others, refund])[0]
    return before - after >= refund.amount


def _sent(order: Order) -> list[Refund]:
    return list(order.refunds.filter(status__in=SENT, currency=order.currency))


def _explain(reported: Sequence[ReportedRefund], ours: Sequence[Refund]) -> tuple[int, int]:
    """How much of the reported money is not ours, and how much is only presumed to be."""
    left = [each["amount"] for each in reported]
    unnamed = []
    for refund in ours:
        marks = {str(refund).lower(), refund.payout_reference}
        named = [i for i, each in enumerate(reported) if marks.intersection(each["marks"])]
        owed = refund.amount
        for index in named:
            taken = min(left[index], owed)
            left[index] -= taken
            owed -= taken
        if not named:
            unnamed.append(refund)

    presumed = 0
    for refund in sorted(unnamed, key=lambda refund: -refund.amount):
        since = _payable_since(refund)
        fitting = [
            index
            for index, each in enumerate(reported)
            if datetime.fromisoformat(each["by"]) >= since
            # A rise in a running total may hold several refunds, but a listed refund is one.
            and (left[index] == refund.amount if each["marks"] else left[index] >= refund.amount)
        ]
        if fitting:
            left[min(fitting, key=left.__getitem__)] -= refund.amount
            presumed += refund.amount
    return sum(left), presumed


def _payable_since(refund: Refund) -> datetime:
    """A person may pay a refund as soon as it is asked for, and a gateway once it is sent."""
    payout = refund.payouts.exclude(status=PayoutStatus.FAILED).first()
    return payout.created_at if payout else refund.created_at
