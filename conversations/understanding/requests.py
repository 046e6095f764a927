"""Reading a message that starts a request, or two."""

from conversations.focus import Request
from conversations.intents import Guess, Intent, Topic, classify
from conversations.intents.labels import LOOKUPS, NO_REQUEST
from conversations.intents.two_requests import cuts
from conversations.understanding import cues
from conversations.understanding.details import REASONS, new_address
from conversations.understanding.figures import asked_amount, tracking_number
from conversations.understanding.follow_ups import POINTING, only_points
from conversations.understanding.parts import asks_for_a_part
from conversations.understanding.reading import ABOUT_AN_ORDER
from conversations.understanding.references import Orders, Reference
from conversations.understanding.terms import Terms, read_terms
from policies.text import normalise
from tools.models.orders import order_key


def new_requests(text: str, guess: Guess, orders: Orders) -> list[Request]:
    current = orders.under_discussion(read_terms(text))
    if not guess.also:
        return [_request(text, guess, orders, current)]
    first_half, second_half = _halves(text, guess, guess.also)
    for half, its, other in (first_half, guess, guess.also), (second_half, guess.also, guess):
        # Leaving a phone number with a request is not asking for a person.
        if its.intent == Intent.HANDOFF and read_terms(half).private:
            return [_request(text, other, orders, current)]
        # Apart from its order, "refund 5000" no longer shows that it names a sum.
        terms = read_terms(half)
        names_a_sum = any(term.key in orders.sums for term in terms.row)
        if its.intent == Intent.REFUND and names_a_sum and not orders.referred_to(terms):
            return [_request(text, its, orders, current)]
    # "Where is it? I also want to cancel A1": a half that names no order means the other's.
    shared = orders.referred_to(read_terms(text)) or current
    return [
        _request(first_half, guess, orders, shared),
        _request(second_half, guess.also, orders, shared),
    ]


def _halves(text: str, first: Guess, second: Guess) -> tuple[str, str]:
    folded = normalise(text)
    written = text if len(text) == len(folded) else folded
    for before, after, _joint in cuts(folded):
        halves = written[: len(before)].strip(), written[-len(after) :].strip(" ,，")
        intents = [classify(half).intent for half in halves]
        if intents == [first.intent, second.intent]:
            return halves
        if intents == [second.intent, first.intent]:
            return halves[1], halves[0]
    return text, text


def _request(text: str, guess: Guess, orders: Orders, default: Reference) -> Request:
    terms = read_terms(text)
    request = Request(topic=_topic(terms, guess, orders), said=(text,))
    if request.topic.intent not in ABOUT_AN_ORDER:
        return request
    if request.topic == Topic.CHANGE_ADDRESS:
        request = request.but(address=new_address(terms))
    elif request.topic == Topic.RETURN_TRACKING:
        request = request.but(tracking_number=tracking_number(terms, known=orders.known))
    if detail := request.address or request.tracking_number:
        terms = read_terms(terms.text.replace(detail, " "))
    reference = orders.referred_to(terms) or default
    return request.but(order_ids=reference.order_ids, candidates=reference.candidates)


