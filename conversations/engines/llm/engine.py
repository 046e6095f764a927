import logging
import random
import time
from collections.abc import Generator
from contextlib import closing
from typing import Any

from conversations.budgets import cost_of
from conversations.engines.base import EngineError, Situation, Step
from conversations.engines.llm import prompt
from conversations.engines.llm.breaker import breaker_for
from conversations.engines.llm.client import Model
from conversations.engines.llm.completion import Call, Completion
from conversations.engines.llm.failures import MAY_PASS, NEEDS_STAFF, OF_ONE_REQUEST, ModelFailure
from conversations.engines.llm.text import Recital, ReplyText, asks_for_details
from conversations.models import Awaiting, StopReason
from conversations.placeholders import Placeholders
from conversations.tracing import StepType
from tools.pacing import waiting
from tools.results import ToolCall

logger = logging.getLogger(__name__)

ATTEMPTS = 3
FIRST_PAUSE = 0.25
# A buyer is better served by the built-in engine now than by the model after a longer wait.
LONGEST_PAUSE = 5
MAX_TRACED_LENGTH = 8000


class LlmEngine:
    """The model's side of one turn."""

    name = "llm"
    trusted = False
    _hidden: Placeholders

    def __init__(self, situation: Situation) -> None:
        self._model = Model(situation.release)
        self._messages: list[prompt.Message] = []
        self._traced = 0
        self._said: prompt.Message = {}

    def step(self, situation: Situation) -> Generator[str, None, Step]:
        if self._messages:
            exchange = situation.exchanges[-1]
            self._messages += prompt.exchange_messages(self._said, exchange, self._hidden)
        else:
            # Only now, after the prefetch, is it known which numbers are orders.
            self._hidden = Placeholders(keep=situation.focus.order_ids)
            self._messages = prompt.opening_messages(situation, self._hidden)
        try:
            completion, text = yield from self._ask_until_answered(situation)
        except ModelFailure as failure:
            self._note_health(situation, failure)
            raise EngineError from None
        except Recital:
            situation.tracer.add("guard", guard="recital", result="template")
            raise EngineError(StopReason.FINAL_ANSWER) from None
        self._note_health(situation, None)

        self._said = completion.message()
        asks = asks_for_details(text, lacks_order=situation.reading.lacks_order)
        return Step(
            text=text,
            tool_calls=tuple(map(self._restored, completion.calls)),
            awaiting=Awaiting.DETAILS if asks else None,
            vendor_fields=prompt.kept_fields(situation.release.model, completion.vendor_fields),
        )

    def _ask_until_answered(
        self, situation: Situation
    ) -> Generator[str, None, tuple[Completion, str]]:
        """The one place where a call is retried."""
        attempt = 1
        while True:
            completion, reply = Completion(), ReplyText(situation.release.prompt, self._hidden)
            try:
                yield from self._ask(situation, completion, reply)
            except ModelFailure as failure:
                backoff = FIRST_PAUSE * 2 ** (attempt - 1) * random.uniform(0.5, 1)
                pause = max(backoff, failure.retry_after)
                in_time = pause < min(LONGEST_PAUSE, situation.deadline - time.monotonic())
                # Text that has gone out cannot be continued by a second reply.
                if (
                    attempt == ATTEMPTS
                    or failure.cause not in MAY_PASS
                    or reply.text
                    or not in_time
                ):
                    raise
                with waiting():
                    time.sleep(pause)
                attempt += 1
            else:
                return completion, reply.text

    def _ask(
        self, situation: Situation, completion: Completion, reply: ReplyText
    ) -> Generator[str, None, None]:
        since = time.monotonic()
        deltas = self._model.ask(
            self._messages, completion, stream=situation.stream, deadline=situation.deadline
        )
        try:
            with closing(deltas):
                yield from filter(None, map(reply.feed, deltas))
            yield reply.close()
        except ModelFailure as failure:
            details = {"kind": failure.cause.value, "message": failure.message}
            self._trace(situation, "llm_error", completion, since, **details)
            raise
        except Recital:
            self._trace(situation, "llm_call", completion, since)
            raise
        self._trace(situation, "llm_call", completion, since)

    def _trace(
        self, situation: Situation, type: StepType, said: Completion, since: float, **details: Any
    ) -> None:
        tokens, usage = said.tokens(), situation.tracer.usage
        cost = cost_of(tokens.prompt_tokens, tokens.completion_tokens, tokens.cached_tokens)
        usage.model_calls += 1
        usage.prompt_tokens += tokens.prompt_tokens
        usage.completion_tokens += tokens.completion_tokens
        usage.cost += cost
        # A step holds the messages that no earlier step of the turn does.
        shown, self._traced = self._messages[self._traced :], len(self._messages)
        situation.tracer.add(
            type,
            since=since,
            model=situation.release.model,
            messages=[{"role": m["role"], "content": m["content"]} for m in shown],
            text=said.text[:MAX_TRACED_LENGTH],
            tool_calls=[
                {"name": call.name, "arguments": call.arguments[:MAX_TRACED_LENGTH]}
                for call in said.calls
            ],
            finish_reason=said.finish_reason,
            cost=cost,
            **vars(tokens),
            **details,
        )

    def _restored(self, call: Call) -> ToolCall:
        as_written = ToolCall(call.name, call.arguments, call.id)
        if as_written.arguments is None:
            return as_written
        return ToolCall(
            call.name, prompt.map_strings(call.arguments, self._hidden.restore), call.id
        )

    def _note_health(self, situation: Situation, failure: ModelFailure | None) -> None:
        if not situation.ctx.shop.is_live:
            return
        if failure:
            level = logging.ERROR if failure.cause in NEEDS_STAFF else logging.WARNING
            logger.log(level, "The model failed (%s): %s", failure.cause, failure.message)
        breaker = breaker_for(situation.release.base_url, situation.release.model)
        breaker.record(failed=failure is not None and failure.cause not in OF_ONE_REQUEST)
