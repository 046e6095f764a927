"""Everything that needs no order: policies, stock, a person, small talk and doubt."""

from conversations.engines.builtin.draft import OFF_TOPIC_FROM, UNASKED_FROM, Draft
from conversations.engines.builtin.lookups import cite_on
from conversations.focus import Request
from conversations.intents import Intent, Topic
from conversations.intents.labels import LOOKUPS, NO_REQUEST
from conversations.models import Role
from conversations.replies.rendering import lines
from conversations.understanding.cues import asks_how_refunds_are_paid, is_question
from conversations.understanding.follow_ups import COURTESIES
from conversations.understanding.prefetch import may_be_policy, policy_call
from conversations.understanding.products import product_name
from conversations.understanding.reading import ABOUT_AN_ORDER
from conversations.understanding.terms import read_terms
from tools.models import ChangeStatus, Urgency
from tools.refunds import BEFORE_PAYING
from tools.results import ToolCall
from tools.tickets import unfinished_ticket

FEW_LEFT = 5
MAX_QUERY = 200
MAX_SUMMARY = 2000
MESSAGES_IN_SUMMARY = 2
OWN_WORDS_PER_SHOP_WORD = 6
STARTERS = (Topic.TRACK_SHIPPING, Topic.REFUND, Topic.LIST_ORDERS)


def answer_policy(draft: Draft, request: Request) -> None:
    draft.facts(policy_call(request))
    if draft.cite(policy_call(request)):
        return
    terms = read_terms(request.words)
    if asks_how_refunds_are_paid(terms) and cite_on(draft, "payout"):
        return
    if draft.shop.return_address and terms.has("return_address"):
        draft.say("return_address_follows")
        draft.button(Request(topic=Topic.REFUND, said=(draft.word("refund_button"),)))
    else:
        draft.say("no_passage")
        draft.failed = draft.wants_person = True


def turn_down(draft: Draft, request: Request) -> None:
    """The classifier knows no shop's policies, so a passage that fits overrules it."""
    least = UNASKED_FROM if _talks_shop(request) else OFF_TOPIC_FROM
    if not draft.cite(policy_call(request), least=least):
        draft.say("off_topic")
        draft.failed = True


def clear_up(draft: Draft, request: Request) -> bool:
    """Answer a message that the classifier is unsure of. False if its best guess will do."""
    doubts, terms = draft.reading.doubts, read_terms(request.words)
    best = doubts[0]
    # A lookup changes nothing, and its answer covers both kinds.
    harmless = best in LOOKUPS and (request.order_ids or terms.has("order", "tracking"))
    if best == Intent.POLICY or harmless or request.topic in COURTESIES:
        return False
    if best not in NO_REQUEST:
        draft.subject = None
    searched = may_be_policy(request, draft.reading)
    answered = searched and draft.cite(policy_call(request), least=UNASKED_FROM)
    if not answered and best in NO_REQUEST and not _talks_shop(request):
        # What may be a question about the shop is not turned away: its staff may know.
        about_the_shop = Intent.POLICY in doubts and is_question(terms)
        draft.say("no_passage" if about_the_shop else "off_topic")
        draft.wants_person |= about_the_shop
        draft.failed = True
        return True

    meanings = [Topic(each.value) for each in doubts if each not in (*NO_REQUEST, Intent.POLICY)]
    meanings = [topic for topic in meanings if topic != Topic.HANDOFF or topic == best]
    if answered:
        meanings = meanings[:1] if best in ABOUT_AN_ORDER else []
    else:
        meanings += STARTERS if len(meanings) < 2 else ()
        draft.say("unsure")
        draft.unsure = draft.failed = True
    named = request.order_ids or tuple(draft.situation.focus.order_ids[:1])
    for topic in meanings:
        draft.button(request.but(topic=topic, order_ids=named if topic in ABOUT_AN_ORDER else ()))
    return True


def drop_it(draft: Draft, request: Request) -> None:
    """A "don't refund it" that comes after the confirmation must not be met with "no problem"."""
    current = draft.situation.focus.order_id
    progress = {}
    if current and read_terms(request.words).has("refund", "return", "stop", "keep"):
        progress = draft.result(ToolCall.of("refund_status", order_id=current)).data
    if any(change["status"] == ChangeStatus.REQUESTED for change in progress.get("changes", [])):
        draft.say("already_with_the_shop", order=current)
        draft.wants_person = True
    elif any(refund["status"] in BEFORE_PAYING for refund in progress.get("refunds", [])):
        draft.say("offer_to_withdraw", order=current)
        draft.propose_next(request.but(topic=Topic.WITHDRAW_REFUND, order_ids=(current,)))
    else:
        draft.say("never_mind")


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
    words = request.words or draft.situation.question
    upset = draft.reading.upset or read_terms(words).affirms("anger")
    urgency = {"urgency": Urgency.HIGH} if upset else {}
    draft.call("handoff_to_human", summary=_summary(draft, words)[-MAX_SUMMARY:], **urgency)


def hear_complaint(draft: Draft, request: Request) -> None:
    draft.say("apology")
    draft.wants_person = True


def request_for_a_person(draft: Draft) -> Request:
    """A handoff whose ticket says what the buyer wanted, and not just "yes"."""
    said = (text for request in draft.reading.requests for text in request.said)
    words = tuple(dict.fromkeys([*said, draft.situation.question]))
    return Request(topic=Topic.HANDOFF, said=words)


def chat(draft: Draft, request: Request) -> None:
    terms, name = read_terms(request.words), str(request.topic)
    # A buyer who says yes to nothing must not go away thinking that they have confirmed.
    if request.topic == Topic.ACKNOWLEDGEMENT and terms.has("confirm", "assent"):
        name = "nothing_to_confirm" if terms.has("confirm") else "yes_to_nothing"
    draft.say(name)
    if request.topic == Topic.GREETING and draft.situation.ctx.buyer_id:
        for topic in STARTERS:
            draft.button(Request(topic=topic, said=(draft.word(f"{topic}_button"),)))


def _summary(draft: Draft, words: str) -> str:
    """Asking for a person says little, so a new ticket also gets the messages that led to it."""
    situation, ctx = draft.situation, draft.situation.ctx
    if unfinished_ticket(shop=ctx.shop, session_key=ctx.session_key):
        return words
    earlier = [said.text for said in situation.history if said.role == Role.BUYER]
    led_to_it = [text for text in earlier[-MESSAGES_IN_SUMMARY:] if text not in words]
    asked = situation.question if words in situation.question else words
    return " / ".join([*led_to_it, asked])


def _talks_shop(request: Request) -> bool:
    terms = read_terms(request.words)
    # Any long message holds a word such as "see" or "can".
    everyday = sum(term.is_a("shop_talk") for term in terms.row)
    mostly = len(terms.own_words()) <= OWN_WORDS_PER_SHOP_WORD * everyday
    return mostly or terms.has("order", "refund", "return", "figure")


def _availability(quantity: int) -> str:
    return "in_stock" if quantity > FEW_LEFT else "low_stock" if quantity else "out_of_stock"
