"""One reply of the model, put together from a whole response or from a stream's fragments."""

import json
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any, NotRequired

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from conversations.engines.llm.failures import Cause, ModelFailure
from tools.results import ToolCall

MAX_CALLS = 64
FINISHED = ("stop", "tool_calls", "eos")
BYTES_PER_TOKEN = 3
# Neither can be stored in PostgreSQL, and half a surrogate pair cannot even be encoded.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

Count = Annotated[int, Field(ge=0, le=10**7)]


class Function(TypedDict, total=False):
    name: str | None
    arguments: str | dict[str, Any] | None


class CallFragment(TypedDict, total=False):
    index: int | None
    id: str | None
    function: Function | None
    extra_content: dict[str, Any] | None


class Delta(TypedDict, total=False):
    content: str | None
    tool_calls: list[CallFragment] | None
    reasoning_content: str | None
    extra_content: dict[str, Any] | None


class Choice(TypedDict, total=False):
    message: Delta | None
    delta: Delta | None
    finish_reason: str | None


class Chunk(TypedDict, total=False):
    choices: list[Choice] | None
    usage: Any


class PromptDetails(TypedDict, total=False):
    cached_tokens: Count | None


class ReportedUsage(TypedDict):
    prompt_tokens: Annotated[Count, Field(gt=0)]
    completion_tokens: Count
    prompt_tokens_details: NotRequired[PromptDetails | None]


CHUNK = TypeAdapter(Chunk)
USAGE = TypeAdapter(ReportedUsage)


@dataclass(frozen=True)
class Tokens:
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    estimated: bool = False


@dataclass
class Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra_content: dict[str, Any] | None = None

    def echo(self) -> dict[str, Any]:
        """The call for the next request. Some servers fail on arguments that are not JSON."""
        readable = self.arguments and ToolCall(self.name, self.arguments).arguments is not None
        function = {
            "name": self.name or "unnamed",
            "arguments": self.arguments if readable else "{}",
        }
        signature = {"extra_content": self.extra_content} if self.extra_content else {}
        return {"id": self.id, "type": "function", "function": function, **signature}


@dataclass
class Completion:
    request_bytes: int = 0
    begun: bool = False
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    # What the provider wants back with this message, unread.
    vendor_fields: dict[str, Any] = field(default_factory=dict)
    finish_reason: str = ""
    reported: Tokens | None = None

    def add(self, data: object) -> str:
        """Take in a chunk or a whole response, and return its new text."""
        try:
            chunk = CHUNK.validate_python(data)
        except ValidationError:
            raise ModelFailure(Cause.MALFORMED, f"Not a completion: {data!r:.200}") from None
        if usage := chunk.get("usage"):
            self._add_usage(usage)
        if not (choices := chunk.get("choices")):
            return ""
        self.begun, choice = True, choices[0]
        whole = None if "delta" in choice else choice.get("message")
        delta = whole or choice.get("delta") or {}
        reason = choice.get("finish_reason") or ("stop" if whole else self.finish_reason)
        self.finish_reason = storable(reason[:40]).lower()

        if (reasoning := delta.get("reasoning_content")) is not None:
            so_far = self.vendor_fields.get("reasoning_content", "")
            self.vendor_fields["reasoning_content"] = so_far + reasoning
        if extra := delta.get("extra_content"):
            self.vendor_fields["extra_content"] = extra
        for fragment in (delta.get("tool_calls") or [])[:MAX_CALLS]:
            self._add_fragment(fragment, whole=bool(whole))
        text = storable(delta.get("content") or "")
        self.text += text
        return text

    def finish(self) -> None:
        """Raise unless the reply is complete. Half a reply is not shown, and runs no tool."""
        if not self.begun:
            raise ModelFailure(Cause.MALFORMED, "The response holds no choices.")
        if not self.finish_reason:
            raise ModelFailure(Cause.ENDED_EARLY, "The stream ended before the reply did.")
        if self.finish_reason not in FINISHED:
            cause = Cause.FILTERED if self.finish_reason == "content_filter" else Cause.CUT_OFF
            raise ModelFailure(cause, f"finish_reason: {self.finish_reason}")
        ids = {""}
        for call in self.calls:
            if call.id in ids:
                call.id = f"call_{secrets.token_hex(8)}"
            ids.add(call.id)

    def message(self) -> dict[str, Any]:
        """The reply as the provider wants it back."""
        calls = {"tool_calls": [call.echo() for call in self.calls]} if self.calls else {}
        return {"role": "assistant", "content": self.text, **calls, **self.vendor_fields}

    def tokens(self) -> Tokens:
        """As reported, or else a high estimate, so that the budgets still bind."""
        if self.reported or not self.begun:
            return self.reported or Tokens()
        written = len(json.dumps(self.message(), ensure_ascii=False).encode(errors="replace"))
        return Tokens(
            self.request_bytes // BYTES_PER_TOKEN, written // BYTES_PER_TOKEN, estimated=True
        )

    def _add_usage(self, data: object) -> None:
        with suppress(ValidationError):
            usage = USAGE.validate_python(data)
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            prompt = usage["prompt_tokens"]
            self.reported = Tokens(prompt, usage["completion_tokens"], min(cached, prompt))

    def _add_fragment(self, fragment: CallFragment, *, whole: bool) -> None:
        function = fragment.get("function") or {}
        index, id = fragment.get("index"), storable(fragment.get("id") or "")
        name = storable((function.get("name") or "")[:64])
        call = None if whole else self._continued_call(index, id, name)
        if call is None:
            if len(self.calls) >= MAX_CALLS:
                raise ModelFailure(Cause.CUT_OFF, "The tool calls have no end.")
            self.calls.append(call := Call(index))
        arguments = function.get("arguments") or ""
        call.id, call.name = call.id or id, call.name or name
        call.arguments += (
            storable(arguments) if isinstance(arguments, str) else json.dumps(arguments)
        )
        call.extra_content = fragment.get("extra_content") or call.extra_content

    def _continued_call(self, index: int | None, id: str, name: str) -> Call | None:
        """Providers leave out the index or the id, repeat them, or give every call the same."""
        for call in reversed(self.calls):
            if (index is None or index == call.index) and (not id or call.id in ("", id)):
                starts_another = name and call.name and call.arguments.rstrip().endswith("}")
                return None if starts_another and not (id and id == call.id) else call
        return None


def storable(text: str) -> str:
    return UNSTORABLE.sub("", text)
