"""Multinomial logistic regression over sets of named features, small enough to fit at start-up."""

import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

EPOCHS = 6
BATCHES = 192
LEARNING_RATE = 2.5
# Added to Adagrad's sums, so that a feature seen once takes a small step and not a full one.
DAMPING = 0.2


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def deal(samples: Sequence[set[str]]) -> dict[int, list[int]]:
    """Batches by content, not by lot, so that a new example changes only what resembles it."""
    batches = defaultdict(list)
    for index, sample in enumerate(samples):
        batches[zlib.crc32("".join(sorted(sample)).encode()) % BATCHES].append(index)
    return batches


class Regression:
    def __init__(self, samples: Sequence[set[str]], labels: Sequence[int], classes: int) -> None:
        self.rows = {name: row for row, name in enumerate(sorted(set().union(*samples)))}
        self.weights = np.zeros((len(self.rows), classes), np.float32)
        targets = np.eye(classes, dtype=np.float32)[list(labels)]
        # Seeded, so that every process learns the same weights.
        random = np.random.default_rng(0)
        batches = {
            number: (*self.encode([samples[index] for index in batch]), targets[batch])
            for number, batch in deal(samples).items()
        }
        squares = np.full(len(self.rows), DAMPING, np.float32)
        for _ in range(EPOCHS):
            for number in filter(batches.__contains__, random.permutation(BATCHES).tolist()):
                rows, inputs, target = batches[number]
                weights = self.weights[rows]
                gradient = inputs.T @ (softmax(inputs @ weights) - target)
                squares[rows] += np.einsum("ij,ij->i", gradient, gradient)
                steps = LEARNING_RATE / np.sqrt(squares[rows])
                self.weights[rows] = weights - gradient * steps[:, None]

    def encode(self, samples: list[set[str]]) -> tuple[NDArray[np.intp], Floats]:
        """The rows of weights that a batch touches, and its unit vectors over those rows alone."""
        sizes = np.array([len(sample) for sample in samples])
        used = [self.rows[name] for sample in samples for name in sample]
        rows, columns = np.unique(used, return_inverse=True)
        inputs = np.zeros((len(samples), len(rows)), np.float32)
        inputs[np.repeat(np.arange(len(samples)), sizes), columns] = np.repeat(sizes**-0.5, sizes)
        return rows, inputs

    def probabilities(self, sample: set[str]) -> Floats:
        rows = sorted(self.rows[name] for name in sample if name in self.rows)
        # Unknown features count towards the length, so unfamiliar text gets less confidence.
        return softmax(self.weights.take(rows, axis=0).sum(axis=0) * len(sample) ** -0.5)
