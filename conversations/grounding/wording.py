"""Brings the many ways of writing one thing to a plain form, and cuts it into clauses."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TypeVar

from conversations.grounding.citations import cited_ids, without_citations
from conversations.numerals import spell_in_digits

Meaning = TypeVar("Meaning")

_REWRITES = {
    # A full-width comma never groups thousands.
    "，": ", ",
    "’": "'",
    "–": "-",
    "‑": "-",
    "−": "-",
    "〜": "~",
    **dict.fromkeys("*`\\\u200b\u200c\u200d\u2060\ufeff\u00ad", ""),
}
_REWRITTEN = re.compile(f"[{re.escape(''.join(_REWRITES))}]")
_STARRED_DIGITS = re.compile(r"\*(?<=\w\*)\*{3,12}(?=\d)|\*(?<=\d\*)(?=\d)")
_UNDERSCORES = re.compile(r"_(?:(?<![a-z0-9]_)|(?![a-z0-9]))")
_STEM = re.compile(r"\b(?!(?:the|and|for|with|are|your?)\b)([a-z]{3,})|(?=([一-鿿]{2}))")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])\d{1,3}(?:\.\d{3}){0,3},\d\d(?![\d,]|\.\d)")
_SPACES = re.compile(r"\s{2,}|[^\S ]")
_CLAUSE_BREAK = re.compile(
    r", (?!20\d\d\b(?![.\d]))|,(?!\d)|;|—| - (?=(?:i|we|it|you|your|the)\b)|但是?|不过|所以|因此"
    r"| (?:but|so|while(?! i )|whereas|although|though|because|since(?! \d)) "
    r"| and (?=(?:i|we|it|you|your|they|a|an|no|the|is|has|was|will|should|can|order)\b)"
    r"| and (?=[¥$€£][\d.,]{1,16} (?:has|was|is|will) )"
)
# No clause that a person writes is this long, and the bound keeps every look around it constant.
REACH = 160


def plain(text: str) -> str:
    """Lower case, half-width, without Markdown emphasis, and with numbers in digits."""
    if "*" in text:
        text = _STARRED_DIGITS.sub(lambda stars: " x " if stars[0] == "*" else "...", text)
    text = _REWRITTEN.sub(lambda found: _REWRITES[found[0]], text)
    text = unicodedata.normalize("NFKC", text).lower()
    if "_" in text:
        text = _UNDERSCORES.sub("", text)
    if "€" in text or "eur" in text:
        text = _DECIMAL_COMMA.sub(lambda found: found[0].replace(".", "").replace(",", "."), text)
    return spell_in_digits(_SPACES.sub(" ", text).strip())


def any_of(*lists: str | Iterable[str]) -> str:
    """A pattern for comma-separated phrases. English ones match whole words only."""
    phrases = {p for item in lists for p in (split_list(item) if isinstance(item, str) else item)}
    # Grouping by first letter lets the regex engine skip most of a long list at each position.
    branches: dict[str, list[str]] = {}
    for phrase in sorted(phrases, key=lambda phrase: (-len(phrase), phrase)):
        end = "(?![a-z])" if "a" <= phrase[-1] <= "z" else ""
        branches.setdefault(phrase[0], []).append(re.escape(phrase[1:]) + end)
    groups = (
        f"{re.escape(first)}{'(?<![a-z].)' if 'a' <= first <= 'z' else ''}(?:{'|'.join(rests)})"
        for first, rests in branches.items()
    )
    return f"(?:{'|'.join(groups)})"


def split_list(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",") if phrase.strip()]


def by_phrase(table: Mapping[Meaning, str]) -> dict[str, Meaning]:
    """Turn a table of meanings and their phrases round, for looking a phrase up."""
    return {phrase: meaning for meaning, phrases in table.items() for phrase in split_list(phrases)}


def cue(*lists: str) -> re.Pattern[str]:
    return re.compile(any_of(*lists))


@lru_cache(maxsize=1024)
def stems(text: str) -> frozenset[str]:
    """What two texts on one subject share: words less any plural, and pairs of characters."""
    return frozenset(word.rstrip("s") or pair for word, pair in _STEM.findall(text))


class Sentence:
    """One sentence in plain form. Positions are those of `text`."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.citations = cited_ids(raw)
        self.text = plain(without_citations(raw))
        self._has: dict[re.Pattern[str], bool] = {}

    @cached_property
    def _breaks(self) -> list[tuple[int, int]]:
        found = (match.span() for match in _CLAUSE_BREAK.finditer(self.text))
        return [(0, 0), *found, (len(self.text), len(self.text))]

    def clause_span(self, position: int) -> tuple[int, int]:
        after = bisect_right(self._breaks, position, key=lambda span: span[0])
        start, end = self._breaks[after - 1][1], self._breaks[after][0]
        return max(start, position - REACH), min(end, position + REACH)

    def clause(self, position: int) -> str:
        return self.text[slice(*self.clause_span(position))]

    def before(self, position: int) -> str:
        """The words of a clause up to a position."""
        return self.text[self.clause_span(position)[0] : position]

    def has(self, pattern: re.Pattern[str]) -> bool:
        if pattern not in self._has:
            self._has[pattern] = bool(pattern.search(self.text))
        return self._has[pattern]

    def asks(self, position: int) -> bool:
        """Whether a position lies in a question. In "Shipped, anything else?" it does not."""
        if not self.text.endswith(("?", "吗", "吗。")):
            return False
        last_clause = self.clause_span(position)[1] == len(self.text)
        return last_clause or bool(_OPENS_QUESTION.match(self.text)) or self.has(_ASKS_TO_CONFIRM)


_OPENS_QUESTION = cue(
    "do, does, did, is, are, was, were, has, have, can, could, would, will, shall, should, may",
    "which, what, when, 请问, 是否, 您是",
)
_ASKS_TO_CONFIRM = cue("is that right, is that correct, right?, correct?, 对吗, 是吗, 还是")
