"""Which records of refunds, changes and tickets make a claim of action true."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from conversations.grounding.claims.reading import Claim
from conversations.grounding.context import Context
from conversations.grounding.figures.reading import Key, code_key
from conversations.grounding.wording import cue, stems

_GRANTED = {"awaiting_return", "approved", "paying", "paid"}
_UNDECIDED = {"in_review", "awaiting_cancellation", "unknown"}
_LIVE = _GRANTED | _UNDECIDED
_REFUND_STATUSES = {
    "refund_paid": {"paid"},
    "refund_arrived": {"paid"},
    "refund_coming": _GRANTED - {"awaiting_return"},
    "refund_approved": _GRANTED | {"failed", "unknown"},
    "refund_submitted": _LIVE | {"failed", "rejected", "withdrawn"},
    "refund_pending": _LIVE - {"paid"},
    "refund_in_review": _UNDECIDED,
    "refund_rejected": {"rejected"},
    "refund_failed": {"failed"},
    "refund_withdrawn": {"withdrawn"},
}
_ANY_CHANGE = {"requested", "applied", "rejected"}
_CHANGES = {
    "cancelled": ({"cancel"}, {"applied"}),
    "cancel_requested": ({"cancel"}, _ANY_CHANGE),
    "cancel_pending": ({"cancel"}, {"requested"}),
    "address_pending": ({"address"}, {"requested"}),
    "address_changed": ({"address"}, {"applied"}),
    "address_requested": ({"address"}, _ANY_CHANGE),
    "change_rejected": ({"cancel", "address"}, {"rejected"}),
}
_WITH_STAFF = {"in_review", "requested", "failed", "unknown"}
_A_REQUEST = cue("refund, request, review, cancellation, change, it, 退款, 申请, 审核, 取消, 修改")
_PROCESSING = cue("processed, processing, 处理, 办理")
_TO_PROVIDER = cue("to the payment provider, to our payment provider, 给支付渠道, 至支付渠道")
_WHOLE_ORDER = re.compile(r"order.* (?:fully|in full)|(?:whole|entire) order|订单.*全额|整单")
_AMOUNT_FOLLOWS = re.compile(r", ?(?:退款)?(?:金额|共计?|合计|for|totall?ing|amount)")
_A_PART = cue(
    "other, second, rest, remaining, part, fee, shipping, one of, only, 只, 另, 其余, 剩, 部分",
    "运费",
)


def action_happened(context: Context, claim: Claim, order: Key | None) -> bool:
    """Whether a claim is true of an order, or of any order if none is given."""
    facts = context.facts
    if claim.name == "cancelled" and any(s.status == "cancelled" for s in facts.about(order)):
        return True
    if claim.name.endswith("_rejected") and facts.refused:
        return True
    if claim.name in _REFUND_STATUSES:
        return _refund_fits(context, claim, order)
    if claim.name in _CHANGES:
        kinds, statuses = _CHANGES[claim.name]
        statuses = statuses if claim.mood == "done" else statuses | {"requested"}
        changes = _of_order(facts.records.changes, order)
        return any(row["kind"] in kinds and row["status"] in statuses for row in changes)
    requests = [*_of_order(facts.records.refunds, order), *_of_order(facts.records.changes, order)]
    if claim.name == "anything_granted":
        return any(row["status"] in _GRANTED | {"applied"} for row in requests)
    if facts.handed_off or facts.records.ticket_open:
        return True
    if claim.name == "passed_on":
        # A refund or a change that waits for staff has been passed to them too.
        waiting = any(row["status"] in _WITH_STAFF for row in requests)
        return waiting and (claim.mood != "done" or context.sentence.has(_A_REQUEST))
    return claim.name == "anything" and bool(requests)


def denial_is_false(context: Context, claim: Claim, order: Key | None) -> bool:
    """Whether the records plainly show what the reply denies."""
    if claim.name == "cancelled":
        return order is not None and any(
            s.status == "cancelled" for s in context.facts.about(order)
        )
    if claim.name not in ("refund_paid", "refund_approved"):
        return False
    if context.sentence.has(_A_PART) or context.figures_in_clause(claim.position, "amount"):
        return False
    said = stems(context.sentence.clause(claim.position))
    if any(len(set(s.lines)) > 1 and s.goods & said for s in context.facts.about(order)):
        return False
    statuses = {row["status"] for row in _of_order(context.facts.records.refunds, order)}
    return bool(statuses) and statuses <= _REFUND_STATUSES[claim.name]


def _refund_fits(context: Context, claim: Claim, order: Key | None) -> bool:
    statuses = _REFUND_STATUSES[claim.name]
    if claim.mood != "done":
        in_hand = _PROCESSING.search(context.sentence.clause(claim.position))
        promises_money = statuses == {"paid"} and not in_hand
        statuses = _GRANTED if promises_money or claim.name == "refund_approved" else _LIVE
    elif claim.name == "refund_paid" and context.sentence.has(_TO_PROVIDER):
        statuses = {"paid", "paying", "unknown"}
    refunds = _of_order(context.facts.records.refunds, order)
    amounts = [Decimal(row["amount"]) for row in refunds if row["status"] in statuses]
    if "paid" in statuses:
        subjects = context.facts.about(order)
        amounts += {a for s in subjects for a in s.amounts.get("refunded_by_shop", [])}
    if claim.mood == "expected":
        amounts += context.facts.quotes
    stated = _stated_amounts(context, claim.position)
    totals = [t for s in context.facts.about(order) for t in s.amounts.get("total", [])]
    if order and not stated and _WHOLE_ORDER.search(context.sentence.clause(claim.position)):
        fees = [f for s in context.facts.about(order) for f in s.amounts.get("shipping_fee", [])]
        return bool(amounts) and sum(amounts) >= sum(totals[:1]) - sum(fees[:1])
    if stated == [0]:
        return not amounts
    return bool(amounts) and (
        not stated or not {*amounts, sum(amounts)}.isdisjoint([*stated, sum(stated)])
    )


def _stated_amounts(context: Context, position: int) -> list[Decimal]:
    figures = context.figures_in_clause(position, "amount")
    end = context.sentence.clause_span(position)[1]
    if not figures and (follows := _AMOUNT_FOLLOWS.match(context.sentence.text, end)):
        figures = context.figures_in_clause(follows.end() - 1, "amount")
    return [figure.readings[0][1] for figure in figures]


def _of_order(rows: Sequence[Mapping[str, Any]], order: Key | None) -> list[Mapping[str, Any]]:
    return [row for row in rows if order is None or code_key(str(row["order_id"])) == order]
