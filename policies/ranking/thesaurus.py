import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path

from policies.ranking.tokens import Phrase, tokenize
from policies.text import HAN_CHARACTER

DATA = Path(__file__).parent
SEPARATOR = re.compile(r"[,，、;；\n]")
MAX_PHRASE_TOKENS = 12
MIN_TYPO_LENGTH = 5

# How much a part of a question says about what is asked.
TOPIC_WEIGHT = 1.0
WORD_WEIGHT = 0.4
BROAD_WEIGHT = 0.4
FRAGMENT_WEIGHT = 0.12


@dataclass(frozen=True)
class Group:
    """Phrases that mean the same. Broad ones, such as "order", come up whatever is asked."""

    phrases: str
    broad: bool = False


@dataclass(frozen=True)
class Term:
    phrase: Phrase
    weight: float
    synonyms: frozenset[Phrase] = frozenset()

    @property
    def parts(self) -> list[Phrase]:
        """What to look for in a text that lacks the whole: words, or Chinese bigrams."""
        if len(self.phrase) < 2:
            return []
        # Single characters are a last resort, for a word with no known synonym.
        if HAN_CHARACTER.match(self.phrase[-1]) and (len(self.phrase) > 2 or self.synonyms):
            return [pair for pair in pairwise(self.phrase) if not _says_nothing(pair)]
        return [(token,) for token in self.phrase if not _says_nothing((token,))]


class Thesaurus:
    """Reads a question as weighted terms: known phrases first, then its other words."""

    def __init__(self, groups: Iterable[Group]) -> None:
        synonyms: dict[Phrase, set[Phrase]] = defaultdict(set)
        broad: set[Phrase] = set()
        for group in groups:
            phrases = set(map(tokenize, split_phrases(group.phrases))) - {()}
            for phrase in phrases:
                # A lone character says enough in a question, but is part of too many other words.
                synonyms[phrase] |= {other for other in phrases if len("".join(other)) > 1}
            if group.broad:
                broad |= phrases
        self._terms = {
            phrase: Term(phrase, BROAD_WEIGHT if phrase in broad else TOPIC_WEIGHT, frozenset(same))
            for phrase, same in synonyms.items()
        }
        self._first_tokens = {phrase[0] for phrase in self._terms}
        self._typos = {
            typo: phrase[0]
            for phrase in self._terms
            if len(phrase) == 1 and len(phrase[0]) >= MIN_TYPO_LENGTH
            for typo in _typos_of(phrase[0])
        }

    def respell(self, word: str) -> str:
        """The known word that this one misspells, else the word itself."""
        if word in self._first_tokens or _says_nothing((word,)):
            return word
        return self._typos.get(word, word)

    def terms(self, tokens: Phrase) -> list[Term]:
        terms: list[Term] = []
        start = position = 0
        while position < len(tokens):
            if known := self._longest_at(tokens, position):
                terms += [*_plain_terms(tokens[start:position]), known, *self._topics_in(known)]
                start = position = position + len(known.phrase)
            else:
                position += 1
        terms += _plain_terms(tokens[start:])
        # Saying a thing twice, in whatever words, does not make it count twice.
        terms = list(dict.fromkeys(terms))
        times = Counter(term.synonyms or term.phrase for term in terms)
        return [replace(t, weight=t.weight / times[t.synonyms or t.phrase]) for t in terms]

    def _topics_in(self, term: Term) -> list[Term]:
        """A broad phrase such as "start a return" must not hide the topic that it names."""
        if term.weight != BROAD_WEIGHT:
            return []
        phrase = term.phrase
        runs = [phrase[:-1], *(phrase[start:] for start in range(1, len(phrase)))]
        inner = (self._longest_at(run, 0) for run in runs if run)
        return [found for found in inner if found and found.weight == TOPIC_WEIGHT][:1]

    def _longest_at(self, tokens: Phrase, position: int) -> Term | None:
        if tokens[position] in self._first_tokens:
            for end in range(min(len(tokens), position + MAX_PHRASE_TOKENS), position, -1):
                if term := self._terms.get(tokens[position:end]):
                    return term
        return None


def split_phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in SEPARATOR.split(text) if phrase.strip()]


def shipped_groups() -> list[Group]:
    return [Group(line.lstrip("~ "), broad=line.startswith("~")) for line in _lines("synonyms.txt")]


@cache
def shipped_thesaurus() -> Thesaurus:
    return Thesaurus(shipped_groups())


def _plain_terms(tokens: Phrase) -> Iterator[Term]:
    for phrase in _words(tokens):
        if _says_nothing(phrase):
            continue
        text = "".join(phrase)
        if text.isalpha():
            yield Term(phrase, WORD_WEIGHT if len(text) > 1 else FRAGMENT_WEIGHT)
        elif text.isdigit() and len(text) <= 3:
            yield Term(phrase, FRAGMENT_WEIGHT)


def _says_nothing(phrase: Phrase) -> bool:
    return phrase in _stop_words() or all((token,) in _stop_words() for token in phrase)


def _words(tokens: Phrase) -> Iterator[Phrase]:
    for is_chinese, run in groupby(tokens, key=lambda token: bool(HAN_CHARACTER.match(token))):
        if is_chinese:
            # Loading its dictionary takes a moment, which an English shop need not spend.
            import rjieba

            yield from map(tuple, rjieba.cut("".join(run), False))
        else:
            yield from ((token,) for token in run)


def _typos_of(word: str) -> Iterator[str]:
    for i in range(1, len(word) - 1):
        yield word[:i] + word[i + 1 :]
        yield word[:i] + word[i + 1] + word[i] + word[i + 2 :]
        yield word[:i] + word[i] + word[i:]


@cache
def _stop_words() -> frozenset[Phrase]:
    return frozenset(tokenize(word) for line in _lines("stop_words.txt") for word in line.split())


def _lines(name: str) -> list[str]:
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
