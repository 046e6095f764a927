"""What a running turn reports. JSON, SSE, the command line, tasks and evals all consume these."""

from dataclasses import dataclass
from typing import Any, ClassVar


@dataclass(frozen=True)
class ToolStarted:
    type: ClassVar = "tool_start"
    name: str


@dataclass(frozen=True)
class ToolEnded:
    type: ClassVar = "tool_end"
    name: str
    ok: bool


@dataclass(frozen=True)
class TextAdded:
    type: ClassVar = "text"
    delta: str


@dataclass(frozen=True)
class TextReset:
    """The text so far was true, but is not the start of the answer after all."""

    type: ClassVar = "reset"


@dataclass(frozen=True)
class Finished:
    """The turn is saved. `body` is the response of `POST /api/chat`."""

    type: ClassVar = "final"
    body: dict[str, Any]


Event = ToolStarted | ToolEnded | TextAdded | TextReset | Finished
