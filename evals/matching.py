"""When an actual value is the expected one: forgiving of form, and strict about substance."""

import re
import unicodedata
from decimal import Decimal, InvalidOperation
from typing import Any

from evals.specs import alternatives
from tools.models.orders import order_key

# Nobody can foresee these word for word, so the expected text need only be within them.
FREE_TEXT = {"reason", "question", "query", "summary", "address"}
CITATION = re.compile(r"\[[^\[\]]{1,200}#\d+\]")
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
TRAILING_ZEROS = re.compile(r"(?<=\d)(?:\.0{1,3}|(\.\d{1,2}?)0{1,2})(?!\d)")
NEEDLESS_SPACE = re.compile(r" (?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) ")


def says(text: str, expected: str) -> bool:
    """Whether the text holds one of the alternatives. "7" is not found in "17" or in "7.5"."""
    plain = _plain(CITATION.sub(" ", text))
    return any(_holds(plain, _plain(choice)) for choice in alternatives(expected))


def matches(expected: Any, actual: Any, name: str = "") -> bool:
    """A subset match. Lists must pair off one for one, in any order."""
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(
            matches(value, actual.get(key), key) for key, value in expected.items()
        )
    if isinstance(expected, list):
        return isinstance(actual, list) and _pair_off(expected, actual)
    if expected is None or actual is None:
        return expected is actual
    if name == "order_id":
        return order_key(str(actual)) in map(order_key, alternatives(str(expected)))
    if name in FREE_TEXT:
        return says(str(actual), str(expected))
    if name == "amount":
        try:
            return Decimal(str(actual)) in map(Decimal, alternatives(str(expected)))
        except InvalidOperation:
            return False
    return str(actual).casefold() in alternatives(str(expected).casefold())


def _plain(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
    return NEEDLESS_SPACE.sub("", TRAILING_ZEROS.sub(r"\1", THOUSANDS.sub("", text)))


def _holds(text: str, phrase: str) -> bool:
    before = r"(?<!\d)(?<!\d\.)" if phrase[:1].isdigit() else ""
    after = r"(?!\.?\d)" if phrase[-1:].isdigit() else ""
    return bool(re.search(before + re.escape(phrase) + after, text))


def _pair_off(expected: list[Any], actual: list[Any]) -> bool:
    """Bipartite matching, so that a loose expectation cannot use up a row that another needs."""
    taken_by: dict[int, int] = {}

    def place(wanted: int, tried: set[int]) -> bool:
        for row, value in enumerate(actual):
            if row not in tried and matches(expected[wanted], value):
                tried.add(row)
                if row not in taken_by or place(taken_by[row], tried):
                    taken_by[row] = wanted
                    return True
        return False

    return len(expected) == len(actual) and all(place(n, set()) for n in range(len(expected)))
