"""Finds the backing for each figure, link and carrier in a sentence."""

import re
from collections.abc import Callable, Iterator

from conversations.grounding.context import Context, repeats_buyer
from conversations.grounding.facts import Subject
from conversations.grounding.figures.amounts import amount_is_backed
from conversations.grounding.figures.dates import check_day_words, date_is_backed, period_is_backed
from conversations.grounding.figures.reading import Figure, Key
from conversations.grounding.figures.vocabulary import CARRIERS
from conversations.grounding.violations import Kind, Violation
from conversations.grounding.wording import any_of, cue

_LAST_DIGITS = re.compile(r"(?:ending|ends|digits|尾号|后[四4]位|\.\.\.)[a-z :是为]{0,7}\Z")
_TRACKING = re.compile(r"(?:tracking|waybill|运单|快递单?|物流单)[a-z :#号是为]{0,14}\Z")
_LINK = re.compile(
    r"(?:https?://|www\.)[a-z\d][!#-&+-;=?-z~]{2,300}|@[a-z\d-]{1,60}(?:\.[a-z]{2,20}){1,4}"
)
_CARRIER = re.compile(rf"{any_of(CARRIERS)}(?<!-ups)(?![\d-])")
_RULED_OUT = re.compile(r"(?:\bnot|n't mention|n't offer|rather than|不是|并非|而非) ?(?:an? )?\Z")
_EXAMPLE = re.compile(
    any_of("for example, for instance, 比如, 例如, 举例, 假设")
    + r"|要是\d|\ban? .?[\d.]{1,9} order"
)
_AT_LEAST = cue("more than, over, at least, order, buy, need, 超过, 至少, 买, 要")
_ABOUT_RETURNS = cue("return, send it back, any, such as, e.g., 寄回, 退, 任意, 例如, 比如")


def check_figures(context: Context) -> Iterator[Violation]:
    sentence = context.sentence
    for figure in context.figures:
        if figure.kind == "other":
            continue
        kind, is_backed = _CHECKS[figure.kind]
        subjects = context.facts.subjects(context.orders_at(figure.start, carried=False))
        if not is_backed(context, figure, subjects) and _is_asserted(context, figure):
            yield Violation(kind, sentence.text[figure.start : figure.end].strip())
    yield from check_day_words(context)
    yield from _check_links(context)
    yield from _check_carriers(context)


def _is_asserted(context: Context, figure: Figure) -> bool:
    sentence, facts = context.sentence, context.facts
    if _RULED_OUT.search(sentence.before(figure.start)):
        return False
    explains_policy = facts.passages and not facts.orders and figure.kind in ("amount", "date")
    if explains_policy and _EXAMPLE.search(
        sentence.text, max(figure.start - 80, 0), figure.end + 6
    ):
        return False
    return not _is_buyers(context, figure)


def _is_buyers(context: Context, figure: Figure) -> bool:
    """The buyer's own figure may be repeated, but not presented as a fact about the order."""
    if context.asked.isdisjoint(figure.readings):
        return False
    if figure.kind in ("code", "count") and not _is_tracking(context, figure):
        return True
    return repeats_buyer(context.sentence, figure.start)


def _is_tracking(context: Context, figure: Figure) -> bool:
    return bool(_TRACKING.search(context.sentence.before(figure.start)))


def _is_known(context: Context, figure: Figure, subjects: list[Subject]) -> bool:
    return any(
        any(subject.knows(key) for subject in subjects)
        or key in context.facts.in_passages
        or key in context.told
        for key in figure.readings
    )


def _code_is_backed(context: Context, figure: Figure, subjects: list[Subject]) -> bool:
    if figure.readings[0] in context.facts.orders or _is_known(context, figure, subjects):
        return True
    code = figure.readings[0][1]
    shortened = _LAST_DIGITS.search(context.sentence.before(figure.start))
    dots_follow = context.sentence.text.startswith("...", figure.end)
    return any(
        (known.endswith(code) and (shortened or known.removesuffix(code).isalpha()))
        or (dots_follow and known.startswith(code))
        for known in _codes(context, subjects)
    )


def _codes(context: Context, subjects: list[Subject]) -> Iterator[str]:
    keys: list[Key] = [*context.told, *(key for subject in subjects for key in subject.keys)]
    keys += [] if _TRACKING.search(context.sentence.text[:200]) else context.asked
    return (key[1] for key in keys if key[0] == "code")


def _count_is_backed(context: Context, figure: Figure, subjects: list[Subject]) -> bool:
    bought = sum(quantity for subject in subjects for _, quantity in subject.lines)
    if _AT_LEAST.search(context.sentence.before(figure.start)):
        bought += sum(context.facts.stock)
    return figure.readings[0][1] <= max(bought, 1) or _is_known(context, figure, subjects)


def _percent_is_backed(context: Context, figure: Figure, subjects: list[Subject]) -> bool:
    rate = figure.readings[0][1]
    for subject in subjects:
        goods = sum(price * quantity for price, quantity in set(subject.lines))
        if any(goods * rate == 100 * discount for discount in subject.amounts.get("discount", [])):
            return True
    return rate == 100 or _is_known(context, figure, subjects)


_CHECKS: dict[str, tuple[Kind, Callable[[Context, Figure, list[Subject]], bool]]] = {
    "amount": ("amount", amount_is_backed),
    "percent": ("amount", _percent_is_backed),
    "code": ("number", _code_is_backed),
    "count": ("number", _count_is_backed),
    "date": ("date", date_is_backed),
    "time": ("date", _is_known),
    "period": ("period", period_is_backed),
}


def _check_links(context: Context) -> Iterator[Violation]:
    text = context.sentence.text
    if "@" in text or "://" in text or "www." in text:
        for link in _LINK.finditer(text):
            address = link[0].rstrip(".,;:!?]/").removeprefix("https://").removeprefix("http://")
            if address not in context.wording and address not in context.asked_wording:
                yield Violation("link", link[0])


def _check_carriers(context: Context) -> Iterator[Violation]:
    sentence = context.sentence
    for name in _CARRIER.finditer(sentence.text):
        subjects = context.facts.subjects(context.orders_at(name.start(), carried=False))
        given = " ".join(text for s in subjects for text in s.texts.get("carrier", [])).lower()
        carriers = {CARRIERS[found] for found in _CARRIER.findall(given)}
        if not carriers or CARRIERS[name[0]] in carriers or sentence.has(_ABOUT_RETURNS):
            continue
        if not sentence.citations and not repeats_buyer(sentence, name.start()):
            yield Violation("carrier", name[0])
