"""One session in brief. Its size is bounded, however long the session runs."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from pydantic import BaseModel

from conversations.intents import Intent
from conversations.memory.extracts import Amount, Extract

MOST_QUESTIONS = 20
MOST_AMOUNTS = 30

Item = TypeVar("Item")


class Asked(BaseModel, frozen=True):
    turn: int
    topic: Intent
    order_id: str = ""


class Stated(Amount, frozen=True):
    turn: int


class Summary(BaseModel):
    """Oldest first. It says what was asked and quoted. What was done is the ledger's to say."""

    asked: list[Asked] = []
    amounts_stated: list[Stated] = []

    def add(self, turn: Extract) -> None:
        asked = [
            Asked(turn=turn.number, topic=turn.topic or Intent.OTHER, order_id=order_id)
            for order_id in turn.order_ids or [""]
            if order_id or (turn.topic and turn.question)
        ]
        self.asked = latest(
            self.asked + asked, MOST_QUESTIONS, key=lambda each: (each.topic, each.order_id)
        )
        # Reversed, so that a sum which a turn gave twice keeps the first of its sources.
        stated = [Stated(turn=turn.number, **dict(each)) for each in reversed(turn.amounts)]
        self.amounts_stated = latest(
            self.amounts_stated + latest(stated, MOST_AMOUNTS, key=_sum),
            MOST_AMOUNTS,
            key=lambda each: (each.source, _sum(each)),
        )

    def before(self, turn: int) -> "Summary":
        return Summary(
            asked=[each for each in self.asked if each.turn < turn],
            amounts_stated=[each for each in self.amounts_stated if each.turn < turn],
        )


def latest(
    items: Iterable[Item], most: int, *, key: Callable[[Item], Hashable] = lambda item: item
) -> list[Item]:
    """The last so many distinct items, each in the place where it came last."""
    kept: dict[Hashable, Item] = {}
    for item in items:
        kept.pop(key(item), None)
        kept[key(item)] = item
    return list(kept.values())[-most:]


def _sum(stated: Amount) -> tuple[str, str]:
    return stated.order_id, stated.amount
