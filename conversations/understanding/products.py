"""Finding the goods that a buyer names in their own words, and how many of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from conversations.numerals import spell_in_digits
from conversations.understanding.details import REASONS
from conversations.understanding.figures import asked_amount, lone_sum, split_unit
from conversations.understanding.terms import Terms, read_terms
from policies.ranking.tokens import tokenize
from policies.text import normalise
from tools.facts import Facts

IDIOMS = {"count_0": 0, "count_1": 1, "count_2": 2}
COUNTS = ("numeral", *IDIOMS)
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


class Uncounted(Unclear):
    """It is plain which goods, and not how many of them."""

    def __init__(self, line: Facts) -> None:
        self.line = line


def mentions(terms: Terms, lines: Sequence[Facts]) -> list[Mention]:
    """The lines that the message names. "Blue mug" names the blue mug and not the red one."""
    said = dict(_naming_words(terms))
    found = []
    for line in lines:
        if shared := _names(line["title"], line["sku"]).intersection(said):
            places = [said[word] for word in shared]
            found.append(Mention(line, shared, min(places), max(places)))
    best = [one for one in found if not any(_says_more(other, one) for other in found)]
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
        return _left_uncounted(said[:-1], lines)
    count = _last_count(terms, range(len(terms.row)))
    if count is None:
        count = _bare_count(said, lines)
    if count == 0:
        raise Unclear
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
        return _left_uncounted(said[:-1], lines)


def _left_uncounted(said: Sequence[str], lines: Sequence[Facts]) -> dict[str, int | None]:
    """The goods of which the buyer was asked "how many?", if they were."""
    try:
        wanted_items(said, lines)
    except Uncounted as uncounted:
        return {uncounted.line["sku"]: None}
    except Unclear:
        pass
    return {}


def _bare_count(said: Sequence[str], lines: Sequence[Facts]) -> int | None:
    """A number by itself counts goods if it answers "how many?", or corrects a count."""
    terms = read_terms(said[-1])
    number = lone_sum(terms)
    if number is None or number % 1:
        return None
    corrects = terms.has("correction") and not asked_amount(terms)
    if _left_uncounted(said[:-1], lines) or (
        corrects and any(_earlier_items(said, lines).values())
    ):
        return int(number)
    return None


def _says_more(one: Mention, other: Mention) -> bool:
    """True of "blue mug" beside "mug", and of 茶杯 beside 茶."""
    parts = one.words | {part for word in one.words if not word.isascii() for part in word}
    overlap = one.first - 1 <= other.last <= one.last
    return other.words < one.words or (overlap and other.words <= parts - one.words)


def _named_items(
    terms: Terms, named: list[Mention], lines: Sequence[Facts]
) -> dict[str, int | None]:
    if len({one.words for one in named}) < len({one.line["sku"] for one in named}):
        if not terms.has("everything"):
            raise Unclear
    elif len(named) == 1 and _stands_for_its_order(terms, named[0]):
        return {}
    returned = _at_issue(terms, [one for one in named if not _is_kept(terms, one)])
    if not returned:
        kept = {one.line["sku"] for one in named}
        rest = [line["sku"] for line in lines if line["sku"] not in kept]
        # "The pot is fine" asks for nothing back, where "keep the pot" leaves the rest.
        if rest and (terms.has("refund", "return", "everything") or not terms.has("sound")):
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
        several = any(terms[i].is_a("several") and not terms[i + 1].is_a("unit") for i in places)
        if count is None and several and one.line["quantity"] > 1:
            raise Uncounted(one.line)
        if count != 0:
            wanted[one.line["sku"]] = count
    if not wanted:
        raise Uncounted(returned[0].line)
    return wanted


def _at_issue(terms: Terms, named: list[Mention]) -> list[Mention]:
    """Without the goods that come up in passing, as in "refund the mug, the pot is lovely"."""
    names = {place for one in named for place in range(one.first - 1, one.last + 1)}

    def is_complained_of(one: Mention) -> bool:
        return any(terms[i].is_a("refund", "return", *REASONS) for i in _clause(terms, one.first))

    def is_listed(one: Mention) -> bool:
        clause = _clause(terms, one.first)
        return any(terms[i].is_a("addition") for i in clause) or all(
            i in names or terms[i].is_a("likewise", "figure", "measure", "sign_off", *COUNTS)
            for i in clause
        )

    def asks_for_the_order(verb: int) -> bool:
        clause = _clause(terms, verb)
        return any(terms[i].is_a("figure", "order") for i in clause) and not any(
            one.first in clause for one in named
        )

    verbs = [i for i, term in enumerate(terms.row) if term.is_a("refund", "return")]
    whole = terms.has("everything") or any(map(asks_for_the_order, verbs))
    if whole or not any(map(is_complained_of, named)):
        return named
    return [one for one in named if is_complained_of(one) or is_listed(one)]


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
    counts = (_count_at(terms, index) for index in reversed(places))
    return next((count for count in counts if count is not None), None)


def _count_at(terms: Terms, index: int) -> int | None:
    term, previous, following = terms[index], terms[index - 1], terms[index + 1]
    points = previous.is_a("this") and previous.key != "it"
    if following.is_a("unit", "currency") or previous.is_a("currency", "order") or points:
        return None
    if term.is_a("figure"):
        digits, unit = split_unit(term.key)
        counts = "measure" in unit | following.kinds | previous.kinds or not following.kinds
        small = digits.isdecimal() and len(digits) <= 3 and "unit" not in unit
        return int(digits) if counts and small else None
    if term.key.isascii():
        # "The teapot one" counts nothing.
        counts = bool(previous.kinds) and previous.key != "the"
    else:
        counts = following.is_a("measure") or term.is_a(*IDIOMS)
    return _in_words(terms, index) if counts and term.is_a(*COUNTS) else None


def _in_words(terms: Terms, last: int) -> int | None:
    """The count that ends at this term, as in "twenty four" and 十二."""
    if not terms[last].is_a("numeral"):
        return next(count for kind, count in IDIOMS.items() if terms[last].is_a(kind))
    first = last
    while terms[first - 1].is_a("numeral"):
        first -= 1
    words = normalise(terms.written(terms[first], terms[last]))
    unit = " units" if words.isascii() else "件"
    digits = spell_in_digits(words + unit).removesuffix(unit)
    # 两三个 is a range, which is as good as no count.
    return int(digits) if digits.isdecimal() else 0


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
