"""Telling a message's order numbers, tracking numbers and amounts apart."""

import re
from collections.abc import Collection, Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from conversations.numerals import spell_in_digits
from conversations.understanding.currencies import with_decimal_points
from conversations.understanding.terms import Terms, kinds_of, read_terms
from tools.models.orders import order_key

MOST_ORDERS = 3
MAX_LENGTH = 64
LONGEST_BARE_SUM = 6
# 一块 also means "together", and 两块 "two pieces".
LEAST_SUM_IN_WORDS = 10
# As in "not A1, A2".
DISOWNING = ("not", "不是")
DATE = re.compile(r"(?:19|20)\d\d-\d\d?-\d\d?|\d\d?-\d\d?(?:-\d{2,4})?")
AMOUNT = re.compile(r"\d{1,9}(?:\.\d{1,3})?")
# A number written together with its unit: "3days", "20usd", "x2".
MEASURED = re.compile(r"(\d+)-?([a-z]+)|(x|rs|rmb|usd|cny)(\d+)")


class Number(NamedTuple):
    text: str
    called_order: bool
    called_tracking: bool


def order_numbers(terms: Terms, *, known: Collection[str] = ()) -> list[str]:
    """What may be an order number in any shop's format, as the buyer wrote it."""
    numbers = list(_numbers(terms, known))
    likely = [n for n in numbers if n.called_order or not n.called_tracking] or numbers
    return list({order_key(n.text): n.text for n in likely}.values())[:MOST_ORDERS]


def written_out(terms: Terms, numbers: Iterable[str]) -> list[str]:
    """Those of a buyer's orders that are named in a form like a sum, a count or a word."""
    text = terms.text.casefold()
    found = []
    for number in numbers:
        key = order_key(number)
        if key.isdigit():
            named = len(key) > 1 and any(
                term.key == key and _stands_alone(terms, index)
                for index, term in enumerate(terms.row)
            )
        else:
            whole = rf"(?<![\w./-]){re.escape(key)}(?![./-]?\w)"
            named = len(key) > 1 and key in text and bool(re.search(whole, text, re.ASCII))
        if named and not kinds_of(key):
            found.append(number)
    return found[:MOST_ORDERS]


def tracking_number(terms: Terms, *, known: Collection[str] = ()) -> str:
    """The number of a parcel: the one called so, or else the longest that is no order's."""
    orders = set(map(order_key, known))
    numbers = [
        number
        for number in _numbers(terms, known)
        if order_key(number.text) not in orders
        and (number.called_tracking or (len(number.text) >= 8 and not number.called_order))
    ]
    best = max(numbers, key=lambda n: (n.called_tracking, len(n.text)), default=None)
    return best.text if best else ""


def asked_amount(terms: Terms, *, order_id: str = "") -> Decimal | None:
    """The sum in "refund me 20 yuan", but not in "I paid 20 yuan" or "the ¥20 mug"."""
    terms = read_terms(with_decimal_points(terms.text))
    amount = _sum_in_digits(terms, order_id)
    if not terms.has("currency"):
        return amount
    spelt = _sum_in_digits(read_terms(spell_in_digits(terms.text.lower())), order_id)
    if amount:
        # Spelling out adds the change in 20块5.
        return spelt if spelt and int(spelt) == amount else amount
    return spelt if spelt and spelt >= LEAST_SUM_IN_WORDS else None


def lone_sum(terms: Terms) -> Decimal | None:
    """The number that is a whole answer to "how much?"."""
    terms = read_terms(with_decimal_points(terms.text))
    figures = [term.key.replace(",", "") for term in terms.row if term.is_a("figure")]
    alone = len(figures) == 1 and terms.only("figure", "yes", "correction", "refund")
    return Decimal(figures[0]) if alone and AMOUNT.fullmatch(figures[0]) else None


