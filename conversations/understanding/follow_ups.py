"""Messages that mean something only after the one before: "yes", "A2", "only the candle"."""

from conversations.focus import Focus, Request
from conversations.intents import Guess, Intent, Topic
from conversations.understanding.details import REASONS, new_address
from conversations.understanding.figures import asked_amount, tracking_number
from conversations.understanding.products import COUNTS
from conversations.understanding.reading import is_about_an_order
from conversations.understanding.references import POINTERS, Orders, Reference
from conversations.understanding.terms import Terms

NO_REQUEST = (Intent.SMALLTALK, Intent.OTHER)
LOOKUPS = (Intent.ORDER_STATUS, Intent.TRACK_SHIPPING)
REFUNDS = (Topic.REFUND, Topic.REFUND_QUOTE)
WRITES = (Topic.REFUND, Topic.CANCEL_ORDER, Topic.CHANGE_ADDRESS, Topic.WITHDRAW_REFUND)
POINTING = (*POINTERS, "figure", "order", "this", "likewise", "yes", "no", "leads_to_address")


def short_answer(text: str, terms: Terms, focus: Focus) -> Request | None:
    """A button's text, or a yes or no to what the last reply offered."""
    if pressed := focus.buttons.get(text):
        return pressed
    subject = focus.subject
    if focus.offer and terms.has("yes") and terms.only("yes", "this"):
        return focus.offer
    if focus.asked == "order" and subject and focus.offer and terms.only("no", "another"):
        return subject.but(order_ids=(), candidates=()) if terms.has("no", "another") else None
    refuses = (focus.offer or focus.asked) and terms.has("no") and terms.only("no")
    # After a proposal, "cancel" and "wait" are about the proposal.
    stops = subject and subject.topic in WRITES and terms.has("stop")
    if refuses or (stops and terms.only("stop", "no") and not focus.offer):
        return Request(topic=Topic.NEVER_MIND)
    return None


def follow_up(text: str, terms: Terms, guess: Guess, orders: Orders) -> Request | None:
    """The earlier request with what this message adds, or None if it starts a new one."""
    focus = orders.focus
    if not (subject := focus.subject):
        return None
    asks_nothing_new = (
        not guess.sure or guess.intent in NO_REQUEST or guess.intent == subject.topic.intent
    )
    if focus.asked == "address" and (address := new_address(terms, expected=True)):
        return subject.but(address=address)
    if focus.asked == "tracking_number" and (asks_nothing_new or guess.intent in LOOKUPS):
        number = tracking_number(terms, known=orders.known)
        return subject.but(tracking_number=number) if number else None
    if focus.asked == "product" and asks_nothing_new and guess.intent != Intent.SMALLTALK:
        return Request(topic=Topic.STOCK, said=(text,))
    if subject.topic == Topic.STOCK and terms.has("likewise") and _only_points(terms, True):
        return Request(topic=Topic.STOCK, said=(text,)) if terms.own_words() else None
    if not is_about_an_order(subject) or (
        guess.topic == Topic.NEVER_MIND and not terms.has("figure", "only", "keep", *POINTERS)
    ):
        return None

    reference = orders.referred_to(terms)
    same_order = not reference or reference.order_ids == subject.order_ids
    if subject.topic in REFUNDS and subject.order_ids and same_order:
        return _amended(subject, text, terms, guess, reference, asked=focus.asked == "items")
    if not reference:
        return None
    where = {"order_ids": reference.order_ids, "candidates": reference.candidates}
    only_points = _only_points(terms, reference.by_product)
    if focus.asked == "order" and (only_points or asks_nothing_new):
        return (subject.adding(text) if not only_points or reference.by_product else subject).but(
            **where
        )
    if only_points and (terms.has("likewise", *POINTERS) or subject.topic.intent in LOOKUPS):
        # A correction keeps the request's details. Another order starts without them.
        corrects = terms.has("negation") and subject.topic in WRITES
        return (subject if corrects else Request(topic=subject.topic, said=(text,))).but(**where)
    return None


def _only_points(terms: Terms, by_product: bool) -> bool:
    return all(
        term.is_a("pause", "filler", *POINTING) or (by_product and not term.kinds)
        for term in terms.row
    )


def _amended(
    subject: Request,
    text: str,
    terms: Terms,
    guess: Guess,
    reference: Reference | None,
    *,
    asked: bool,
) -> Request | None:
    """A refund or quote with other goods, another reason or another amount."""
    names_goods = bool(reference and reference.by_product) or terms.has("only", "everything")
    counts = (terms.has(*COUNTS) and terms.has("measure", "refund", "return")) or (
        asked and terms.has("figure", *COUNTS)
    )
    amends = names_goods or counts or terms.has(*REASONS) or asked_amount(terms)
    if guess.sure and guess.topic in REFUNDS and not (asked or subject.topic == Topic.REFUND):
        return subject.adding(text).but(topic=guess.topic)
    if guess.sure and guess.topic == Topic.REFUND_QUOTE:
        return subject.adding(text).but(topic=guess.topic)
    about_something_else = guess.sure and guess.intent not in (*NO_REQUEST, Intent.REFUND)
    if about_something_else and not terms.has("only", "keep") and guess.topic != Topic.NOT_RECEIVED:
        return None
    return subject.adding(text) if amends else None
