"""A trace's steps, laid out as a timeline."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from conversations.models import Trace, Turn
from conversations.tool_labels import error_label, tool_label

TITLES = {
    "user_message": _("Buyer's message"),
    "llm_call": _("Model call"),
    "llm_error": _("Model error"),
    "guard": _("Guard"),
    "run_end": _("Reply"),
}
TONES = {"llm_call": "info", "llm_error": "bad", "tool_call": "good", "guard": "warn"}
GUARDS = {
    "guest_code": _("A guest's code"),
    "grounding": _("Unsupported claim"),
    "repetition": _("Repeated calls"),
    "arguments": _("Invented argument"),
    "recital": _("Prompt recited"),
    "budget": _("Budget spent"),
    "breaker": _("Model resting after failures"),
    "takeover": _("Staff took over"),
}
LABELS = {
    "messages": _("Shown to the model"),
    "text": _("Text"),
    "arguments": _("Arguments"),
    "result": _("Result"),
    "prefetched": _("Run ahead of the engine"),
    "violations": _("What was unsupported"),
    "proposal": _("Proposal"),
    "refund": _("Refund"),
    "message": _("Error"),
    "answer": _("Text"),
    "citations": _("Citations"),
    "engine": _("Engine"),
    "tool_calls": _("Tool calls"),
    "finish_reason": _("Finish reason"),
    "prompt_tokens": _("Input tokens"),
    "completion_tokens": _("Output tokens"),
    "cached_tokens": _("Cached input tokens"),
    "estimated": _("Tokens are estimated"),
    "cost": _("Cost"),
    "withheld": _("Withheld, since masking failed"),
}
# The step's own line shows these, or the turn's figures do.
IN_THE_HEADING = {"type", "at_ms", "duration_ms", "name", "guard", "model", "ok", "error", "kind"}
IN_THE_FIGURES = {"action", "stop_reason"}


@dataclass(frozen=True)
class Step:
    type: str
    title: str
    name: str
    outcome: str
    tone: str
    duration_ms: float
    # Its place in the turn, in per cent.
    start: float
    length: float
    details: list[tuple[str, Any]]


def steps_of(turn: Turn) -> list[Step]:
    try:
        stored = turn.trace.steps
    except Trace.DoesNotExist:
        return []
    ends = [step.get("at_ms", 0) + step.get("duration_ms", 0) for step in stored]
    return [_step(step, whole_ms=max(ends) or 1) for step in stored]


def _step(step: dict[str, Any], *, whole_ms: float) -> Step:
    duration = step.get("duration_ms", 0)
    return Step(
        type=step["type"],
        title=tool_label(step["name"])
        if step["type"] == "tool_call"
        else str(TITLES[step["type"]]),
        name=step.get("name") or step.get("guard") or step.get("model") or "",
        outcome=error_label(step.get("error") or "") or step.get("kind") or "",
        tone="bad" if step.get("error") else TONES.get(step["type"], ""),
        duration_ms=duration,
        start=round(min(100 * step.get("at_ms", 0) / whole_ms, 99), 1),
        length=round(100 * duration / whole_ms, 1),
        details=[
            (str(LABELS.get(name, name)), _readable(name, value))
            # PostgreSQL does not keep the order of a JSON object's keys.
            for name, value in (dict.fromkeys(LABELS) | step).items()
            if value and name not in IN_THE_HEADING | IN_THE_FIGURES
        ],
    )


def _readable(name: str, value: Any) -> Any:
    if name == "cost":
        return spell_cost(value)
    if name == "messages":
        return "\n\n".join(f"[{said['role']}]\n{said['content']}" for said in value)
    if name == "citations":
        return ", ".join(value)
    return str(_("Yes")) if value is True else value


def spell_cost(millionths: int | None) -> str:
    return f"{Decimal(millionths).scaleb(-6).normalize():f}" if millionths else ""
