"""Orders and their parcels."""

from datetime import datetime, timedelta

from conversations.engines.builtin.choosing import show_orders
from conversations.engines.builtin.draft import Draft
from conversations.focus import Request
from conversations.intents import Topic
from conversations.replies import phrases
from conversations.replies.progress import refund_text
from conversations.replies.rendering import lines, sentences
from conversations.understanding.prefetch import list_call
from conversations.understanding.terms import read_terms
from tools.facts import Facts
from tools.models import OrderStatus
from tools.models.refunds import RELEASED
from tools.results import ToolCall

STALLED_AFTER = timedelta(days=3)
# What to ask the policies when the matter is plain, whatever the buyer's words for it.
POLICY_QUESTIONS = {
    "dispatch": {"en": "When are orders dispatched?", "zh": "付款后多久发货"},
    "stalled": {"en": "Parcel is late, tracking not updated", "zh": "物流长时间没有更新"},
    "missing": {"en": "Marked as delivered but not received", "zh": "显示已签收但没收到"},
    "payout": {"en": "How are refunds paid?", "zh": "退款多久到账"},
}


def list_orders(draft: Draft, request: Request) -> None:
    recent = draft.facts(list_call())
    if not recent["orders"]:
        draft.say("no_orders")
        return
    draft.subject = request.but(topic=Topic.ORDER_STATUS)
    listing = draft.word("your_orders", orders=show_orders(draft, draft.subject, recent["orders"]))
    draft.add(lines([listing, draft.word("older_orders") if recent["more"] else ""]))


def describe_order(draft: Draft, request: Request, order: Facts) -> None:
    details = draft.word(
        "order_details",
        items=phrases.goods(order["lines"], draft.language),
        amount=phrases.amount(order["total"], order["currency"], draft.language),
        day=phrases.day(order["placed_at"], draft.shop, draft.language),
    )
    draft.add(lines([_status(draft, order), details]))
    if order["status"] == OrderStatus.SHIPPED:
        _show_parcels(draft, order, events=1)
    for refund in order.get("refunds", []):
        if refund["status"] not in RELEASED:
            draft.add(refund_text(refund, draft.language))
    _answer_the_wait(draft, request, order)


def track(draft: Draft, request: Request, order: Facts) -> None:
    draft.add(_status(draft, order))
    if order["status"] == OrderStatus.SHIPPED:
        _show_parcels(draft, order, events=3 if len(order["shipments"]) == 1 else 1)
    elif order["status"] == OrderStatus.DELIVERED and order["shipments"]:
        _show_parcels(draft, order, events=1)

    if request.topic == Topic.NOT_RECEIVED and order["status"] == OrderStatus.DELIVERED:
        draft.say("parcel_missing")
        cite_on(draft, "missing")
        draft.button(request.but(topic=Topic.REFUND))
        draft.wants_person = True
    else:
        _answer_the_wait(draft, request, order)


def _status(draft: Draft, order: Facts) -> str:
    if order["status"] == OrderStatus.DELIVERED and order["delivered_at"]:
        day = phrases.day(order["delivered_at"], draft.shop, draft.language)
        return draft.word("order_delivered_on", order=order["order_id"], day=day)
    status = draft.word(f"order_{order['status']}", order=order["order_id"])
    untracked = order["status"] == OrderStatus.SHIPPED and not order["shipments"]
    return sentences(draft.language, status, draft.word("no_tracking") if untracked else "")


def _show_parcels(draft: Draft, order: Facts, *, events: int) -> None:
    for parcel in order["shipments"]:
        scans = lines(
            draft.word(
                "parcel_event",
                time=phrases.moment(event["at"], draft.shop, draft.language),
                event=event["text"],
            )
            for event in parcel["events"][:events]
        )
        draft.say(
            "parcel",
            carrier=parcel["carrier"],
            tracking_number=parcel["tracking_number"],
            events=scans or draft.word("parcel_not_scanned"),
        )


def _answer_the_wait(draft: Draft, request: Request, order: Facts) -> None:
    """For a buyer who asks when, or says that it is taking too long."""
    terms = read_terms(request.words)
    impatient = terms.has("late") or request.topic == Topic.NOT_RECEIVED
    if not (impatient or terms.has("when")):
        return
    scans = [event["at"] for parcel in order["shipments"] for event in parcel["events"]]
    latest = max(scans, key=datetime.fromisoformat, default=None)
    if order["status"] == OrderStatus.PAID:
        cite_on(draft, "dispatch")
        draft.wants_person |= impatient
    elif order["status"] != OrderStatus.SHIPPED:
        return
    elif latest and draft.shop.now() - datetime.fromisoformat(latest) > STALLED_AFTER:
        draft.say("parcel_stalled", day=phrases.day(latest, draft.shop, draft.language))
        cite_on(draft, "stalled")
        draft.wants_person = True
    elif terms.has("when"):
        draft.say("no_estimate")


def cite_on(draft: Draft, matter: str) -> bool:
    question = POLICY_QUESTIONS[matter][draft.language]
    return draft.cite(ToolCall.of("query_policy", question=question))
