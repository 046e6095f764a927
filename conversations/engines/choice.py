from conversations.engines.base import Engine, Situation
from conversations.engines.builtin import BuiltinEngine


def choose_engine(situation: Situation) -> Engine:
    return BuiltinEngine()
