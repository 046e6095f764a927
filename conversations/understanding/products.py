"""Finding the goods that a buyer names in their own words, and how many of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from conversations.understanding.details import REASONS
from conversations.understanding.figures import split_unit
from conversations.understanding.terms import Terms, read_terms
from policies.ranking.tokens import tokenize
from tools.facts import Facts

COUNTS = {f"count_{count}": count for count in range(1, 7)}
LOOK_AHEAD = 8


@dataclass(frozen=True)
class Mention:
    line: Facts
    # The words that name it, and where the first and the last of them stand.
    words: frozenset[str]
    first: int
    last: int


class Unclear(Exception):
    """The buyer means some of the goods, and it is not plain which."""


def mentions(terms: Terms, lines: Sequence[Facts]) -> list[Mention]:
    """The lines that the message names. "Blue mug" names the blue mug and not the red one."""
    said = dict(_naming_words(terms))
    found = []
    for line in lines:
        if shared := _names(line["title"], line["sku"]).intersection(said):
            places = [said[word] for word in shared]
            found.append(Mention(line, shared, min(places), max(places)))
    best = [one for one in found if not any(one.words < other.words for other in found)]
    return sorted(best, key=lambda mention: mention.first)


def is_product_code(code: str, lines: Sequence[Facts]) -> bool:
    return any(code.casefold() in _names(line["title"], line["sku"]) for line in lines)


def wanted_items(said: Sequence[str], lines: Sequence[Facts]) -> dict[str, int | None]:
    """Quantities by SKU, None where the buyer gave none. Empty means the whole order."""
    if not said:
        return {}
    terms = read_terms(said[-1])
    if named := mentions(terms, lines):
        wanted = _named_items(terms, named, lines)
        return _earlier_items(said, lines) | wanted if terms.has("addition") else wanted
    keeps_some = any(_keeps(terms, index) for index in range(len(terms.row)))
    if terms.has("everything") and not keeps_some:
        return {}
    count = _last_count(terms, range(len(terms.row)))
    if not count and not terms.has("only"):
        earlier = wanted_items(said[:-1], lines)
        if keeps_some and not earlier and len(lines) > 1:
            raise Unclear
        return earlier

    skus = list(_earlier_items(said, lines)) or [line["sku"] for line in lines]
    if len(skus) == 1 and count:
        return {skus[0]: count}
    if len(lines) > 1 and (terms.has("only") or keeps_some or count == 1):
        raise Unclear
    return {}


def product_name(terms: Terms) -> str:
    """The stretch of a message that is neither filler nor shop talk, as the buyer wrote it."""
    words = [term for term in terms.row if not term.kinds or term.is_a("figure")]
    return terms.written(words[0], words[-1]) if words else ""


def _earlier_items(said: Sequence[str], lines: Sequence[Facts]) -> dict[str, int | None]:
    try:
        return wanted_items(said[:-1], lines)
    except Unclear:
        return {}


def _named_items(
    terms: Terms, named: list[Mention], lines: Sequence[Facts]
) -> dict[str, int | None]:
    if len({one.words for one in named}) < len({one.line["sku"] for one in named}):
        if not terms.has("everything"):
            raise Unclear
    elif len(named) == 1 and _stands_for_its_order(terms, named[0]):
        return {}
    returned = [one for one in named if not _is_kept(terms, one)]
    if not returned:
        kept = {one.line["sku"] for one in named}
        if rest := [line["sku"] for line in lines if line["sku"] not in kept]:
            return dict.fromkeys(rest)
        if sum(line["quantity"] for line in lines) == 1 and terms.affirms("return"):
            return {}
        raise Unclear

    wanted: dict[str, int | None] = {}
    for one in returned:
        clause = _clause(terms, one.first)
        start = max([clause.start, *(other.last + 1 for other in named if other.last < one.first)])
        alone = sum(other.first in clause for other in named) == 1
        places = clause if alone else range(start, one.first)
        # In "I bought two bowls and one is cracked", the later count is the one to return.
        count = _last_count(terms, range(len(terms.row)) if len(named) == 1 else places)
        if count is None and terms[one.first - 1].is_a("article"):
            count = 1
        wanted[one.line["sku"]] = count
    return wanted


def _stands_for_its_order(terms: Terms, mention: Mention) -> bool:
    """True of "the teapot order" and "茶壶那单"."""
    following = terms[mention.last + 1 + (terms[mention.last + 1].key == "的")]
    numbered = terms[mention.last + 2].is_a("figure")
    return (following.is_a("order") and not numbered) or following.key in ("那单", "这单")


def _is_kept(terms: Terms, mention: Mention) -> bool:
    """Whether the nearest verb in its clause keeps it, as in "return all but keep the bowl"."""
    verbs = [i for i in _clause(terms, mention.first) if terms[i].is_a("keep", "refund", "return")]
    nearest = min(verbs, key=lambda i: max(mention.first - i, 1.5 * (i - mention.last)), default=-1)
    return _keeps(terms, nearest) or terms.before(mention.first, "filler").key == "not"


def _keeps(terms: Terms, index: int) -> bool:
    """False of "I don't want to keep it", "it keeps leaking" and "it is fine but too small"."""
    if not terms[index].is_a("keep") or terms.written(terms[index]).lower() == "keeps":
        return False
    unwanted = terms[index - 1].key == "to" and terms[index - 2].is_a("changed_mind")
    if unwanted or terms.before(index, "filler").is_a("negation"):
        return False
    if not terms[index].is_a("sound"):
        return True
    ahead = range(index + 1, min(index + LOOK_AHEAD, len(terms.row)))
    said = [terms[i] for i in ahead if not terms[i].is_a("pause", "filler")]
    of_other_goods = any(not term.kinds or term.is_a("everything") for term in said[1:2])
    return not said or not said[0].is_a(*REASONS) or of_other_goods


def _clause(terms: Terms, index: int) -> range:
    start = end = index
    while not terms[start - 1].is_a("pause"):
        start -= 1
    while not terms[end].is_a("pause"):
        end += 1
    return range(start, end)


def _last_count(terms: Terms, places: range) -> int | None:
    return next(filter(None, (_count_at(terms, index) for index in reversed(places))), None)


def _count_at(terms: Terms, index: int) -> int | None:
    term, previous, following = terms[index], terms[index - 1], terms[index + 1]
    if following.is_a("unit", "currency") or previous.is_a("currency", "order", "this"):
        return None
    if term.is_a("figure"):
        digits, unit = split_unit(term.key)
        counts = "measure" in unit | following.kinds | previous.kinds or not following.kinds
        small = digits.isdecimal() and len(digits) <= 3 and "unit" not in unit
        return int(digits) if counts and small else None
    count = next((COUNTS[kind] for kind in term.kinds if kind in COUNTS), None)
    if term.key.isascii():
        # "The teapot one" counts nothing.
        return count if previous.kinds and previous.key != "the" else None
    return count if following.is_a("measure") else None


def _naming_words(terms: Terms) -> Iterator[tuple[str, int]]:
    """English words, codes, pairs of Chinese characters, and characters that stand alone."""
    for index, term in enumerate(terms.row):
        previous, following = terms[index - 1], terms[index + 1]
        is_code = term.is_a("figure") and not term.key.isdigit()
        if is_code or (not term.kinds and term.key.isascii()):
            yield term.key, index
        elif not term.kinds:
            yield previous.key[-1:] + term.key, index
            yield term.key + following.key[:1], index
            if following.kinds or following.key.isascii():
                yield term.key, index


@lru_cache(maxsize=4096)
def _names(title: str, sku: str) -> frozenset[str]:
    """A Chinese name ends in its noun, so that character names the product by itself."""
    tokens = tokenize(title)
    han = [token for token in tokens if not token.isascii()]
    pairs = (one + other for one, other in pairwise(tokens) if not (one + other).isascii())
    codes = (term.key for term in Terms(title).row if term.is_a("figure"))
    english = (token for token in tokens if token.isascii() and len(token) > 2)
    return frozenset([*english, *pairs, *han[-1:], *codes, sku.casefold()])
