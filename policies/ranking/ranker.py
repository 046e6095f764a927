import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from policies.ranking.postings import Hashes, Postings, Scores, hash_tokens
from policies.ranking.thesaurus import Term, Thesaurus, shipped_thesaurus
from policies.ranking.tokens import Phrase, tokenize

THRESHOLD = 0.25
RUNNER_UP_SHARE = 0.5
MAX_QUESTION_LENGTH = 500

K1 = 0.9
B = 0.4
TITLE_WEIGHT = 2.5
TITLE_B = 0.6
CONTEXT_WEIGHT = 0.5
SYNONYM_WEIGHT = 0.6
PART_WEIGHT = 0.6
PAIR_WEIGHT = 0.08
LEAST_RARITY = 0.45
# A question made only of weak words must not score well just because all of them match.
DOUBT = 0.3


def read_text(text: str) -> Hashes:
    return hash_tokens(tokenize(text))


class Ranker:
    """BM25F over any texts, in Chinese and English, with synonyms.

    A score is the share of the question that a text accounts for, from 0 to 1. It does not grow
    with the number of texts, so one threshold serves a page and a library.
    """

    def __init__(
        self,
        texts: Sequence[str],
        *,
        headings: Sequence[Sequence[str]] | None = None,
        thesaurus: Thesaurus | None = None,
        read: Callable[[str], Hashes] = read_text,
    ) -> None:
        """`read` may be a cached `read_text`, for a caller that indexes the same texts again."""
        self._size = len(texts)
        self._thesaurus = thesaurus or shipped_thesaurus()
        body = Postings([read(text) for text in texts])
        self._fields = [(body, _by_length(body, B))]
        if headings:
            titles = Postings([read("".join(path[-1:])) for path in headings])
            contexts = Postings([read("\n".join(path[:-1])) for path in headings])
            self._fields += [
                (titles, TITLE_WEIGHT * _by_length(titles, TITLE_B)),
                (contexts, CONTEXT_WEIGHT * _by_length(contexts, 0)),
            ]
        self._match = lru_cache(maxsize=512)(self._compute_match)
        self._count = lru_cache(maxsize=512)(self._compute_count)

    def top(self, question: str, *, limit: int = 3) -> list[tuple[int, float]]:
        """The best texts' positions and scores, or nothing if even the best fits poorly."""
        return best(self.scores(question), limit=limit)

    def scores(self, question: str) -> Scores:
        tokens = tuple(map(self._respell, tokenize(question[:MAX_QUESTION_LENGTH])))
        terms = self._thesaurus.terms(tokens)
        total, possible = self._zeros(), DOUBT
        for term in terms:
            match, rarity = self._match(term)
            total += term.weight * rarity * match
            possible += term.weight * rarity
        for pair in {(a.phrase[-1], b.phrase[0]) for a, b in pairwise(terms)}:
            if (counts := self._count(pair)) is not None:
                total += PAIR_WEIGHT * _saturate(counts)
        return np.minimum(total / possible, 1)

    def _respell(self, token: str) -> str:
        guess = self._thesaurus.respell(token)
        return guess if guess != token and self._count((token,)) is None else token

    def _compute_match(self, term: Term) -> tuple[Scores, float]:
        counts = self._zeros()
        for phrase in term.synonyms | {term.phrase}:
            if (found := self._compute_count(phrase)) is not None:
                weight = 1 if phrase == term.phrase else SYNONYM_WEIGHT
                counts = np.maximum(counts, weight * found)
        match = _saturate(counts)
        if parts := term.parts:
            match = np.maximum(match, PART_WEIGHT * self._match_parts(parts))
        # A mention in an outer heading alone does not make a term common.
        return match, self._rarity(int(np.count_nonzero(counts > CONTEXT_WEIGHT)))

    def _match_parts(self, parts: list[Phrase]) -> Scores:
        """Squared, so that all the parts in another order count for much more than half do."""
        found = [counts for part in parts if (counts := self._count(part)) is not None]
        share = sum((counts > 0 for counts in found), self._zeros()) / max(len(parts), 2)
        return (share * sum(map(_saturate, found), self._zeros()) / len(parts)).astype(np.float32)

    def _compute_count(self, phrase: Phrase) -> Scores | None:
        found = [
            counts * weight
            for postings, weight in self._fields
            if (counts := postings.count(phrase)) is not None
        ]
        return sum(found, self._zeros()) if found else None

    def _rarity(self, matches: int) -> float:
        """Inverse document frequency, scaled so that one text in 40, or fewer, gives 1."""
        share = max(matches, 1) / (self._size + 10)
        return LEAST_RARITY + (1 - LEAST_RARITY) * min(1, math.log(share, 1 / 40))

    def _zeros(self) -> Scores:
        return np.zeros(self._size, dtype=np.float32)


def best(scores: Scores, *, limit: int, threshold: float = THRESHOLD) -> list[tuple[int, float]]:
    top_score = float(scores.max(initial=0))
    if top_score == 0 or top_score < threshold:
        return []
    rows = np.flatnonzero(scores >= top_score * RUNNER_UP_SHARE)
    rows = rows[np.argsort(-scores[rows], kind="stable")[:limit]]
    return [(int(row), round(float(scores[row]), 3)) for row in rows]


def _saturate(counts: Scores) -> Scores:
    return counts / (counts + K1)


def _by_length(field: Postings, b: float) -> Scores:
    average = max(field.lengths.sum() / max(len(field.lengths), 1), 1)
    return (1 / (1 - b + b * field.lengths / average)).astype(np.float32)
