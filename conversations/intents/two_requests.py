"""Tells a message that asks for two things from one that gives a request and its background."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from conversations.intents.labels import Guess, Intent, Topic
from conversations.intents.text import HAN, normalise

BOUNDARY = re.compile(
    r"(?P<announcement>\b(?:also|additionally|by the way|btw|another thing)\b"
    r"|另外|顺便|此外|再帮我|还想问|[,。;?! ]还有(?![货吗么没]))"
    r"|(?P<question>\?|(?<=吗))"
    r"|(?P<conjunction>\b(?:and|then)\b|然后|并且)"
    rf"|(?P<pause>[,;!。\n]|\.\s|(?<=[{HAN}]) (?=[{HAN}]))"
)
REFERENCE = re.compile(r"\d{3,}")
MOST_CUTS = 3
# Each half has less to go on than a whole message, so it has to be clearer.
CLEAR_FROM = 0.7
NO_REQUEST = frozenset({Intent.SMALLTALK, Intent.OTHER})
# Said to explain a request ("it never came, refund me") far more often than to make another.
REASONS = frozenset({Topic.NOT_RECEIVED, Topic.COMPLAINT})
LOOKUPS = frozenset({Intent.ORDER_STATUS, Intent.TRACK_SHIPPING})
REMEDIES = frozenset({Intent.REFUND, Intent.CANCEL_ORDER, Intent.REFUND_STATUS})
SEPARATE_MATTERS = frozenset({Intent.STOCK, Intent.LIST_ORDERS, Intent.POLICY})


def read_halves(text: str, read: Callable[[str], Guess]) -> Guess | None:
    """The reading of a message in two parts, or None if it is best read whole."""
    for before, after, joint in cuts(normalise(text)):
        first = read(before)
        refuses = first.sure and first.topic == Topic.NEVER_MIND
        if not (refuses or is_request(first)) or not is_request(second := read(after)):
            continue
        if refuses:
            return second
        if are_distinct(first, second, joint):
            return replace(first, also=second)
    return None


def cuts(normalised: str) -> Iterator[tuple[str, str, str | None]]:
    """The likeliest ways to halve the text, each with the kind of joint between the halves."""
    boundaries = sorted(BOUNDARY.finditer(normalised), key=lambda found: found.lastindex or 0)
    for boundary in boundaries[:MOST_CUTS]:
        before, after = normalised[: boundary.start()], normalised[boundary.end() :]
        if after.strip():
            # Naming another order announces another request as plainly as "also" does.
            earlier, later = set(REFERENCE.findall(before)), set(REFERENCE.findall(after))
            another_order = earlier and later - earlier
            yield before, after, "announcement" if another_order else boundary.lastgroup


def is_request(guess: Guess) -> bool:
    return guess.confidence >= CLEAR_FROM and guess.intent not in NO_REQUEST


def are_distinct(first: Guess, second: Guess, joint: str | None) -> bool:
    intents = {first.intent, second.intent}
    if len(intents) == 1 or intents == LOOKUPS:
        return False
    if joint == "announcement":
        return True
    if {first.topic, second.topic} & REASONS or intents <= REMEDIES:
        return False
    if intents & SEPARATE_MATTERS or not intents & REMEDIES:
        return True
    # "It's late, cancel it" is one request; "Has it shipped? Can I cancel?" is two.
    return joint == "question" or (joint == "conjunction" and first.intent in REMEDIES)
