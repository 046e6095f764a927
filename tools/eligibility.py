"""Whether the shop's rules allow a refund, and for which goods."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from django.utils.translation import gettext as _

from policies.clauses import Topic, contradicting_passages, find_clause, longest_promise
from policies.models import PolicyVersion
from tools.decisions import RefundRequest
from tools.errors import NotEligible
from tools.facts import overruling
from tools.models import Order, OrderStatus, ReasonCode
from tools.pricing import Holding, Item

SELLER_FAULTS = (ReasonCode.QUALITY, ReasonCode.WRONG_ITEM, ReasonCode.NOT_RECEIVED)


@dataclass(frozen=True)
class Window:
    days: int
    delivered_on: date
    topic: Topic
    clause: dict[str, Any] | None
    # The passages that a search could find, and that say otherwise.
    overrules: list[str]

    @property
    def deadline(self) -> date:
        """The last day in time. The first is the day after delivery."""
        return self.delivered_on + timedelta(days=self.days)


def cite(version: PolicyVersion, topic: Topic, language: str) -> dict[str, Any] | None:
    hit = find_clause(version, topic, language)
    return hit.facts() if hit else None


def require_refundable(order: Order) -> None:
    if order.status == OrderStatus.UNPAID:
        raise NotEligible("unpaid", _("The order has not been paid."))
    if not order.total:
        raise nothing_to_pay()
    if order.balance <= 0:
        raise nothing_left()


def nothing_to_pay() -> NotEligible:
    return NotEligible("nothing_to_pay", _("Nothing would be paid back for these goods."))


def nothing_left() -> NotEligible:
    return NotEligible("nothing_left", _("All of it is refunded, or in a refund under way."))


def return_window(
    order: Order, request: RefundRequest, version: PolicyVersion, *, searched: PolicyVersion
) -> Window | None:
    """None if no window applies: without a delivery date, nothing is late."""
    if not order.delivered_at or order.status != OrderStatus.DELIVERED:
        return None
    if request.reason_code == ReasonCode.NOT_RECEIVED:
        return None
    rules, is_fault = version.rules, request.reason_code in SELLER_FAULTS
    topic: Topic = "quality_window" if is_fault else "return_window"
    return Window(
        days=rules.quality_days if is_fault else rules.return_days,
        delivered_on=order.shop.day_of(order.delivered_at),
        topic=topic,
        clause=cite(version, topic, request.language),
        overrules=contradicting_passages(searched, rules, topic),
    )


def promised_window(window: Window, version: PolicyVersion, language: str) -> Window:
    """The same window, as long as the version's text gives it."""
    promise = longest_promise(version, window.topic, language)
    if promise is None:
        return window
    if promise.other_payer and window.topic == "return_window":
        return replace(window, days=promise.most_days, clause=None)
    overrules = [passage for passage in window.overrules if passage != promise.hit.id]
    return replace(window, days=promise.most_days, clause=promise.hit.facts(), overrules=overrules)


def too_late(window: Window) -> NotEligible:
    return NotEligible(
        "too_late",
        _("The time for this return ended on %(day)s.") % {"day": window.deadline},
        window=window.topic,
        window_days=window.days,
        delivered_on=window.delivered_on.isoformat(),
        deadline=window.deadline.isoformat(),
        clause=window.clause,
        **overruling(window.overrules),
    )


def choose_items(left: Mapping[str, Holding], request: RefundRequest) -> list[Item]:
    """The units that the request names, or all that are left."""
    if not left:
        raise nothing_left()
    if not request.items:
        return [holding.item(holding.quantity) for holding in left.values()]

    wanted: Counter[str] = Counter()
    for item in request.items:
        wanted[item.sku] += item.quantity
    if any(sku not in left or count > left[sku].quantity for sku, count in wanted.items()):
        raise NotEligible(
            "items_unavailable",
            _("The order has no such items left to refund."),
            available=[
                {"sku": holding.sku, "title": holding.title, "quantity": holding.quantity}
                for holding in left.values()
            ],
        )
    return [left[sku].item(count) for sku, count in wanted.items()]
