"""A message as a row of terms: phrases from the vocabulary, figures, and words of its own."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from functools import cache, cached_property, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from policies.ranking.tokens import tokenize
from policies.text import normalise
from tools.masking import Span, find_private

TOKEN = re.compile(
    r"(?P<figure>\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+(?:[.:/]\d+)+)"
    r"|(?P<latin>#?[a-z0-9]+(?:[-_'][a-z0-9]+)*)"
    r"|(?P<pause>[,.;!?。、\n])"
    r"|[^\W\d_]|[¥$€£₹%×:]"
)
DIGIT = re.compile(r"\d")
FIGURE, PAUSE, EDGE = frozenset({"figure"}), frozenset({"pause"}), frozenset({"pause", "edge"})
# "I don't want a refund" turns it down, where "I don't want a broken one" reports a fault.
REMEDIES = ("refund", "return", "exchange")


class Term(NamedTuple):
    """`kinds` is empty for a word that the vocabulary lacks. A figure is anything with a digit."""

    key: str
    kinds: frozenset[str]
    start: int
    end: int

    def is_a(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)


class Terms:
    def __init__(self, text: str) -> None:
        folded, narrow = normalise(text), unicodedata.normalize("NFKC", text)
        # Positions are those of the folded text, which a few letters, such as ß, lengthen.
        self.text = next((each for each in (text, narrow) if len(each) == len(folded)), folded)
        self.row = _join_phrases(_split(folded))
        self.kinds = frozenset().union(*(term.kinds for term in self.row))

    def __getitem__(self, index: int) -> Term:
        return self.row[index] if 0 <= index < len(self.row) else Term("", EDGE, 0, 0)

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def affirms(self, kind: str) -> bool:
        """True of "it's broken" and false of "it isn't broken"."""
        denials = ("negation", "declining") if kind in REMEDIES else ("negation",)
        return kind in self.kinds and any(
            term.is_a(kind) and not self.before(index, "filler").is_a(*denials)
            for index, term in enumerate(self.row)
        )

    def only(self, *kinds: str) -> bool:
        return all(term.is_a("pause", "filler", *kinds) for term in self.row)

    def before(self, index: int, *skipping: str) -> Term:
        """The term before this one, looking past up to two of the given kinds."""
        nearest = (self[index - step] for step in (1, 2))
        return next((term for term in nearest if not term.is_a(*skipping)), self[index - 3])

    def clauses(self) -> list[list[Term]]:
        stretches = groupby(self.row, key=lambda term: term.is_a("pause"))
        return [list(stretch) for is_pause, stretch in stretches if not is_pause]

    def own_words(self) -> list[Term]:
        return [term for term in self.row if not term.kinds]

    @cached_property
    def private(self) -> list[Span]:
        return find_private(self.text)

    def is_private(self, term: Term) -> bool:
        return any(span.start < term.end and term.start < span.end for span in self.private)

    def written(self, first: Term, last: Term | None = None) -> str:
        return self.text[first.start : (last or first).end]


read_terms = lru_cache(maxsize=256)(Terms)


def _split(folded: str) -> list[Term]:
    terms = []
    for token in TOKEN.finditer(folded):
        if token.lastgroup == "pause":
            terms.append(Term(token[0], PAUSE, *token.span()))
        elif DIGIT.search(token[0]):
            terms.append(Term(token[0], FIGURE, *token.span()))
        elif token.lastgroup == "latin":
            stems = _stems(token[0])
            terms += (Term(stem, frozenset(), *token.span()) for stem in stems)
        else:
            terms.append(Term(token[0], frozenset(), *token.span()))
    return terms


_stems = lru_cache(maxsize=4096)(tokenize)


def _join_phrases(words: list[Term]) -> list[Term]:
    phrases, longest_from = _vocabulary()
    keys = tuple(word.key for word in words)
    terms, index = [], 0
    while index < len(words):
        term, length = words[index], 1
        for size in range(min(longest_from.get(term.key, 0), len(words) - index), 0, -1):
            if kinds := phrases.get(phrase := keys[index : index + size]):
                end, length = words[index + size - 1].end, size
                term = Term("".join(phrase), kinds, term.start, end)
                break
        terms.append(term)
        index += length
    return terms


@cache
def _vocabulary() -> tuple[dict[tuple[str, ...], frozenset[str]], dict[str, int]]:
    """Each phrase's kinds, and the length of the longest phrase that starts with each word."""
    lists = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
    phrases: dict[tuple[str, ...], frozenset[str]] = defaultdict(frozenset)
    for kind, entries in lists.items():
        for entry in entries.split(","):
            phrases[tuple(word.key for word in _split(entry.strip()))] |= {kind}
    return dict(phrases), {phrase[0]: len(phrase) for phrase in sorted(phrases, key=len)}


def kinds_of(word: str) -> frozenset[str]:
    return _vocabulary()[0].get(_stems(word), frozenset())
