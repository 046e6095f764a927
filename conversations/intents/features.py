"""Turns the clauses of a message into the named features that the regression weighs."""

import tomllib
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from Stemmer import Stemmer

from conversations.intents.text import split_words

# How many concepts ahead one is paired with.
PAIR_REACH = 4
# What a buyer can tell the agent not to do, and what may stand between "don't" and that.
REFUSABLE = frozenset({"refund", "return", "exchange", "cancel", "change", "person", "dispatch"})
TRANSPARENT = frozenset({"want", "help", "this", "claim", "contact", "article"})


class Phrase(NamedTuple):
    words: list[str]
    concept: str | None


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    # A Stemmer must not be shared between threads, and is cheap to make without its own cache.
    return str(Stemmer("english", 0).stemWord(word))


GROUPS = tomllib.loads(Path(__file__).with_name("concepts.toml").read_text(encoding="utf-8"))
COURTESIES = frozenset(GROUPS["courtesies"])
CONCEPTS = {
    tuple(map(stem, split_words(phrase))): concept
    for group in GROUPS.values()
    for concept, phrases in group.items()
    for phrase in phrases.split(",")
}
BEGINNINGS = {phrase[:length] for phrase in CONCEPTS for length in range(1, len(phrase) + 1)}


def phrases(words: list[str]) -> Iterator[Phrase]:
    """Cut words into the longest known phrases, each with its concept, and the words between."""
    stems = tuple(map(stem, words))
    start = 0
    while start < len(words):
        concept, end, reach = None, start + 1, start + 1
        while reach <= len(words) and stems[start:reach] in BEGINNINGS:
            if stems[start:reach] in CONCEPTS:
                concept, end = CONCEPTS[stems[start:reach]], reach
            reach += 1
        yield Phrase(words[start:end], concept)
        start = end


def negate(clause: Iterator[Phrase]) -> Iterator[Phrase]:
    """Rename what the buyer turns down, so that "don't refund" shares nothing with "refund"."""
    negated = False
    for phrase in clause:
        if negated and phrase.concept in REFUSABLE:
            yield Phrase([f"no_{phrase.concept}"], "refused")
            negated = False
        else:
            yield phrase
            negated = phrase.concept == "not" or (negated and phrase.concept in TRANSPARENT)


def features(clauses: list[list[str]]) -> set[str]:
    cut = [phrase for clause in clauses for phrase in negate(phrases(clause))]
    found = {f"<{concept}>" for _, concept in cut if concept in COURTESIES}
    # "Hello" and "thanks" are the message only when there is nothing else in it.
    cut = [phrase for phrase in cut if phrase.concept not in COURTESIES] or cut
    cut = [phrase for phrase in cut if phrase.concept != "article"]
    words = [word for phrase in cut for word in phrase.words]
    concepts = [f"<{concept}>" for _, concept in cut if concept]
    outline = [f"<{concept}>" if concept else stem(first) for (first, *_), concept in cut]

    found.update(words, map(stem, words), concepts)
    found.update(map(" ".join, pairwise(["^", *words, "$"])))
    found.update(map(" ".join, pairwise(["^", *outline, "$"])))
    for index, concept in enumerate(concepts, start=1):
        # A second copy makes a concept weigh more than any one of its words.
        found.add(f"{concept}+")
        for later in concepts[index : index + PAIR_REACH]:
            found.add(concept + later if concept < later else later + concept)
    # Many words and few concepts is how talk of something else looks.
    found.add(f"concepts={min(len(concepts), 3)}")
    found.add(f"strangers={min(len(cut) - len(concepts), 8) // 2}")
    return found
