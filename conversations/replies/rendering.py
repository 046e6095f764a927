"""Filling in a reply. A template can name a fact and nothing more, so none can run or fail."""

import re
from collections.abc import Iterable
from functools import lru_cache

from conversations.replies.catalogue import PLACEHOLDER
from conversations.replies.editing import wordings

PASSAGE_NUMBER = re.compile(r"(?<=\S)#(?=\d)")


class Worded(str):
    """Text that the server has composed. Any other fact may be somebody's attempt to pose as it."""


def say(name: str, language: str, /, **facts: object) -> Worded:
    """A line whose facts are all empty is left out."""
    filled = []
    for line in _compile(wordings.text(name, language)):
        values = [_as_text(facts.get(placeholder)) for placeholder in line[1::2]]
        if any(values) or not values:
            parts = list(line)
            parts[1::2] = values
            filled.append("".join(parts).strip())
    return Worded("\n".join(filled))


def lines(parts: Iterable[str]) -> Worded:
    return Worded("\n".join(filter(None, parts)))


def paragraphs(parts: Iterable[str]) -> Worded:
    return Worded("\n\n".join(filter(None, parts)))


def sentences(language: str, *parts: str) -> Worded:
    return Worded(("" if language == "zh" else " ").join(filter(None, parts)))


def plain(text: str) -> str:
    """Keep somebody's text on one line, where it cannot pass for a term or a citation."""
    return PASSAGE_NUMBER.sub("＃", " ".join(text.split()))


def _as_text(fact: object) -> str:
    if isinstance(fact, Worded):
        return fact
    return "" if fact is None else plain(str(fact))


@lru_cache(maxsize=1024)
def _compile(text: str) -> list[list[str]]:
    """Each line as literal text and placeholders' names, in turn."""
    return [PLACEHOLDER.split(line) for line in text.splitlines()]
