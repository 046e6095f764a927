import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any
from uuid import UUID

import numpy as np

from policies.embeddings import closeness, stored_vectors
from policies.models import PolicyVersion, SynonymGroup
from policies.passages import Passage
from policies.ranking.postings import Scores
from policies.ranking.ranker import MAX_QUESTION_LENGTH, THRESHOLD, Ranker, best, read_text
from policies.ranking.thesaurus import Group, Thesaurus
from policies.ranking.tokens import main_language
from policies.text import HAN_CHARACTER
from policies.versions import current_version

MAX_HITS = 3
MEANING_WEIGHT = 0.4
# What a translation must score on the original's text and on the question, added together.
TRANSLATION_FROM = 0.35


@dataclass(frozen=True)
class Hit:
    id: str
    document: str
    heading: str
    text: str
    score: float
    version: int

    def facts(self) -> dict[str, Any]:
        return dict(vars(self))


def search(question: str, *, now: datetime, language: str | None = None) -> list[Hit]:
    """The passages that answer the question, best first; none if nothing fits."""
    return corpus_of(current_version(now)).search(question, language=language)


class Corpus:
    """One version's passages, ready to be searched from any thread."""

    def __init__(self, passages: Sequence[Passage], *, version: int) -> None:
        self.passages = passages
        self._version = version
        groups = SynonymGroup.objects.values_list("phrases", "broad")
        self.ranker = Ranker(
            [passage.text for passage in passages],
            headings=[passage.headings for passage in passages],
            thesaurus=_thesaurus(tuple(Group(*row) for row in groups)),
            read=_read_passage,
        )
        self.languages = np.array(
            [main_language(p.text_with_heading) for p in passages], dtype="U2"
        )
        self._vectors = stored_vectors(passages)
        self._likeness = lru_cache(maxsize=128)(self._compute_likeness)

    def search(
        self,
        question: str,
        *,
        language: str | None = None,
        threshold: float = THRESHOLD,
    ) -> list[Hit]:
        scores = self._scores(question[:MAX_QUESTION_LENGTH])
        language = language or ("zh" if HAN_CHARACTER.search(question) else "en")
        in_language = scores * (self.languages == language)
        if scores.max(initial=0) >= THRESHOLD and scores.max() > in_language.max():
            translation = self._translation(int(scores.argmax()), fit=in_language)
            if translation is not None:
                in_language[translation] = scores.max()
        if in_language.max(initial=0) >= THRESHOLD:
            scores = in_language
        return [self.hit(*found) for found in best(scores, limit=MAX_HITS, threshold=threshold)]

    def hit(self, row: int, score: float) -> Hit:
        passage = self.passages[row]
        return Hit(
            passage.id, passage.document, passage.heading, passage.text, score, self._version
        )

    def _translation(self, row: int, *, fit: Scores) -> int | None:
        """The passage that says the same in the other language: each is most like the other."""
        likeness = self._likeness(row)
        other = int((likeness * fit).argmax())
        close = likeness[other] + fit[other] >= TRANSLATION_FROM
        return other if close and self._likeness(other).argmax() == row else None

    def _compute_likeness(self, row: int) -> Scores:
        scores = self.ranker.scores(self.passages[row].text_with_heading)
        return np.where(self.languages == self.languages[row], 0, scores)

    def _scores(self, question: str) -> Scores:
        words = self.ranker.scores(question)
        if self._vectors is None or not question.strip():
            return words
        meaning = closeness(question, self._vectors)
        return words if meaning is None else np.minimum(words + MEANING_WEIGHT * meaning, 1)


_building = threading.Lock()


def corpus_of(version: PolicyVersion) -> Corpus:
    # After a change, one thread builds the index and the others use its work.
    with _building:
        return _load_corpus(version, version.revision)


@lru_cache(maxsize=8)
def _load_corpus(version: PolicyVersion, revision: UUID) -> Corpus:
    return Corpus(version.contents().passages, version=version.pk)


_thesaurus = lru_cache(maxsize=1)(Thesaurus)
# A new version shares most of its passages with the last, so indexing it is mostly a sort.
_read_passage = lru_cache(maxsize=30_000)(read_text)
