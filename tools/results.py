"""A call to a tool, and what comes back."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from tools.models import Proposal

MAX_RESULT_LENGTH = 4000


class ErrorCode(StrEnum):
    UNKNOWN_TOOL = "unknown_tool"
    BAD_JSON = "bad_json"
    BAD_TYPE = "bad_type"
    MISSING_ARGUMENT = "missing_argument"
    UNKNOWN_ARGUMENT = "unknown_argument"
    BAD_ENUM = "bad_enum"
    WRITE_NOT_ALLOWED = "write_not_allowed"
    LOGIN_REQUIRED = "login_required"
    NOT_FOUND = "not_found"
    NOT_ELIGIBLE = "not_eligible"
    TIMEOUT = "timeout"
    TOOL_ERROR = "tool_error"


FIX_AND_RETRY = True, "Correct the arguments and call again. Ask the buyer rather than guess."
GIVE_UP = False, "Say that this did not work, and offer a person."
# Whether calling again can help, and what to do next.
ADVICE = {
    ErrorCode.UNKNOWN_TOOL: (True, "Use one of the listed tools."),
    ErrorCode.BAD_JSON: FIX_AND_RETRY,
    ErrorCode.BAD_TYPE: FIX_AND_RETRY,
    ErrorCode.MISSING_ARGUMENT: FIX_AND_RETRY,
    ErrorCode.UNKNOWN_ARGUMENT: FIX_AND_RETRY,
    ErrorCode.BAD_ENUM: FIX_AND_RETRY,
    ErrorCode.WRITE_NOT_ALLOWED: (False, "Say that the request was passed to the support team."),
    ErrorCode.LOGIN_REQUIRED: (False, "Ask the buyer to sign in."),
    ErrorCode.NOT_FOUND: (False, "Ask the buyer to check the number, or list their orders."),
    ErrorCode.NOT_ELIGIBLE: (False, "Explain why, cite the clause if given, and offer a person."),
    ErrorCode.TIMEOUT: GIVE_UP,
    ErrorCode.TOOL_ERROR: GIVE_UP,
}


@dataclass(frozen=True)
class ToolCall:
    name: str
    # JSON text, as a model wrote it. It may be anything.
    raw_arguments: str
    id: str = ""

    @classmethod
    def of(cls, name: str, /, **arguments: Any) -> "ToolCall":
        return cls(name, json.dumps(arguments, ensure_ascii=False))

    @cached_property
    def arguments(self) -> dict[str, Any] | None:
        """None if they are not a JSON object. Decimals stay text, so no float touches money."""
        try:
            parsed = json.loads(self.raw_arguments or "{}", parse_float=str, parse_constant=str)
            # PostgreSQL stores neither of these, and the arguments end up in a trace.
            storable = b"\\u0000" not in _compact(parsed).encode()
        except (ValueError, RecursionError):
            return None
        return parsed if storable and isinstance(parsed, dict) else None


@dataclass(frozen=True)
class ToolResult:
    data: dict[str, Any] = field(default_factory=dict)
    error: ErrorCode | None = None
    # Set by a write tool. The turn ends, and the buyer is asked to confirm.
    proposal: Proposal | None = None

    @classmethod
    def failure(cls, code: ErrorCode, message: str, /, **facts: Any) -> "ToolResult":
        retryable, next_step = ADVICE[code]
        advice = {"error": code.value, "message": message, "retryable": retryable}
        return cls({**advice, "next_step": next_step, **facts}, error=code)

    @property
    def ok(self) -> bool:
        return self.error is None

    @cached_property
    def text(self) -> str:
        """The facts for a model: valid JSON of at most `MAX_RESULT_LENGTH` characters."""
        text, width = _compact(self.data), 64
        while len(text) > MAX_RESULT_LENGTH:
            text = _compact(_clipped(self.data, width) | {"truncated": True})
            width = width * 2 // 3
        return text

    @cached_property
    def facts(self) -> dict[str, Any]:
        """`data` as a model sees it, for the trace."""
        return dict(json.loads(self.text))


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def _clipped(value: Any, width: int) -> Any:
    """Shorten every list and long text. Short values, such as amounts, are never cut."""
    if isinstance(value, dict):
        entries = list(value.items())[: width * 20]
        return {key: _clipped(entry, width) for key, entry in entries}
    if isinstance(value, list | tuple):
        return [_clipped(entry, width) for entry in value[:width]]
    if isinstance(value, str) and len(value) > (length := 100 + width * 40):
        return value[:length] + "…"
    return value
