from collections.abc import Callable, Generator

from conversations.engines.base import Situation, Step
from conversations.engines.builtin import changes, lookups, refunds, support
from conversations.engines.builtin.choosing import ask_which_order, find_orders
from conversations.engines.builtin.draft import Draft, Needs, Refused
from conversations.engines.builtin.refusals import explain
from conversations.focus import Request
from conversations.intents import Topic
from conversations.intents.labels import NO_REQUEST
from conversations.models import Awaiting
from conversations.replies.rendering import paragraphs
from conversations.understanding.follow_ups import WRITES
from conversations.understanding.reading import lacks_order
from tools.facts import Facts
from tools.results import ErrorCode

FAILURES_BEFORE_A_PERSON = 2

ORDER_HANDLERS: dict[Topic, Callable[[Draft, Request, Facts], None]] = {
    Topic.ORDER_STATUS: lookups.describe_order,
    Topic.TRACK_SHIPPING: lookups.track,
    Topic.NOT_RECEIVED: lookups.track,
    Topic.REFUND: refunds.propose,
    Topic.REFUND_QUOTE: refunds.quote,
    Topic.REFUND_STATUS: refunds.report_progress,
    Topic.WITHDRAW_REFUND: refunds.withdraw,
    Topic.RETURN_TRACKING: refunds.record_tracking,
    Topic.CANCEL_ORDER: refunds.cancel_or_return,
    Topic.CHANGE_ADDRESS: changes.change_address,
}
OTHER_HANDLERS: dict[Topic, Callable[[Draft, Request], None]] = {
    Topic.LIST_ORDERS: lookups.list_orders,
    Topic.POLICY: support.answer_policy,
    Topic.STOCK: support.check_stock,
    Topic.HANDOFF: support.hand_off,
    Topic.COMPLAINT: support.hear_complaint,
    Topic.NEVER_MIND: support.drop_it,
    Topic.OTHER: support.turn_down,
}


class BuiltinEngine:
    name = "builtin"
    trusted = True

    def step(self, situation: Situation) -> Generator[str, None, Step]:
        draft = Draft(situation)
        try:
            _compose(draft)
        except Needs as needs:
            # If the call comes to a proposal, the turn ends with it and with what is said so far.
            if draft.subject and draft.subject.topic in WRITES:
                situation.focus.take_up(draft.subject)
            text = paragraphs([*_tracking_recorded(draft), *draft.paragraphs, *draft.preface])
            return Step(text, tool_calls=needs.calls)
        step = _conclude(draft)
        yield step.text
        return step


def _compose(draft: Draft) -> None:
    reading = draft.reading
    requests = reading.requests or [
        Request(topic=reading.topic, said=(draft.situation.question,), order_ids=reading.order_ids)
    ]
    if reading.upset:
        draft.say("apology")
        draft.wants_person = True
    if reading.doubts and support.clear_up(draft, requests[0]):
        return
    # A proposal ends the turn, so whatever else was asked is answered first.
    ordered = sorted(requests, key=lambda request: request.topic in WRITES)
    if len(ordered) > 1 and ordered[0].topic in WRITES:
        _put_off(draft, ordered.pop().order_ids)
    for request in ordered:
        try:
            _handle(draft, request)
        except Refused as refused:
            explain(draft, draft.subject or request, refused)


def _handle(draft: Draft, request: Request) -> None:
    if request.topic not in ORDER_HANDLERS:
        OTHER_HANDLERS.get(request.topic, support.chat)(draft, request)
        return
    draft.subject = request
    if request.topic in WRITES and _passed_to_staff(draft):
        return
    if lacks_order(request) and not (request := ask_which_order(draft, request)).order_ids:
        return
    orders = find_orders(draft, request)
    if request.topic in WRITES:
        _put_off(draft, tuple(order["order_id"] for order in orders[1:]))
        del orders[1:]
    for order in orders:
        draft.subject = request.but(order_ids=(order["order_id"],))
        ORDER_HANDLERS[request.topic](draft, draft.subject, order)


def _put_off(draft: Draft, order_ids: tuple[str, ...]) -> None:
    if order_ids:
        draft.say("one_at_a_time", order=", ".join(order_ids))


def _conclude(draft: Draft) -> Step:
    focus = draft.situation.focus
    # Writes are reported from the results, so those of a model that then failed are told too.
    told = [*_tracking_recorded(draft), *draft.paragraphs]
    focus.failures = focus.failures + 1 if draft.failed else 0
    if tickets := draft.done("ticket_id"):
        name = "already_handed_off" if tickets[0]["already_open"] else "handed_off"
        name = "passed_to_staff" if _passed_to_staff(draft) else name
        told.append(draft.word(name, ticket_id=tickets[0]["ticket_id"]))
    elif draft.wants_person or focus.failures >= FAILURES_BEFORE_A_PERSON:
        person = support.request_for_a_person(draft)
        draft.button(person)
        # A reply asks one question. Beside another, the button makes the offer.
        if not draft.offer:
            draft.offer = person
            told.append(draft.word("offer_person"))

    waiting = focus.asked if draft.reading.intent in NO_REQUEST else None
    focus.take_up(draft.subject, asked=draft.asked or waiting)
    focus.offer, focus.buttons = draft.offer, draft.buttons
    focus.listed = draft.listed or focus.listed
    awaiting = Awaiting.DETAILS if draft.asked or draft.unsure else None
    return Step(paragraphs(told), awaiting=awaiting, choices=tuple(draft.buttons))


def _passed_to_staff(draft: Draft) -> bool:
    errors = (seen.result.error for seen in draft.situation.observations)
    return ErrorCode.WRITE_NOT_ALLOWED in errors


def _tracking_recorded(draft: Draft) -> list[str]:
    return [
        draft.word(
            "tracking_recorded",
            order=done["order_id"],
            tracking_number=done["return_tracking_number"],
        )
        for done in draft.done("return_tracking_number")
    ]
