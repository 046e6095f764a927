from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from policies.ranking.tokens import Phrase

Scores = NDArray[np.float32]
Hashes = NDArray[np.int64]

ROW_BITS = 22
ROW_MASK = (1 << ROW_BITS) - 1
PAIR_FACTOR = 1_000_003
HASH_MASK = (1 << (63 - ROW_BITS)) - 1


def hash_tokens(tokens: Phrase) -> Hashes:
    return np.fromiter(map(hash, tokens), np.int64, len(tokens))


class Postings:
    """How often each token, and each pair of neighbours, occurs in each text.

    An entry is one integer, a hash above a row number, so building the index is a single sort.
    Longer phrases are looked up by their pairs, so it depends on no dictionary or synonym.
    """

    def __init__(self, texts: Sequence[Hashes]) -> None:
        self.lengths = np.array([len(tokens) for tokens in texts], dtype=np.int64)
        rows = np.repeat(np.arange(len(texts)), self.lengths)
        singles = np.concatenate([hash_tokens(()), *texts])
        together = rows[:-1] == rows[1:]
        pairs = (singles[:-1] * PAIR_FACTOR + singles[1:])[together]
        entries = (np.concatenate([singles, pairs]) & HASH_MASK) << ROW_BITS
        entries |= np.concatenate([rows, rows[1:][together]])
        self._entries, counts = np.unique(entries, return_counts=True)
        self._counts = counts.astype(np.float32)

    def count(self, phrase: Phrase) -> Scores | None:
        """The phrase's count in each text, or None if some part of it is in no text."""
        hashes = [hash(token) for token in phrase]
        found = None
        for key in [a * PAIR_FACTOR + b for a, b in pairwise(hashes)] or hashes:
            first = (key & HASH_MASK) << ROW_BITS
            start, end = self._entries.searchsorted((first, first | ROW_MASK))
            if start == end:
                return None
            counts = np.zeros(len(self.lengths), dtype=np.float32)
            counts[self._entries[start:end] & ROW_MASK] = self._counts[start:end]
            found = counts if found is None else np.minimum(found, counts)
        return found
