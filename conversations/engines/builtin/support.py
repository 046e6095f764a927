"""Everything that needs no order: policies, stock, a person, small talk and doubt."""

from conversations.engines.builtin.draft import Draft
from conversations.focus import Request
from conversations.intents import Intent, Topic
from conversations.replies.rendering import lines
from conversations.understanding.prefetch import may_be_policy, policy_call
from conversations.understanding.products import product_name
from conversations.understanding.reading import ABOUT_AN_ORDER
from conversations.understanding.terms import read_terms
from tools.models import Urgency

FEW_LEFT = 5
MAX_QUERY = 200
MAX_SUMMARY = 2000
HARMLESS_GUESSES = (Intent.ORDER_STATUS, Intent.TRACK_SHIPPING)
STARTERS = (Topic.TRACK_SHIPPING, Topic.REFUND, Topic.LIST_ORDERS)


def answer_policy(draft: Draft, request: Request) -> None:
    draft.facts(policy_call(request))
    if not draft.cite(policy_call(request), most=2):
        draft.say("no_passage")
        draft.failed = draft.wants_person = True


def turn_down(draft: Draft, request: Request) -> None:
    """The classifier knows no shop's policies, so a passage that fits overrules it."""
    if not draft.cite(policy_call(request)):
        draft.say("off_topic")
        draft.failed = True


def clear_up(draft: Draft, request: Request) -> bool:
    """Answer a message that the classifier is unsure of. False if its best guess will do."""
    doubts = draft.reading.doubts
    if doubts[0] == Intent.POLICY or (doubts[0] in HARMLESS_GUESSES and request.order_ids):
        return False
    if doubts[0] in HARMLESS_GUESSES and doubts[1:2] and doubts[1] in HARMLESS_GUESSES:
        return False
    answered = may_be_policy(request, draft.reading) and draft.cite(policy_call(request))
    meanings = [
        Topic(intent.value)
        for intent in doubts
        if intent not in (Intent.SMALLTALK, Intent.OTHER, Intent.POLICY)
    ]
    named = request.order_ids or tuple(draft.situation.focus.order_ids[:1])
    for topic in meanings or ([] if answered else STARTERS):
        order_ids = named if topic.intent in ABOUT_AN_ORDER else ()
        draft.button(request.but(topic=topic, order_ids=order_ids))
    if not answered:
        draft.say("unsure")
        draft.unsure = draft.failed = True
    draft.subject = None
    return True


def check_stock(draft: Draft, request: Request) -> None:
    terms, current = read_terms(request.words), draft.situation.focus.order_id
    product = product_name(terms)
    if not product and current and terms.has("this"):
        ordered = draft.call("get_order", order_id=current)["lines"]
        product = ordered[0]["title"] if len(ordered) == 1 else ""
    if not product:
        draft.say("ask_product")
    elif items := draft.call("check_stock", query=product[:MAX_QUERY])["items"]:
        draft.add(lines(draft.word(_availability(item["quantity"]), **item) for item in items))
        return
    else:
        draft.say("no_such_product", product=product[:MAX_QUERY])
        draft.failed = True
    draft.ask_for("product", request)


def hand_off(draft: Draft, request: Request) -> None:
    if draft.done("ticket_id"):
        return
    summary = request.words or draft.situation.question
    upset = draft.reading.upset or read_terms(summary).affirms("anger")
    urgency = {"urgency": Urgency.HIGH} if upset else {}
    draft.call("handoff_to_human", summary=summary[:MAX_SUMMARY], **urgency)


def hear_complaint(draft: Draft, request: Request) -> None:
    draft.say("apology")
    draft.wants_person = True


def request_for_a_person(draft: Draft) -> Request:
    """A handoff whose ticket says what the buyer wanted, and not just "yes"."""
    said = (text for request in draft.reading.requests for text in request.said)
    words = tuple(dict.fromkeys([*said, draft.situation.question]))
    return Request(topic=Topic.HANDOFF, said=words)


def chat(draft: Draft, request: Request) -> None:
    draft.say(request.topic)
    if request.topic == Topic.GREETING and draft.situation.ctx.buyer_id:
        for topic in STARTERS:
            draft.button(Request(topic=topic, said=(draft.word(f"{topic}_button"),)))


def _availability(quantity: int) -> str:
    return "in_stock" if quantity > FEW_LEFT else "low_stock" if quantity else "out_of_stock"
