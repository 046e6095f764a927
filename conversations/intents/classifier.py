from pathlib import Path
from typing import NamedTuple

import numpy as np

from conversations.intents.features import features
from conversations.intents.labels import Guess, Intent, Topic
from conversations.intents.regression import Regression
from conversations.intents.spelling import Speller
from conversations.intents.text import split_clauses
from conversations.intents.two_requests import read_halves

TOPICS = list(Topic)
INTENTS = list(Intent)
# MEMBERSHIP[i, t] is 1 where topic t belongs to intent i.
MEMBERSHIP = np.array([[t.intent == i for t in TOPICS] for i in INTENTS], np.float32)
SURE_FROM = 0.5
# Buyers put the request first or last, so of a long message only this much of each end is read.
END_LENGTH = 120


class Example(NamedTuple):
    text: str
    topic: Topic


def built_in_examples() -> list[Example]:
    return [
        Example(line, Topic(path.stem))
        for path in sorted(Path(__file__).with_name("examples").glob("*/*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]


class Classifier:
    def __init__(self, examples: list[Example]) -> None:
        messages = [split_clauses(example.text) for example in examples]
        self.speller = Speller(word for each in messages for clause in each for word in clause)
        self.regression = Regression(
            [features(clauses) for clauses in messages],
            [TOPICS.index(example.topic) for example in examples],
            len(TOPICS),
        )

    def classify(self, text: str) -> Guess:
        if len(text) > 2 * END_LENGTH:
            text = f"{text[:END_LENGTH]}\n{text[-END_LENGTH:]}"
        return read_halves(text, self.read) or self.read(text)

    def read(self, text: str) -> Guess:
        """The likeliest reading of the text as a single request."""
        clauses = [list(map(self.speller.correct, clause)) for clause in split_clauses(text)]
        if not clauses:
            return Guess(Intent.OTHER, Topic.OTHER, sure=False, confidence=0.0)
        by_topic = self.regression.probabilities(features(clauses))
        by_intent = MEMBERSHIP @ by_topic
        best, *others = (-by_intent).argsort()[:3].tolist()
        confidence = float(by_intent[best])
        return Guess(
            intent=INTENTS[best],
            topic=TOPICS[(by_topic * MEMBERSHIP[best]).argmax()],
            sure=confidence >= SURE_FROM,
            alternatives=tuple(INTENTS[index] for index in others),
            confidence=confidence,
        )
