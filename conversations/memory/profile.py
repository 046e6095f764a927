"""What is kept of a buyer between sessions. It holds no amount and no outcome."""

import re
from datetime import datetime
from functools import lru_cache

from pydantic import BaseModel

from conversations.intents import Intent
from conversations.memory.extracts import Extract
from conversations.memory.preferences import Preference, with_stated
from conversations.memory.summary import latest
from policies.ranking.ranker import Ranker, best

MOST_CONVERSATIONS = 20
MOST_TOPICS = 5
MOST_ORDERS = 5
MOST_QUOTES = 3
QUOTE_LENGTH = 120
MOST_RECALLED = 2
# Lower than for policies: a short quote covers less of a question, and is never given as an answer.
THRESHOLD = 0.1
FIGURE = re.compile(r"[A-Za-z#]{0,8}\d[\dA-Za-z]*(?:[.,:/-][\dA-Za-z]+)*")
WORD = re.compile(r"[^\W\d_]")


class Conversation(BaseModel):
    """Its lists are oldest first."""

    session_key: str
    at: datetime
    topics: list[Intent] = []
    order_ids: list[str] = []
    # The buyer's own words, masked and without figures.
    quotes: list[str] = []

    def add(self, turn: Extract) -> None:
        self.at = turn.at
        self.order_ids = latest(self.order_ids + turn.order_ids, MOST_ORDERS)
        if not turn.topic:
            return
        # The first words on a topic say what it is about. Later ones are "yes" and "the blue one".
        if turn.topic not in self.topics or turn.topic in (Intent.POLICY, Intent.STOCK):
            self.quotes = latest(self.quotes + _quote(turn), MOST_QUOTES)
        self.topics = latest([*self.topics, turn.topic], MOST_TOPICS)


class Profile(BaseModel):
    language: str = ""
    preferences: list[Preference] = []
    # Newest first.
    conversations: list[Conversation] = []

    @property
    def recent_topics(self) -> list[Intent]:
        topics = (topic for each in self.conversations for topic in reversed(each.topics))
        return list(dict.fromkeys(topics))[:MOST_TOPICS]

    def add(self, turns: list[Extract], *, session_key: str, language: str) -> None:
        by_key = {each.session_key: each for each in self.conversations}
        current = by_key.pop(session_key, Conversation(session_key=session_key, at=turns[0].at))
        for turn in turns:
            current.add(turn)
            self.preferences = with_stated(self.preferences, turn.question)
        others = list(by_key.values())
        if not self.language or all(current.at >= each.at for each in others):
            self.language = language
        kept = [current, *others] if current.topics or current.order_ids else others
        self.conversations = sorted(kept, key=lambda each: each.at, reverse=True)
        del self.conversations[MOST_CONVERSATIONS:]

    def relevant_to(self, question: str) -> list[Conversation]:
        if not self.conversations:
            return []
        texts = tuple("\n".join([*each.quotes, *each.order_ids]) for each in self.conversations)
        found = best(_ranker(texts).scores(question), limit=MOST_RECALLED, threshold=THRESHOLD)
        return [self.conversations[position] for position, _score in found]


# Every turn of a session searches the same earlier conversations.
_ranker = lru_cache(maxsize=256)(Ranker)


def _quote(turn: Extract) -> list[str]:
    # Masking cannot be sure to find every address, and this is where buyers type one.
    if turn.topic == Intent.CHANGE_ADDRESS:
        return []
    words = FIGURE.sub("…", " ".join(turn.question.split()))[:QUOTE_LENGTH]
    return [words] if WORD.search(words) else []
