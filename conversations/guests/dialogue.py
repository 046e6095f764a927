"""What a guest is told about codes. No engine takes part, so no model can let anybody in."""

import re

from conversations import replies
from conversations.answers import Answer
from conversations.engines.base import Situation
from conversations.focus import Request
from conversations.guests import codes
from conversations.intents import Topic
from conversations.models import Action, Awaiting, GuestCode
from conversations.understanding import Reading
from policies.text import normalise
from tools.models import Proposal
from tools.models.orders import order_key

WANTS_ANOTHER = re.compile(
    r"\bre-?send|\bsend (?:\w+ ){0,3}again|\b(?:new|another) code"
    r"|(?:\bno|\bnot|n't|\bnever) (?:\w+ ){0,3}(?:code|e-?mail)\b"
    r"|\b(?:code|e-?mail) (?:\w+ )?(?:not|never|\w+n't|expired)\b"
    r"|重发|重新发送|(?:没|未|不到|再发|重新).{0,4}(?:验证码|邮件)|(?:验证码|邮件).{0,3}(?:没|未|不到|过期)"
)


def is_shut_out(situation: Situation, proposal: Proposal) -> bool:
    """Whether a guest is confirming something for an order that they may no longer act on."""
    ctx, own = situation.ctx, situation.ctx.guest_order
    if ctx.buyer_id or situation.turn.action != Action.CONFIRM:
        return False
    return own is None or own.pk != proposal.order_id


def ask_to_verify_again(situation: Situation) -> Answer:
    _trace(situation, "lapsed")
    return Answer(replies.say("access_lapsed", situation.language), awaiting=Awaiting.DETAILS)


def offer_code(situation: Situation) -> Answer | None:
    """For a guest's message that names an order which is not open to them."""
    ctx, reading = situation.ctx, situation.reading
    if not codes.are_offered(ctx.shop, ctx.buyer_id) or not reading.order_ids:
        return None
    if any(request.topic == Topic.HANDOFF for request in reading.requests):
        return None
    if ctx.guest_order and ctx.guest_order.key in map(order_key, reading.order_ids):
        return None
    latest = codes.latest_code(situation.turn.session)
    named = reading.order_ids[0]
    if latest and latest.order_key == order_key(named) and codes.can_be_tried(latest):
        return _await_code(situation, "code_awaited", order=named)
    return _send(situation, named)


def code_wanted_again(situation: Situation) -> GuestCode | None:
    """The code that this message says has not come, or asks to have replaced."""
    ctx, text = situation.ctx, situation.question
    if not codes.are_offered(ctx.shop, ctx.buyer_id):
        return None
    pressed = text == replies.say("new_code_button", situation.language)
    if not pressed and not WANTS_ANOTHER.search(normalise(text)):
        return None
    latest = codes.latest_code(situation.turn.session)
    return latest if latest and (pressed or codes.is_awaited(latest)) else None


def send_again(situation: Situation, code: GuestCode) -> Answer:
    subject = situation.focus.subject
    as_written = {order_key(number): number for number in subject.order_ids} if subject else {}
    return _send(situation, as_written.get(code.order_key, code.order_key.upper()))


def refuse_code(situation: Situation) -> Answer | None:
    """For a message that held a code. None if it was the right one."""
    latest, own = codes.latest_code(situation.turn.session), situation.ctx.guest_order
    if latest is None:
        _trace(situation, "elsewhere")
        return Answer(replies.say("code_elsewhere", situation.language), awaiting=Awaiting.DETAILS)
    if latest.verified_at and own:
        return None
    if codes.can_be_tried(latest):
        _trace(situation, "wrong")
        return _await_code(situation, "code_wrong")
    _trace(situation, "spent")
    return _await_code(situation, "code_spent")


def take_up_request(situation: Situation) -> str:
    """Put the turn back to what the guest first asked. Returns the words that go before it."""
    _trace(situation, "verified")
    request, order = situation.focus.subject, situation.ctx.guest_order
    assert order is not None
    if not request or order.key not in map(order_key, request.order_ids):
        request = Request(topic=Topic.ORDER_STATUS, said=(order.number,))
    request = request.but(order_ids=(order.number,))
    situation.question = request.words or order.number
    situation.reading = Reading(
        request.topic.intent, request.order_ids, requests=(request,), follows_up=True
    )
    situation.focus.take_up(request)
    facts = {"order": order.number, "minutes": codes.ACCESS_MINUTES}
    return replies.say("code_accepted", situation.language, **facts)


def _send(situation: Situation, order_id: str) -> Answer:
    if codes.request_code(situation.turn, order_id):
        _trace(situation, "requested")
        return _await_code(situation, "code_sent", order=order_id, minutes=codes.CODE_MINUTES)
    _trace(situation, "limited")
    focus, button = situation.focus, replies.say("handoff_button", situation.language)
    said = focus.subject.said if focus.subject else ()
    focus.offer = focus.buttons[button] = Request(topic=Topic.HANDOFF, said=said)
    return Answer(replies.say("too_many_codes", situation.language), choices=(button,))


def _await_code(situation: Situation, reply: str, **facts: object) -> Answer:
    return Answer(
        replies.say(reply, situation.language, **facts),
        awaiting=Awaiting.DETAILS,
        choices=(replies.say("new_code_button", situation.language),),
    )


def _trace(situation: Situation, result: str) -> None:
    situation.tracer.add("guard", guard="guest_code", result=result)