def _topic(terms: Terms, guess: Guess, orders: Orders) -> Topic:
    """The classifier sees neither numbers, products nor the conversation, which can correct it."""
    if terms.has("figure") and terms.only(*POINTING):
        return Topic.ORDER_STATUS if orders.referred_to(terms) else guess.topic
    if terms.has("return_address") and orders.focus.order_id:
        return Topic.REFUND_STATUS
    if guess.topic == Topic.REFUND_STATUS and cues.asks_how_refunds_are_paid(terms):
        return Topic.POLICY
    if _finds_fault_with_goods(terms, guess, orders):
        return Topic.REFUND
    if cues.wonders_about_cancelling(terms) and orders.referred_to(terms):
        return Topic.REFUND_QUOTE
    if guess.intent in LOOKUPS and terms.affirms("not_received"):
        return Topic.NOT_RECEIVED
    if guess.topic == Topic.REFUND and (topic := cues.refund_topic(terms)) != Topic.REFUND:
        return topic
    if _demands_a_refund(terms, guess) and orders.referred_to(terms):
        return Topic.REFUND
    if guess.topic == Topic.COMPLAINT and cues.asks_for_a_person(terms):
        return Topic.HANDOFF
    if guess.intent in NO_REQUEST and _names_own_order(terms, orders):
        if cues.is_question(terms):
            return Topic.ORDER_STATUS
        if terms.has("place") and new_address(terms):
            return Topic.CHANGE_ADDRESS
    if guess.sure and guess.intent not in (Intent.POLICY, Intent.OTHER, Intent.LIST_ORDERS):
        return guess.topic
    if not guess.sure and terms.has("stocked") and terms.own_words():
        return Topic.POLICY if guess.intent == Intent.POLICY else Topic.STOCK

    definite = terms.has("figure", "latest", "the_other", "discussed")
    may_point = definite or guess.intent != Intent.POLICY or _asks_if_returnable(terms)
    reference = orders.referred_to(terms) if may_point else None
    vague = guess.intent == Intent.OTHER and not terms.own_words()
    if reference and definite and (vague or guess.intent == Intent.LIST_ORDERS):
        return Topic.ORDER_STATUS
    if reference and guess.intent != Intent.POLICY and only_points(terms, reference):
        return Topic.ORDER_STATUS
    if reference and guess.intent == Intent.OTHER and terms.has("how_much"):
        return Topic.ORDER_STATUS
    particular = reference or (
        len(terms.own_words()) <= 1 and orders.focus.order_id and terms.has("this")
    )
    if particular and guess.intent == Intent.POLICY and _asks_if_returnable(terms):
        return Topic.REFUND_QUOTE
    if not guess.sure and guess.intent != Intent.POLICY and _wants_money_back(terms, guess):
        return Topic.REFUND
    return guess.topic


def _finds_fault_with_goods(terms: Terms, guess: Guess, orders: Orders) -> bool:
    """The classifier hears a parcel's story in "the mugs turned up chipped"."""
    unheard = guess.intent in (*LOOKUPS, *NO_REQUEST) or not guess.sure
    if not unheard or guess.topic == Topic.NEVER_MIND or not cues.reports_a_fault(terms):
        return False
    return (orders.referred_to(terms) or Reference()).by_product


def _names_own_order(terms: Terms, orders: Orders) -> bool:
    """Whatever else such a message is, it is not small talk."""
    if not terms.has("figure") or terms.has("refund", "return"):
        return False
    named = (orders.referred_to(terms) or Reference()).order_ids
    return bool(named) and order_key(named[0]) in map(order_key, orders.recent)


def _asks_if_returnable(terms: Terms) -> bool:
    """True of "can this be returned?", and false of "who pays postage if I return this?"."""
    # One stretch of words of its own may be a product. More of them ask something else.
    stretches = sum(not term.kinds and bool(terms[i - 1].kinds) for i, term in enumerate(terms.row))
    # Or they give a reason, and the question follows by itself.
    last = terms.clauses()[-1] if terms.clauses() else []
    bare = all(term.kinds for term in last) and any(term.is_a("refund", "return") for term in last)
    return (
        (stretches <= 1 or bare) and terms.has("refund", "return") and not terms.has("when", "how")
    )


def _demands_a_refund(terms: Terms, guess: Guess) -> bool:
    """The classifier hears small talk in "A1 补偿20元", and a policy in "refund A1's postage"."""
    unread = guess.intent in (*NO_REQUEST, Intent.POLICY) or guess.topic == Topic.REFUND_QUOTE
    if (guess.sure and not unread) or guess.topic == Topic.NEVER_MIND or cues.is_question(terms):
        return False
    if not terms.affirms("refund") or terms.has("progress", "when", "how", "how_much", "keep"):
        return False
    commands = terms[0].is_a("refund") and terms[1].is_a("figure", "order")
    commands |= terms[0].is_a("figure") and terms[1].is_a("refund") and terms[2].is_a("pause")
    return commands or bool(asked_amount(terms) or asks_for_a_part(terms))


def _wants_money_back(terms: Terms, guess: Guess) -> bool:
    """A refund that is named with a reason, and is not being chased, is being asked for."""
    likely = Intent.REFUND in (guess.intent, *guess.alternatives)
    named = terms.affirms("refund") or terms.affirms("return")
    return likely and named and terms.has(*REASONS) and not terms.has("progress", "when")
