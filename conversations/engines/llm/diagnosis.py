"""Trying the configured model as a turn would, and saying in plain words what is wrong."""

import json
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from conversations.engines.llm.completion import Completion
from conversations.engines.llm.failures import Cause, ModelFailure
from conversations.models import Release
from conversations.releases import configured_content
from tools.results import ToolCall

ORDER_ID = "T20481"
QUESTION = f"Please look up my order {ORDER_ID} with get_order and tell me its status."
# No tokenizer packs this many bytes into a token, so fewer tokens mean that input was dropped.
MOST_BYTES_PER_TOKEN = 10

ADVICE = {
    Cause.CONNECTION: gettext_noop(
        "The endpoint cannot be reached. Check AGENT_BASE_URL, and that the server is running."
    ),
    Cause.TIMEOUT: gettext_noop(
        "The model did not answer in time. Raise AGENT_TIMEOUT, or choose a faster model."
    ),
    Cause.SERVER: gettext_noop("The provider reports a fault of its own. Try again later."),
    Cause.RATE_LIMIT: gettext_noop(
        "The provider's rate limit was reached. Try again later, or ask for a higher limit."
    ),
    Cause.BILLING: gettext_noop("The account with the provider has no credit left. Top it up."),
    Cause.KEY: gettext_noop(
        "The provider refused the key. Check AGENT_API_KEY, and that it may use this model."
    ),
    Cause.NOT_FOUND: gettext_noop(
        "There is no such model or address. Check AGENT_MODEL, and AGENT_BASE_URL, "
        "which often ends in /v1."
    ),
    Cause.REJECTED: gettext_noop(
        "The provider rejected the request. If its message names a field, change "
        "AGENT_PROVIDER, AGENT_TOKEN_FIELD or AGENT_EXTRA_BODY."
    ),
    Cause.MALFORMED: gettext_noop(
        "The answer is not a chat completion. Check AGENT_BASE_URL, which often ends in /v1."
    ),
    Cause.ENDED_EARLY: gettext_noop(
        "The stream stopped before the reply was complete. A proxy may be cutting it."
    ),
    Cause.CUT_OFF: gettext_noop(
        "The reply was cut off. Raise AGENT_MAX_TOKENS, or turn the model's thinking off."
    ),
    Cause.FILTERED: gettext_noop("The provider's content filter stopped the reply."),
}


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "error"]
    text: str
    # The provider's or the model's own words.
    quote: str = ""


def advice_for(cause: str) -> str:
    return _(ADVICE[Cause(cause)]) if cause in ADVICE else ""


def check_model() -> list[Finding]:
    """A streamed tool call, then an unstreamed reply to its result. No shop data is sent."""
    if not settings.AGENT_MODEL:
        unset = _(
            "No model is set up, so the built-in engine answers. "
            "Set AGENT_BASE_URL, AGENT_MODEL and AGENT_API_KEY."
        )
        return [Finding("error", unset)]
    findings: list[Finding] = []
    try:
        findings.extend(_round_trip(Release(**configured_content())))
    except ModelFailure as failure:
        findings.append(Finding("error", advice_for(failure.cause), failure.message))
    return findings


def _round_trip(release: Release) -> Iterator[Finding]:
    from conversations.engines.llm.client import Model

    model, started = Model(release), time.monotonic()
    messages: list[dict[str, Any]] = [{"role": "user", "content": QUESTION}]

    def ask(*, stream: bool) -> Completion:
        completion, deadline = Completion(), started + settings.AGENT_TIMEOUT
        deque(model.ask(messages, completion, stream=stream, deadline=deadline), maxlen=0)
        return completion

    first = ask(stream=True)
    yield Finding("ok", _("The model answers."))
    yield from _token_counts(first)
    if not first.calls:
        no_call = _(
            "The model called no tool. Choose one that can. vLLM needs --enable-auto-tool-choice "
            "and --tool-call-parser, and llama.cpp needs --jinja and a template with tools."
        )
        yield Finding("error", no_call, first.text[:300])
        return
    call = first.calls[0]
    if (ToolCall(call.name, call.arguments).arguments or {}).get("order_id") != ORDER_ID:
        wrong = _("The model called a tool with the wrong arguments. Choose a stronger model.")
        yield Finding("error", wrong, f"{call.name} {call.arguments[:300]}")
        return
    yield Finding("ok", _("It calls tools."), f"{call.name} {call.arguments[:300]}")

    result = json.dumps({"order_id": ORDER_ID, "status": "shipped"})
    messages.append(first.message())
    messages += [{"role": "tool", "tool_call_id": c.id, "content": result} for c in first.calls]
    second = ask(stream=False)
    if not (second.text.strip() or second.calls):
        yield Finding("error", _("The model gave an empty reply to a tool's result."))
        return
    done = _("It takes a tool's result. Both calls took %(seconds).1f s, of %(limit)g s allowed.")
    figures = {"seconds": time.monotonic() - started, "limit": settings.AGENT_TIMEOUT}
    yield Finding("ok", done % figures, second.text[:300])


def _token_counts(completion: Completion) -> Iterator[Finding]:
    if completion.reported is None:
        yield Finding("warning", _("It reports no token counts, so budgets use an estimate."))
    elif completion.reported.prompt_tokens < completion.request_bytes / MOST_BYTES_PER_TOKEN:
        dropped = _(
            "It read only %(count)d tokens, so the server may be dropping the tools or cutting "
            "the prompt. For Ollama, set OLLAMA_CONTEXT_LENGTH to 16384."
        )
        yield Finding("warning", dropped % {"count": completion.reported.prompt_tokens})
