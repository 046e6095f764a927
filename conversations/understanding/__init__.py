"""What a message asks for, about which orders, and which facts that plainly needs."""

from collections.abc import Callable

from conversations.focus import Focus, Request
from conversations.intents import Guess, Intent, Topic, classify
from conversations.understanding.cues import is_borne_out, reports_a_double_charge
from conversations.understanding.follow_ups import follow_up, short_answer
from conversations.understanding.prefetch import prefetch_calls
from conversations.understanding.reading import Reading, lacks_order
from conversations.understanding.references import Orders
from conversations.understanding.requests import new_requests
from conversations.understanding.stance import as_meant
from conversations.understanding.terms import read_terms
from tools.registry import ToolContext

__all__ = ["Reading", "prefetch_calls", "understand"]


def understand(
    text: str, *, focus: Focus, ctx: ToolContext, last_time: Callable[[], list[str]] = list
) -> Reading:
    """Read a message in its conversation, and move `focus` on to what it asks for."""
    reading = _read(text, focus, Orders(read_terms(text), focus, ctx, last_time))
    request = reading.requests[0]
    if len(reading.order_ids) > 1:
        focus.listed = list(reading.order_ids)
    if request.topic == Topic.NEVER_MIND:
        focus.take_up(None)
    elif request.topic.intent == Intent.SMALLTALK or request.topic == Topic.OTHER:
        focus.take_up(focus.subject, asked=focus.asked)
    else:
        focus.take_up(request, asked="order" if reading.lacks_order else None)
    return reading


def _read(text: str, focus: Focus, orders: Orders) -> Reading:
    terms = read_terms(text)
    if answer := short_answer(text, terms, focus):
        return _reading([answer], follows_up=True)

    guess = as_meant(text, classify(text))
    if reports_a_double_charge(terms) and guess.topic != Topic.HANDOFF:
        guess = Guess(Intent.HANDOFF, Topic.COMPLAINT, sure=True)
    upset = terms.affirms("anger") or (guess.sure and guess.topic == Topic.COMPLAINT)
    if upset and guess.topic == Topic.COMPLAINT and _was_offered_a_person(focus):
        return _reading([Request(topic=Topic.HANDOFF, said=(text,))], upset=True)
    if not guess.also and (continued := follow_up(text, terms, guess, orders)):
        return _reading([continued], follows_up=True, upset=upset)

    requests = new_requests(text, guess, orders)
    unsure = not guess.sure and requests[0].topic == guess.topic and not is_borne_out(requests[0])
    doubts = (guess.intent, *guess.alternatives) if unsure else ()
    return _reading(requests, doubts=doubts, upset=upset)


def _was_offered_a_person(focus: Focus) -> bool:
    return focus.offer is not None and focus.offer.topic == Topic.HANDOFF


def _reading(
    requests: list[Request],
    *,
    doubts: tuple[Intent, ...] = (),
    follows_up: bool = False,
    upset: bool = False,
) -> Reading:
    return Reading(
        intent=requests[0].topic.intent,
        order_ids=tuple(dict.fromkeys(id for request in requests for id in request.order_ids)),
        lacks_order=lacks_order(requests[0]),
        requests=tuple(requests),
        doubts=doubts,
        follows_up=follows_up,
        upset=upset,
    )
