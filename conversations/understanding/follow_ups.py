"""Messages that mean something only after the one before: "yes", "A2", "only the candle"."""

from conversations.focus import Focus, Request
from conversations.intents import Guess, Topic
from conversations.intents.labels import LOOKUPS, NO_REQUEST
from conversations.understanding.details import REASONS, new_address
from conversations.understanding.figures import (
    asked_amount,
    lone_sum,
    order_numbers,
    tracking_number,
)
from conversations.understanding.parts import asks_for_a_part
from conversations.understanding.products import COUNTS
from conversations.understanding.reading import is_about_an_order
from conversations.understanding.references import POINTERS, Orders, Reference
from conversations.understanding.terms import Terms, read_terms

REFUNDS = (Topic.REFUND, Topic.REFUND_QUOTE)
COURTESIES = (Topic.GREETING, Topic.THANKS, Topic.GOODBYE)
WRITES = (Topic.REFUND, Topic.CANCEL_ORDER, Topic.CHANGE_ADDRESS, Topic.WITHDRAW_REFUND)
OF_A_COUNT = ("measure", "refund", "return", "correction")
# What a message may hold and still do no more than point at an order.
POINTING = (
    *POINTERS,
    *("figure", "order", "this", "likewise", "correction", "yes", "no", "negation"),
)


def short_answer(text: str, terms: Terms, focus: Focus) -> Request | None:
    """A button's text, or a yes or no to what the last reply offered."""
    if pressed := focus.buttons.get(text):
        return pressed
    if focus.offer and terms.has("yes") and terms.only("yes", "this"):
        return focus.offer
    refuses = (focus.offer or focus.asked) and terms.has("no") and terms.only("no")
    # After a proposal, "cancel" and "wait" are about the proposal.
    proposed = focus.subject and focus.subject.topic in WRITES and not focus.offer
    stops = proposed and terms.has("stop") and terms.only("stop", "no")
    return Request(topic=Topic.NEVER_MIND) if refuses or stops else None


def follow_up(text: str, terms: Terms, guess: Guess, orders: Orders) -> Request | None:
    """The earlier request with what this message adds, or None if it starts a new one."""
    subject = orders.focus.subject
    if not subject or _calls_it_off(terms, guess):
        return None
    if detailed := _with_detail(subject, text, terms, guess, orders):
        return detailed
    if not is_about_an_order(subject):
        return None
    reference = orders.referred_to(terms)
    if subject.order_ids and (not reference or reference.order_ids == subject.order_ids):
        amendable = subject.topic in REFUNDS
        return _amended(subject, text, terms, guess, reference, orders.focus) if amendable else None
    return _redirected(subject, text, terms, guess, reference, orders.focus) if reference else None


def only_points(terms: Terms, reference: Reference) -> bool:
    return all(
        term.is_a("pause", "filler", *POINTING) or (reference.by_product and not term.kinds)
        for term in terms.row
    )


def _calls_it_off(terms: Terms, guess: Guess) -> bool:
    """The classifier also hears a refusal in "no, A2" and "wait, the basket instead"."""
    if guess.topic != Topic.NEVER_MIND or terms.has("only", "another"):
        return False
    return terms.has("refund", "return", "stop", "keep") or not terms.has("figure", "correction")


def _asks_nothing_new(guess: Guess, subject: Request) -> bool:
    return not guess.sure or guess.intent in (*NO_REQUEST, subject.topic.intent)


def _with_detail(
    subject: Request, text: str, terms: Terms, guess: Guess, orders: Orders
) -> Request | None:
    """An address, a sum, a tracking number or a product that was asked for, or is corrected."""
    asked, nothing_new = orders.focus.asked, _asks_nothing_new(guess, subject)
    if subject.topic == Topic.CHANGE_ADDRESS and subject.order_ids:
        address = new_address(terms, expected=asked == "address" or nothing_new)
        around = read_terms(terms.text.replace(address, " ")) if address else terms
        if address and (nothing_new or terms.has("place")):
            named = tuple(order_numbers(around, known=orders.known))
            return subject.but(address=address, order_ids=named or subject.order_ids)
        # A scrap of an address cannot be pieced together safely, so it is asked for in full.
        return subject.but(address="") if nothing_new and terms.has("place") else None
    if subject.topic == Topic.CHANGE_ADDRESS and nothing_new and terms.has("place"):
        # The address may come before the answer to "which order?".
        return subject.but(address=address) if (address := new_address(terms)) else None
    all_of_it = terms.has("everything") and terms.only("everything", "this", "refund")
    if asked == "amount" and (all_of_it or lone_sum(terms)):
        return subject.adding(text)
    if asked == "tracking_number" and (nothing_new or guess.intent in LOOKUPS):
        number = tracking_number(terms, known=orders.known)
        return subject.but(tracking_number=number) if number else None
    if subject.topic == Topic.STOCK and terms.own_words():
        likewise = terms.has("likewise") and only_points(terms, Reference(by_product=True))
        if likewise or (asked and nothing_new and guess.topic not in COURTESIES):
            return Request(topic=Topic.STOCK, said=(text,))
    return None


def _redirected(
    subject: Request, text: str, terms: Terms, guess: Guess, reference: Reference, focus: Focus
) -> Request | None:
    """The same request, about the order that this message points at."""
    where = {"order_ids": reference.order_ids, "candidates": reference.candidates}
    points = only_points(terms, reference)
    if focus.asked == "order" and (points or _asks_nothing_new(guess, subject)):
        says_more = reference.by_product or not points
        return (subject.adding(text) if says_more else subject).but(**where)
    if points and terms.has("correction", "negation", "another"):
        return subject.but(**where)
    if guess.intent in NO_REQUEST and _corrects_the_number(terms):
        return subject.but(**where)
    if points and (terms.has("likewise", *POINTERS) or subject.topic.intent in LOOKUPS):
        return Request(topic=subject.topic, said=(text,)).but(**where)
    return None


def _corrects_the_number(terms: Terms) -> bool:
    """True of "oops, typo. I mean A2", whatever the excuse."""
    return any(
        any(term.is_a("figure") for term in clause)
        and any(term.is_a("correction") for term in clause)
        and all(term.is_a("filler", *POINTING) for term in clause)
        for clause in terms.clauses()
    )


def _amended(
    subject: Request,
    text: str,
    terms: Terms,
    guess: Guess,
    reference: Reference | None,
    focus: Focus,
) -> Request | None:
    """A refund or quote with other goods, another reason or another amount."""
    amended = subject.adding(text)
    asks_again = guess.sure and guess.topic in REFUNDS
    if asks_again and guess.topic == Topic.REFUND_QUOTE:
        return amended.but(topic=guess.topic)
    if asks_again and subject.topic == Topic.REFUND_QUOTE and terms.has("refund", "return"):
        return amended.but(topic=guess.topic)

    elsewhere = not _asks_nothing_new(guess, subject) and guess.topic != Topic.NOT_RECEIVED
    elsewhere |= guess.sure and guess.topic in COURTESIES
    adds = reference and terms.has("addition") and only_points(terms, reference)
    if elsewhere and not (adds or terms.has("only", "keep")):
        return None
    names_goods = (reference and reference.by_product) or terms.has("only", "everything")
    counts = terms.has("figure", *COUNTS) and (
        focus.asked == "items" or (not reference and terms.has(*OF_A_COUNT))
    )
    names_money = asked_amount(terms) or asks_for_a_part(terms)
    return amended if names_goods or counts or names_money or terms.has(*REASONS) else None
