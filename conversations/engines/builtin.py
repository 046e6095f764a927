from collections.abc import Generator

from conversations.engines.base import Situation, Step
from conversations.replies import say


class BuiltinEngine:
    name = "builtin"
    trusted = True

    def step(self, situation: Situation) -> Generator[str, None, Step]:
        text = say("trouble", situation.language)
        yield text
        return Step(text=text)
