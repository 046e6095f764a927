from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from conversations.intents.labels import Intent, Topic
from conversations.intents.text import normalise, tokens

TOPICS = list(Topic)


@dataclass(frozen=True)
class Guess:
    intent: Intent
    topic: Topic
    sure: bool
    alternatives: tuple[Intent, ...] = ()
    also: "Guess | None" = None


def features(text: str) -> set[str]:
    words = tokens(normalise(text))
    return {*words, *map(" ".join, pairwise(["^", *words, "$"]))}


class Classifier:
    def __init__(self, examples: list[tuple[str, Topic]]) -> None:
        counts = Counter((name, topic) for text, topic in examples for name in features(text))
        self.weights = {name: np.zeros(len(TOPICS)) for name, _ in counts}
        for (name, topic), count in counts.items():
            self.weights[name][TOPICS.index(topic)] = count
        for row in self.weights.values():
            row /= row.sum()

    def classify(self, text: str) -> Guess:
        rows = [self.weights[name] for name in features(text) if name in self.weights]
        scores = np.sum(rows or [np.zeros(len(TOPICS))], axis=0)
        ranked = [TOPICS[index] for index in np.argsort(-scores)]
        topic = ranked[0] if scores.max() > 0.3 else Topic.OTHER
        others = dict.fromkeys(each.intent for each in ranked if each.intent != topic.intent)
        return Guess(topic.intent, topic, bool(scores.max() > 0.6), tuple(others)[:2])


@cache
def built_in() -> Classifier:
    return Classifier(
        [
            (line, Topic(path.stem))
            for path in sorted((Path(__file__).parent / "examples").glob("*/*.txt"))
            for line in path.read_text(encoding="utf-8").splitlines()
        ]
    )
