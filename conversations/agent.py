"""The loop: prefetch, then engine, tool calls and results, until there is a grounded answer."""

import time
from collections.abc import Generator
from dataclasses import replace

from conversations import replies
from conversations.answers import Answer, apologise, ask_to_confirm
from conversations.arguments import Vetted, vet_arguments
from conversations.engines.base import Engine, EngineError, Exchange, Observation, Situation, Step
from conversations.engines.builtin import BuiltinEngine
from conversations.events import Event, TextAdded, TextReset, ToolEnded, ToolStarted
from conversations.evidence import gather_evidence
from conversations.grounding import SentenceGate, Violation
from conversations.models import Awaiting, StopReason
from conversations.understanding import prefetch_calls
from tools.registry import run_tool
from tools.results import ToolCall, ToolResult

MAX_STEPS = 6
MAX_CALLS_PER_STEP = 8


class GaveUp(Exception):
    def __init__(self, stop_reason: StopReason) -> None:
        self.stop_reason = stop_reason


def run_agent(situation: Situation, engine: Engine) -> Generator[Event, None, Answer]:
    for call in prefetch_calls(situation.question, situation.reading):
        situation.prefetched.append((yield from _call(situation, call, prefetched=True)))
    try:
        return (yield from _loop(situation, engine))
    except GaveUp as gave_up:
        stop_reason = gave_up.stop_reason
    yield TextReset()

    # An eval measures the engine that it was given, so nothing may answer in its place.
    if engine.trusted or not situation.ctx.shop.is_live:
        return replace(apologise(situation.language, stop_reason), engine=engine.name)
    # The built-in engine sees what the tools have done, so nothing is repeated or hidden.
    return replace((yield from _loop(situation, BuiltinEngine())), stop_reason=stop_reason)


def _loop(situation: Situation, engine: Engine) -> Generator[Event, None, Answer]:
    for _ in range(MAX_STEPS):
        step, violations = yield from _step(situation, engine)
        if step.tool_calls:
            if violations:
                _trace_violations(situation, violations, result="dropped")
            yield TextReset()
            if answer := (yield from _run_calls(situation, step, engine)):
                return replace(answer, engine=engine.name)
        elif violations:
            yield TextReset()
            _send_back(situation, step, violations)
        elif step.text.strip():
            return Answer(
                step.text.strip(),
                engine=engine.name,
                awaiting=Awaiting.STAFF if _ticket(situation) else step.awaiting,
                choices=step.choices,
                vendor_fields=step.vendor_fields,
            )
        else:
            raise GaveUp(StopReason.EMPTY_ANSWER)
    raise GaveUp(StopReason.MAX_STEPS)


def _step(
    situation: Situation, engine: Engine
) -> Generator[Event, None, tuple[Step, list[Violation]]]:
    """Ask the engine for its move, passing on only the sentences that the facts bear out."""
    gate = None if engine.trusted else SentenceGate(gather_evidence(situation))
    deltas = engine.step(situation)
    try:
        while True:
            delta = next(deltas)
            if safe := gate.feed(delta) if gate else delta:
                yield TextAdded(safe)
    except StopIteration as stop:
        step: Step = stop.value
    except EngineError as error:
        raise GaveUp(error.stop_reason) from None
    finally:
        # Left to the collector, its wait for the model would end later, and on any thread.
        deltas.close()
    if gate is None:
        return step, []
    if not step.tool_calls and (rest := gate.close()):
        yield TextAdded(rest)
    return step, gate.violations


def _send_back(situation: Situation, step: Step, violations: list[Violation]) -> None:
    """Allow one repair of a reply that the facts do not bear out."""
    repaired_before = any(exchange.correction for exchange in situation.exchanges)
    _trace_violations(situation, violations, result="template" if repaired_before else "repair")
    if repaired_before:
        raise GaveUp(StopReason.FINAL_ANSWER)
    correction = "\n".join(violation.explain() for violation in violations)
    situation.exchanges.append(Exchange(step, correction=correction))


def _trace_violations(situation: Situation, violations: list[Violation], *, result: str) -> None:
    claims = [{"kind": str(found.kind), "claim": found.claim} for found in violations]
    situation.tracer.add("guard", guard="grounding", result=result, violations=claims)


def _run_calls(
    situation: Situation, step: Step, engine: Engine
) -> Generator[Event, None, Answer | None]:
    """Run a step's calls. A proposal ends the turn there, in the server's own words."""
    step = replace(step, tool_calls=step.tool_calls[:MAX_CALLS_PER_STEP])
    if sum(_calls(old.step) == _calls(step) for old in situation.exchanges) >= 2:
        situation.tracer.add("guard", guard="repetition", result="template")
        raise GaveUp(StopReason.MAX_STEPS)

    observations = []
    for call in step.tool_calls:
        vetted = Vetted(call) if engine.trusted else vet_arguments(situation, call)
        observation = yield from _call(situation, vetted.call, refusal=vetted.refusal)
        observations.append(observation)
        if proposal := observation.result.proposal:
            prefaces = [step.text] if engine.trusted else []
            if ticket := _ticket(situation):
                prefaces.append(replies.say("handed_off", situation.language, **ticket.result.data))
            return ask_to_confirm(proposal, situation.language, *prefaces)
    situation.exchanges.append(Exchange(step, tuple(observations)))
    return None


def _call(
    situation: Situation,
    call: ToolCall,
    *,
    prefetched: bool = False,
    refusal: ToolResult | None = None,
) -> Generator[Event, None, Observation]:
    if earlier := situation.observed(call):
        return Observation(call, earlier.result)

    yield ToolStarted(call.name)
    since = time.monotonic()
    ctx = replace(situation.ctx, current_order_id=situation.focus.order_id)
    result = refusal or run_tool(ctx=ctx, call=call, offered=situation.release.tools)
    situation.tracer.add(
        "tool_call",
        since=since,
        name=call.name,
        arguments=call.arguments,
        ok=result.ok,
        error=result.error and result.error.value,
        result=result.facts,
        prefetched=prefetched,
    )
    if isinstance(order_id := result.data.get("order_id"), str):
        situation.focus.turn_to(order_id)
    observation = Observation(call, result)
    situation.observations.append(observation)
    yield ToolEnded(call.name, result.ok)
    return observation


def _calls(step: Step) -> list[tuple[str, object]]:
    return [(call.name, call.arguments) for call in step.tool_calls]


def _ticket(situation: Situation) -> Observation | None:
    return next((seen for seen in situation.observations if "ticket_id" in seen.result.data), None)
