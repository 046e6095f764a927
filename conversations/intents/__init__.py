"""What a buyer's message asks for, learned from the example utterances in `examples/`."""

from functools import cache

from conversations.intents.classifier import Classifier, built_in_examples
from conversations.intents.labels import Guess, Intent, Topic
from conversations.intents.text import normalise

__all__ = ["Guess", "Intent", "Topic", "classify", "normalise"]


@cache
def built_in() -> Classifier:
    return Classifier(built_in_examples())


def classify(text: str) -> Guess:
    return built_in().classify(text)
