"""Tells a message that asks for two things from one that gives a request and its background."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from conversations.intents.labels import LOOKUPS, NO_REQUEST, Guess, Intent, Topic
from policies.text import HAN, normalise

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
REMEDIES = frozenset({Intent.REFUND, Intent.CANCEL_ORDER, Intent.REFUND_STATUS})
ACTIONS = REMEDIES | {Intent.CHANGE_ADDRESS}


def read_halves(text: str, read: Callable[[str], Guess]) -> Guess | None:
    """The reading of a message in two parts, or None if it is best read whole."""
    for before, after, joint in cuts(normalise(text)):
        first = read(before)
        refuses = first.sure and first.topic == Topic.NEVER_MIND
        if not (refuses or is_request(first)) or not is_request(second := read(after)):
            continue
        guess = second if refuses else combine(first, second, joint)
        if guess:
            return guess
    return None


def cuts(normalised: str) -> Iterator[tuple[str, str, str | None]]:
    """The likeliest ways to halve the text, each with the kind of joint between the halves."""
    boundaries = sorted(BOUNDARY.finditer(normalised), key=lambda found: found.lastindex or 0)
    for boundary in boundaries[:MOST_CUTS]:
        before, after = normalised[: boundary.start()], normalised[boundary.end() :]
        if after.strip():
            joint = "announcement" if name_two_orders(before, after) else boundary.lastgroup
            yield before, after, joint


def name_two_orders(before: str, after: str) -> bool:
    """A shop's order numbers are of one length, which tells them from amounts and phones."""
    pairs = product(REFERENCE.findall(before), REFERENCE.findall(after))
    return any(one != other and len(one) == len(other) for one, other in pairs)


def is_request(guess: Guess) -> bool:
    return guess.confidence >= CLEAR_FROM and guess.intent not in NO_REQUEST


def combine(first: Guess, second: Guess, joint: str | None) -> Guess | None:
    intents = {first.intent, second.intent}
    if len(intents) == 1 or intents == LOOKUPS:
        return None
    # Anger comes after the request that it is about, and asking for a person before any other.
    if first.topic == Topic.COMPLAINT or second.topic == Topic.HANDOFF:
        return replace(second, also=first)
    if joint != "announcement":
        # "Cancel it and refund me" asks for one thing, and so does "wrong address, cancel it".
        if intents <= REMEDIES or (intents <= ACTIONS and joint == "pause"):
            return None
        for action, lookup in (first, second), (second, first):
            if action.intent in ACTIONS and is_background(lookup, joint):
                return action
    return replace(first, also=second)


def is_background(guess: Guess, joint: str | None) -> bool:
    """True of the first half of "it's late, cancel it", but not of "has it left? cancel it"."""
    if guess.topic == Topic.ORDER_STATUS:
        return joint != "question"
    if guess.topic == Topic.TRACK_SHIPPING:
        return joint == "pause"
    return guess.topic == Topic.NOT_RECEIVED