def bare_sums(terms: Terms) -> set[str]:
    """The 5000 of "A1 cost me 5000" or "refund 5000 for A1", as A1 has another shape."""
    numbers = [order_key(number.text) for number in _numbers(terms, ())]
    lengths = {len(key) if key.isdigit() else None for key in numbers}
    return {
        term.key
        for index, term in enumerate(terms.row)
        if len(lengths) > 1
        and term.key in numbers
        and term.key.isdigit()
        and len(term.key) <= LONGEST_BARE_SUM
        and terms.before(index, "filler").is_a("refund", "paid")
        and any(length is None or length > len(term.key) + 1 for length in lengths)
    }


def _sum_in_digits(terms: Terms, order_id: str) -> Decimal | None:
    long_sums = bare_sums(terms)
    for index, term in enumerate(terms.row):
        if not term.is_a("figure"):
            continue
        digits, unit = split_unit(term.key.replace(",", ""))
        if not AMOUNT.fullmatch(digits) or not Decimal(digits):
            continue
        following = terms[index + 1 + terms[index + 1].is_a("currency")]
        lead = terms.before(index, "currency", "filler")
        describes = lead.is_a("paid") or following.is_a("paid") or following.key == "的"
        if describes or (not following.kinds and following.key.isascii()):
            continue
        is_money = "currency" in unit | terms[index - 1].kinds | terms[index + 1].kinds
        sized = 2 <= len(digits) <= 3 or term.key in long_sums
        bare_sum = "." in digits or (not unit and sized and not following.is_a("measure", "unit"))
        names_the_order = digits == order_key(order_id)
        if is_money or (bare_sum and lead.is_a("refund", "correction") and not names_the_order):
            return Decimal(digits)
    return None


def split_unit(figure: str) -> tuple[str, frozenset[str]]:
    """A figure's digits, and the kinds of the unit that is written on to them."""
    found = MEASURED.fullmatch(figure)
    unit = kinds_of(found[2] or found[3]) if found else frozenset()
    if found and not unit.isdisjoint({"unit", "measure", "currency"}):
        return found[1] or found[4], unit
    return figure, frozenset()


def _numbers(terms: Terms, known: Collection[str]) -> Iterator[Number]:
    if not terms.has("figure"):
        return
    known_keys = set(map(order_key, known))
    for index, term in enumerate(terms.row):
        if not term.is_a("figure") or terms.before(index, "order").key in DISOWNING:
            continue
        text, label = terms.written(term)[:MAX_LENGTH], terms.before(index, "leads_to_address")
        labelled = label.is_a("order", "tracking") or text.startswith("#")
        if order_key(text) in known_keys and (len(text) > 2 or not text.isdigit()):
            yield Number(text, called_order=True, called_tracking=False)
        elif _is_something_else(terms, index, labelled=labelled):
            continue
        elif labelled:
            yield Number(text, not label.is_a("tracking"), label.is_a("tracking"))
        elif not label.is_a("contact") and not terms.is_private(term):
            yield Number(text, called_order=False, called_tracking=False)


def _stands_alone(terms: Terms, index: int) -> bool:
    """False of "20 yuan", "20 days" and "20 mugs"."""
    following = terms[index + 1]
    measured = following.is_a("currency", "unit", "measure") or terms[index - 1].is_a("currency")
    return not measured and bool(following.kinds or not following.key.isascii())


def _is_something_else(terms: Terms, index: int, *, labelled: bool) -> bool:
    """True of dates, times, amounts and quantities."""
    figure, following = terms[index].key, terms[index + 1]
    if set(figure) & set(",.:/") or DATE.fullmatch(figure):
        return True
    if split_unit(figure)[1] and not (labelled and figure[0].isalpha()):
        return True
    if not figure.isdigit() or len(figure) > 6:
        return False
    if following.is_a("currency") or terms[index - 1].is_a("currency"):
        return True
    counted = following.is_a("unit", "measure") and following.key != "号"
    if len(figure) < 4:
        # "I ordered 2 bowls" has the word, and names no order.
        return counted or not labelled or (not following.kinds and following.key.isascii())
    return counted and not labelled
