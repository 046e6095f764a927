"""Keeps one process's classifier in step with the examples that staff have filed."""

from threading import Lock, Thread
from typing import Any

from django.db.models import Manager

from conversations.intents.classifier import Classifier, Example, built_in_examples
from conversations.intents.labels import Guess, Topic
from conversations.intents.text import fingerprint
from conversations.staff_edits import Watch
from tools.masking import mask_text

# The shop knows its buyers, so each of its examples counts as this many built-in ones.
FILED_WEIGHT = 3


class Learner:
    def __init__(self) -> None:
        self.classifier: Classifier | None = None
        self.filed: dict[str, Example] = {}
        self.training = Lock()
        self.watch = Watch(
            "conversations.IntentExample", stamp="filed_at", reload=self.load_examples
        )

    def classify(self, text: str) -> Guess:
        self.watch.check()
        if self.filed and (example := self.find_filed(text)):
            return Guess(example.topic.intent, example.topic, sure=True)
        return (self.classifier or self.prepare()).classify(text)

    def find_filed(self, text: str) -> Example | None:
        if example := self.filed.get(fingerprint(text)):
            return example
        # A message filed from a trace was already masked when staff saw it.
        masked = mask_text(text)
        return self.filed.get(fingerprint(masked)) if masked != text else None

    def prepare(self) -> Classifier:
        """Train, unless another thread already has."""
        with self.training:
            self.classifier = self.classifier or train(self.filed)
            return self.classifier

    def load_examples(self, examples: Manager[Any]) -> None:
        rows = examples.order_by("pk").values_list("fingerprint", "text", "topic")
        self.filed = {key: Example(text, Topic(topic)) for key, text, topic in rows}
        # Chat goes on with the old classifier meanwhile; the filed wordings already apply.
        Thread(target=self.retrain, args=[self.filed], name="intents", daemon=True).start()

    def retrain(self, filed: dict[str, Example]) -> None:
        with self.training:
            if filed is self.filed:
                self.classifier = train(filed)


def train(filed: dict[str, Example]) -> Classifier:
    examples = built_in_examples()
    if filed:
        examples = [example for example in examples if fingerprint(example.text) not in filed]
    return Classifier(examples + list(filed.values()) * FILED_WEIGHT)
