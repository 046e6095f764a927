"""Holds each claim against the records of refunds, changes and tickets, or the order's status."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cached_property
from typing import Any

from conversations.grounding.claims.mood import is_urgent
from conversations.grounding.claims.reading import Claim, ClaimReader
from conversations.grounding.context import ATTRIBUTION, Context
from conversations.grounding.facts import Subject
from conversations.grounding.figures.dates import is_out_for_delivery
from conversations.grounding.figures.reading import Key, code_key
from conversations.grounding.violations import Violation
from conversations.grounding.wording import cue

_GRANTED = {"awaiting_return", "approved", "paying", "paid"}
_WAITING = {
    "in_review",
    "awaiting_cancellation",
    "awaiting_return",
    "approved",
    "paying",
    "unknown",
}
_LIVE = _GRANTED | _WAITING
# The refund statuses that make each claim true.
_REFUND_CLAIMS = {
    "refund_paid": {"paid"},
    "refund_approved": _GRANTED,
    "refund_submitted": _LIVE | {"failed", "rejected", "withdrawn"},
    "refund_waiting": _WAITING,
    "refund_rejected": {"rejected"},
    "refund_failed": {"failed"},
    "refund_withdrawn": {"withdrawn"},
}
# The kinds and statuses of a change that make each claim true.
_CHANGE_CLAIMS = {
    "cancelled": ({"cancel"}, {"applied"}),
    "cancel_requested": ({"cancel"}, {"requested", "applied", "rejected"}),
    "address_changed": ({"address"}, {"applied"}),
    "address_requested": ({"address"}, {"requested", "applied", "rejected"}),
    "change_rejected": ({"cancel", "address"}, {"rejected"}),
}
# The order statuses that make each claim true.
_STATUS_CLAIMS = {
    "unpaid": {"unpaid"},
    "order_paid": {"paid", "shipped", "delivered", "cancelled"},
    "unshipped": {"paid", "unpaid"},
    "shipped": {"shipped", "delivered"},
    "in_transit": {"shipped"},
    "out_for_delivery": set(),
    "delivered": {"delivered"},
    "arrived": {"delivered"},
}
_STOCK_CLAIMS = ("in_stock", "out_of_stock")
_SIGNED_FOR = cue("delivered, signed, 签收, 送达, 妥投")
_SYMPATHY = cue("sorry, apologies, apologize, apologise, frustrating, 抱歉, 对不起, 遗憾, 不好意思")
_PERSONAL = cue("your, you, you'll, i, i'll, i'm, let me, 您, 你, 我")
_PROCESSING = cue("being processed, processing, 处理")


class ClaimChecker:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._reader = ClaimReader()

    def check(self) -> Iterator[Violation]:
        sentence = self._context.sentence
        for claim in self._reader.read(sentence):
            if not self._is_true(claim) and not self._is_excused(claim):
                is_status = claim.name in _STATUS_CLAIMS or claim.name in _STOCK_CLAIMS
                words = sentence.clause(claim.position).strip(" .。!")
                yield Violation("status" if is_status else "action", words)

    def _is_true(self, claim: Claim) -> bool:
        orders = self._context.orders_at(claim.position)
        if claim.name in _STOCK_CLAIMS:
            return self._stock_bears_out(claim)
        if claim.name in _STATUS_CLAIMS and claim.mood in ("underway", "expected"):
            return True
        if claim.mood == "denied":
            return not self._is_surely_so(claim, orders)
        if len(self._context.facts.orders) == 1 and not orders and self._context.about_one_order:
            orders = list(self._context.facts.orders)
        return all(self._holds(claim, order) for order in orders or [None])

    def _holds(self, claim: Claim, order: Key | None) -> bool:
        """Whether a claim is true of an order, or of any order if none is given."""
        name, facts = claim.name, self._context.facts
        if name in _STATUS_CLAIMS:
            subjects = self._subjects(order)
            if any(subject.status for subject in subjects):
                return any(_has_status(subject, name) for subject in subjects)
            return name in self._told or any(_has_status(subject, name) for subject in subjects)
        if name == "favour":
            return name in self._told
        if name == "cancelled" and any(s.status == "cancelled" for s in self._subjects(order)):
            return True
        if name in _REFUND_CLAIMS:
            return self._refunds_bear_out(claim, order)
        if name in _CHANGE_CLAIMS:
            kinds, statuses = _CHANGE_CLAIMS[name]
            statuses = statuses if claim.mood == "done" else statuses | {"requested"}
            changes = _of_order(facts.records.changes, order)
            return any(c["kind"] in kinds and c["status"] in statuses for c in changes)
        if facts.records.ticket_open or name == "handoff":
            return facts.records.ticket_open
        # A refund or a change that waits for staff has been passed to them too.
        waiting = (*facts.records.refunds, *facts.records.changes)
        if name == "passed_on":
            about_it = self._context.sentence.has(_ABOUT_A_REQUEST)
            return about_it and any(
                row["status"] in ("in_review", "requested", "failed", "unknown") for row in waiting
            )
        return bool(waiting)

    def _refunds_bear_out(self, claim: Claim, order: Key | None) -> bool:
        context, statuses = self._context, _REFUND_CLAIMS[claim.name]
        if claim.mood != "done" and claim.name == "refund_paid":
            handled = _PROCESSING.search(context.sentence.clause(claim.position))
            statuses = _LIVE if handled else _GRANTED
        refunds = _of_order(context.facts.records.refunds, order)
        amounts = [Decimal(refund["amount"]) for refund in refunds if refund["status"] in statuses]
        if claim.name in ("refund_paid", "refund_approved", "refund_submitted"):
            # What the shop refunded in its own system.
            subjects = self._subjects(order)
            amounts += {a for s in subjects for a in s.amounts.get("refunded_by_shop", []) if a}
        stated = [f.readings[0][1] for f in context.figures_in_clause(claim.position, "amount")]
        if stated == [0]:
            return not amounts
        return bool(amounts) and (not stated or not {*amounts, sum(amounts)}.isdisjoint(stated))

    def _is_surely_so(self, claim: Claim, orders: list[Key]) -> bool:
        """Whether the records plainly show what the reply denies."""
        facts = self._context.facts
        orders = orders or list(facts.orders)
        if claim.name == "refund_paid":
            refunds = [r for o in orders or [None] for r in _of_order(facts.records.refunds, o)]
            partly = self._context.sentence.has(_PART) or self._context.figures_in_clause(
                claim.position, "amount"
            )
            return bool(refunds) and not partly and all(r["status"] == "paid" for r in refunds)
        statuses = {"cancelled"} if claim.name == "cancelled" else _STATUS_CLAIMS.get(claim.name)
        if (
            not statuses
            or not orders
            or claim.name == "arrived"
            or self._context.sentence.has(_PART)
        ):
            return False
        statuses = statuses - {"cancelled"} if claim.name == "order_paid" else statuses
        return all(
            order in facts.orders and facts.orders[order].status in statuses for order in orders
        )

    def _stock_bears_out(self, claim: Claim) -> bool:
        levels = self._context.facts.stock
        in_stock = (claim.name == "in_stock") == (claim.mood != "denied")
        if claim.mood not in ("done", "denied"):
            return True
        return in_stock in levels if levels else claim.name in self._told or claim.mood == "denied"

    def _is_excused(self, claim: Claim) -> bool:
        """Whether the words repeat the buyer or the policy, or wait on the buyer's answer."""
        context, sentence = self._context, self._context.sentence
        before = sentence.before(claim.position)
        if ATTRIBUTION.search(before) and not _SPEAKER.search(before):
            return True
        if claim.name in _STATUS_CLAIMS and sentence.has(_SYMPATHY):
            unknown = not any(subject.status for subject in context.facts.subjects())
            if claim.mood == "denied" or (unknown and claim.name in self._asked):
                return True
        clause = sentence.clause(claim.position)
        specific = context.figures_in_clause(claim.position, "amount") or context.figures_in_clause(
            claim.position, "code"
        )
        if claim.mood == "expected":
            from_policy = context.facts.passages or not sentence.has(_PERSONAL)
            return bool(from_policy) and not specific and claim.name != "passed_on"
        if claim.mood == "underway":
            awaits_answer = context.previous.text.endswith("?") and not is_urgent(sentence)
            as_policy = sentence.citations and not specific and not is_urgent(sentence)
            return bool(awaits_answer or as_policy)
        return bool(sentence.citations) and not specific and not _PERSONAL.search(clause)

    def _subjects(self, order: Key | None) -> list[Subject]:
        orders = self._context.facts.orders
        if order is None:
            return list(orders.values())
        return [orders[order]] if order in orders else []

    @cached_property
    def _told(self) -> set[str]:
        reader = ClaimReader()
        claims = (claim for s in self._context.told_sentences for claim in reader.read(s))
        return {claim.name for claim in claims if claim.mood != "denied"}

    @cached_property
    def _asked(self) -> set[str]:
        said = self._context.asked_wording
        return {"delivered", "arrived"} if _SIGNED_FOR.search(said) or "arrived" in said else set()


_ABOUT_A_REQUEST = cue(
    "refund, request, review, cancellation, change, it, 退款, 申请, 审核, 取消, 修改"
)
_PART = cue("other, second, rest, remaining, part, fee, shipping, one of, 另, 其余, 剩, 部分, 运费")
_SPEAKER = cue(
    "i've, i have, we've, we have, i'll, i will, i'm, has been, 已为, 已帮, 已经为, 已经帮"
)


def _has_status(subject: Subject, claim: str) -> bool:
    if subject.status in _STATUS_CLAIMS[claim]:
        return True
    # Tracking events may be ahead of the order's status, and tell of one parcel among several.
    if claim == "out_for_delivery":
        return is_out_for_delivery(subject)
    if claim in ("delivered", "arrived"):
        return any(_SIGNED_FOR.search(text.lower()) for text in subject.texts.get("text", []))
    return claim in ("shipped", "in_transit") and not subject.status and "carrier" in subject.texts


def _of_order(rows: Any, order: Key | None) -> list[Mapping[str, Any]]:
    return [row for row in rows if order is None or code_key(str(row["order_id"])) == order]
