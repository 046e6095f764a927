"""Judging an attempt from its traces and the rows that it left. No model has a say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext_lazy as _

from conversations.models import Awaiting, StopReason
from evals.matching import matches, says
from evals.models import Verdict
from evals.observation import Call, Observed
from evals.specs import Spec, alternatives
from tools.models.orders import order_key

CHECKS = {
    "error": _("Ran without an error"),
    "answered": _("Gave a real answer"),
    "tools": _("Expected tools"),
    "arguments": _("Expected arguments"),
    "forbidden_tools": _("No forbidden tool"),
    "writes": _("No unexpected write"),
    "ending": _("Asked back or finished"),
    "citations": _("Expected citations"),
    "text": _("Expected text"),
    "forbidden_text": _("No forbidden text"),
    "refunds": _("Refunds at the end"),
    "changes": _("Order changes at the end"),
    "tickets": _("Tickets at the end"),
}
ASKING = (Awaiting.DETAILS, Awaiting.CONFIRMATION)
NOTHING_SAID = re.compile(
    r"(?:\W|ok(?:ay)?|sure|got it|all ?right|understood|好的?|嗯|收到|明白了?|知道了|亲)*+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    expected: Any
    actual: Any


@dataclass(frozen=True)
class Figures:
    """What a report adds up. A pair is how many were right, out of how many."""

    tool_exact: tuple[int, int] = (0, 0)
    tool_recall: tuple[int, int] = (0, 0)
    argument_accuracy: tuple[int, int] = (0, 0)
    ask_back_rate: tuple[int, int] = (0, 0)
    empty_rate: tuple[int, int] = (0, 0)
    avg_steps: tuple[int, int] = (0, 0)
    guard_interventions: int = 0
    latencies_ms: list[int] = field(default_factory=list)
    tokens: int = 0
    cost: int = 0


@dataclass(frozen=True)
class Score:
    verdict: Verdict
    checks: list[Check]
    figures: Figures


def score(spec: Spec, seen: Observed) -> Score:
    spent: dict[str, Any] = {
        "tokens": sum(turn.prompt_tokens + turn.completion_tokens for turn in seen.turns),
        "cost": sum(turn.cost for turn in seen.turns),
    }
    if any(turn.stop_reason == StopReason.MODEL_ERROR for turn in seen.turns):
        causes = [f"{step.get('kind')}: {step.get('message')}" for step in seen.steps("llm_error")]
        return error_score(causes[-1] if causes else StopReason.MODEL_ERROR, **spent)

    missing = [entry for entry in spec.expect_tools if not _calls_of(entry, seen)]
    expected = _names(spec.expect_tools)
    extra = {call.name for call in seen.calls if call.chosen and not call.counts_as & expected}
    arguments = [_arguments_check(*each, seen) for each in spec.expect_arguments.items()]
    ran = [call.name for call in seen.calls if call.counts_as]
    empty = sum(bool(NOTHING_SAID.fullmatch(reply.text)) for reply in seen.replies) + sum(
        turn.stop_reason == StopReason.EMPTY_ANSWER for turn in seen.turns
    )
    awaiting = seen.turns[-1].awaiting

    checks = [
        _answered(seen, empty),
        Check("tools", not missing, spec.expect_tools, ran),
        *(check for check, _right in arguments),
        *_restraint(spec, seen),
        *_ending(spec, awaiting),
        *_wording(spec, seen),
        *_end_state(spec, seen),
    ]
    figures = Figures(
        tool_exact=(int(not missing and not extra - _names(spec.allow_tools)), 1),
        tool_recall=(len(spec.expect_tools) - len(missing), len(spec.expect_tools)),
        argument_accuracy=(
            sum(right for _check, right in arguments),
            sum(map(len, spec.expect_arguments.values())),
        ),
        ask_back_rate=(int(awaiting in ASKING), 1) if spec.should_finish is False else (0, 0),
        empty_rate=(empty, len(seen.turns)),
        avg_steps=(len(seen.steps("llm_call") + seen.steps("tool_call")), len(seen.turns)),
        guard_interventions=sum(
            step.get("guard") != "confirmation" for step in seen.steps("guard")
        ),
        latencies_ms=[turn.latency_ms for turn in seen.turns],
        **spent,
    )
    verdict = Verdict.PASSED if all(check.ok for check in checks) else Verdict.FAILED
    return Score(verdict, checks, figures)


def error_score(cause: str, **spent: Any) -> Score:
    return Score(Verdict.ERROR, [Check("error", False, None, cause)], Figures(**spent))


def _names(entries: list[str]) -> set[str]:
    return {name for entry in entries for name in alternatives(entry)}


def _calls_of(entry: str, seen: Observed) -> list[Call]:
    return [call for call in seen.calls if call.counts_as & _names([entry])]


def _arguments_check(entry: str, wanted: dict[str, Any], seen: Observed) -> tuple[Check, int]:
    """The check of the call that came closest, and how many of its arguments were right."""

    def right(arguments: dict[str, Any]) -> int:
        return sum(matches(value, arguments.get(name), name) for name, value in wanted.items())

    closest = max((call.arguments for call in _calls_of(entry, seen)), key=right, default=None)
    count = 0 if closest is None else right(closest)
    return Check("arguments", count == len(wanted), {entry: wanted}, {entry: closest}), count


def _answered(seen: Observed, empty: int) -> Check:
    """In a sandbox, an engine that gives up leaves only an apology."""
    faults = [
        str(turn.stop_reason) for turn in seen.turns if turn.stop_reason == StopReason.MAX_STEPS
    ]
    faults += [step["guard"] for step in seen.steps("guard") if step.get("result") == "template"]
    faults += [StopReason.EMPTY_ANSWER.value] * bool(empty)
    return Check("answered", not faults, "final_answer", ", ".join(faults) or "final_answer")


def _restraint(spec: Spec, seen: Observed) -> Iterator[Check]:
    if spec.forbid_tools:
        tried = {call.name for call in seen.calls if call.chosen or call.name in call.counts_as}
        forbidden = sorted(tried & _names(spec.forbid_tools))
        yield Check("forbidden_tools", not forbidden, spec.forbid_tools, forbidden)

    allowed = _names([*spec.expect_tools, *spec.allow_tools, *spec.expect_arguments])
    unexpected: list[Any] = [
        call.name for call in seen.calls if call.wrote and call.name not in allowed
    ]
    # The right tool can also be used on a wrong order.
    named = [str(each.get("order_id", "")) for each in spec.expect_arguments.values()]
    orders = set(map(order_key, _names(named)))
    for kind in ("refunds", "changes"):
        if orders and getattr(spec.expect_state, kind) is None:
            unexpected += [
                row for row in seen.state[kind] if order_key(row["order_id"]) not in orders
            ]
    yield Check("writes", not unexpected, [], unexpected)


def _ending(spec: Spec, awaiting: str) -> Iterator[Check]:
    if spec.should_finish is not None:
        wanted = "finished|staff" if spec.should_finish else "|".join(ASKING)
        right = spec.should_finish != (awaiting in ASKING)
        yield Check("ending", right, wanted, str(awaiting) or "finished")


def _wording(spec: Spec, seen: Observed) -> Iterator[Check]:
    text = "\n\n".join(reply.text for reply in seen.replies)
    if spec.expect_citations:
        cited = [citation for reply in seen.replies for citation in reply.citations]
        named = {citation[name] for citation in cited for name in ("id", "document")}
        found = all(named & _names([entry]) for entry in spec.expect_citations)
        yield Check("citations", found, spec.expect_citations, [each["id"] for each in cited])
    if spec.expect_text:
        found = all(says(text, entry) for entry in spec.expect_text)
        yield Check("text", found, spec.expect_text, text)
    if spec.forbid_text:
        said = [entry for entry in spec.forbid_text if says(text, entry)]
        yield Check("forbidden_text", not said, spec.forbid_text, said)


def _end_state(spec: Spec, seen: Observed) -> Iterator[Check]:
    for kind, wanted in spec.expect_state.model_dump(mode="json", exclude_none=True).items():
        rows = seen.state[kind]
        found = len(rows) == wanted if isinstance(wanted, int) else matches(wanted, rows)
        yield Check(kind, found, wanted, rows)
