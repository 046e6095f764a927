"""What an engine is given, and what it gives back."""

from collections.abc import Generator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from conversations.focus import Focus
from conversations.memory import Notes, Said, notes_for, recent_history
from conversations.models import Awaiting, Release, StopReason, Turn
from conversations.tracing import Tracer
from conversations.understanding import Reading
from tools.facts import OVERRULED, Facts
from tools.registry import ToolContext
from tools.results import ToolCall, ToolResult


@dataclass(frozen=True)
class Observation:
    call: ToolCall
    result: ToolResult


@dataclass(frozen=True)
class Step:
    """An engine's move: tool calls, or else the answer."""

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    awaiting: Awaiting | None = None
    choices: tuple[str, ...] = ()
    vendor_fields: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Exchange:
    """An earlier step of this turn, with its calls' results or the reason it was sent back."""

    step: Step
    observations: tuple[Observation, ...] = ()
    correction: str = ""


@dataclass
class Situation:
    """Everything known about the turn so far."""

    turn: Turn
    release: Release
    ctx: ToolContext
    question: str
    reading: Reading
    # An engine may change it. It is saved with the turn.
    focus: Focus
    tracer: Tracer
    # Whether anybody is watching the text arrive.
    stream: bool
    # On the clock of `time.monotonic`, for all of this turn's model work.
    deadline: float
    prefetched: list[Observation] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    # Every call that has run in this turn, once each, the prefetched ones first.
    observations: list[Observation] = field(default_factory=list)

    @property
    def language(self) -> str:
        return self.ctx.language

    @cached_property
    def history(self) -> list[Said]:
        return recent_history(self.turn)

    @cached_property
    def notes(self) -> Notes:
        return notes_for(self.turn, self.reading, self.history)

    def applicable(self, data: Facts) -> Facts:
        """A result, without the passages that a refund decision of this turn goes against."""
        overruled = {id for seen in self.observations for id in seen.result.data.get(OVERRULED, ())}
        if not overruled or "passages" not in data:
            return data
        return data | {"passages": [hit for hit in data["passages"] if hit["id"] not in overruled]}

    def observed(self, call: ToolCall) -> Observation | None:
        wanted = call.name, call.arguments
        return next(
            (seen for seen in self.observations if (seen.call.name, seen.call.arguments) == wanted),
            None,
        )


class EngineError(Exception):
    """The engine cannot go on with this turn. It has traced the cause."""

    def __init__(self, stop_reason: StopReason = StopReason.MODEL_ERROR) -> None:
        self.stop_reason = stop_reason


class Engine(Protocol):
    name: str
    # False if its words must be checked against the facts before the buyer sees them.
    trusted: bool

    def step(self, situation: Situation) -> Generator[str, None, Step]:
        """Decide the next move, yielding any text as it is written."""
        ...
