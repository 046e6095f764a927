"""What a buyer's message asks for, learned from the example utterances in `examples/`."""

from conversations.intents.classifier import Guess, built_in
from conversations.intents.labels import Intent, Topic
from conversations.intents.text import normalise

__all__ = ["Guess", "Intent", "Topic", "classify", "normalise"]


def classify(text: str) -> Guess:
    return built_in().classify(text)
