"""What a buyer's message asks for, learned from `examples/` and from what staff have filed."""

from conversations.intents.labels import Guess, Intent, Topic
from conversations.intents.learning import Learner

__all__ = ["Guess", "Intent", "Topic", "classify", "learner"]

learner = Learner()


def classify(text: str) -> Guess:
    return learner.classify(text)
