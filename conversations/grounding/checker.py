"""Runs every check on each sentence, of a whole reply or of a stream."""

import re
from collections.abc import Iterator

from conversations.grounding.claims.backing import ClaimChecker
from conversations.grounding.context import Context
from conversations.grounding.evidence import Evidence
from conversations.grounding.figures.backing import check_figures
from conversations.grounding.sentences import Splitter, split_sentences
from conversations.grounding.sources import check_sources
from conversations.grounding.violations import Violation
from conversations.grounding.wording import Sentence
from conversations.placeholders import PLACEHOLDER

_RAW = re.compile(
    r"""
      \{ \s{0,9} (?: ["'][\w ]{1,40}["']\s?: | $ | \{ ) | "[a-z_]{2,40}":\s?["\d\[{tfn]
    | ```(?:json|tool) | <\| | </?(?:tool|function|think|facts|context|staff|review)\w{0,20}[ >=]
    | \{[a-z_]{3,30}\}
    | \[ (?i:(?:your|insert|order|tracking|customer|refund)[ _][a-z _]{2,24}|amount|date|name)
      \] (?!\()
    | _ (?<=[a-z]_) (?:order|orders|shipping|policy|refund|status|address|stock|to_human) \(
    """,
    re.VERBOSE,
)


def check(text: str, evidence: Evidence) -> list[Violation]:
    """Everything in a reply that the evidence does not back, in order and each once."""
    checker = _Checker(evidence)
    found = (v for sentence in split_sentences(text) for v in checker.check(sentence))
    return list(dict.fromkeys(found))


class SentenceGate:
    """Lets a streamed reply through one checked sentence at a time, until one fails."""

    def __init__(self, evidence: Evidence) -> None:
        self.violations: list[Violation] = []
        self._checker = _Checker(evidence)
        self._splitter = Splitter()

    def feed(self, delta: str) -> str:
        """The text that is now safe to show."""
        return "".join(map(self._release, self._splitter.feed(delta)))

    def close(self) -> str:
        """The rest of the text, if it is safe to show."""
        return self._release(self._splitter.close())

    def _release(self, sentence: str) -> str:
        if not self.violations:
            self.violations += dict.fromkeys(self._checker.check(sentence))
        return "" if self.violations else sentence


class _Checker:
    def __init__(self, evidence: Evidence) -> None:
        self._context = Context(evidence)
        self._claims = ClaimChecker(self._context)

    def check(self, raw: str) -> Iterator[Violation]:
        if not raw.strip():
            return
        if internal := _RAW.search(raw) or ("_" in raw and PLACEHOLDER.search(raw)):
            yield Violation("raw", raw[internal.start() :][:60].strip())
            return
        self._context.advance(Sentence(raw))
        yield from check_sources(self._context)
        yield from check_figures(self._context)
        yield from self._claims.check()
