from conversations.budgets import spent_budget
from conversations.engines.base import Engine, Situation
from conversations.engines.builtin import BuiltinEngine
from conversations.engines.llm.breaker import breaker_for


def choose_engine(situation: Situation) -> Engine:
    """The release's model, unless a budget is spent or the provider is down."""
    release = situation.release
    if not release.model:
        return BuiltinEngine()
    # An eval measures the engine that it was given, so a sandbox always gets the model.
    if situation.ctx.shop.is_live:
        if budget := spent_budget(situation.turn):
            situation.tracer.add("guard", guard="budget", result="builtin", budget=budget)
            return BuiltinEngine()
        if not breaker_for(release.base_url, release.model).allows():
            situation.tracer.add("guard", guard="breaker", result="builtin")
            return BuiltinEngine()

    # `openai` takes about a second to import.
    from conversations.engines.llm.engine import LlmEngine

    return LlmEngine(situation)
