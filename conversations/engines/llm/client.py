"""One request to a release's model, through the `openai` package."""

import json
import os
import time
from collections.abc import Generator
from functools import lru_cache
from typing import Any

import httpx2
import openai
from django.conf import settings

from conversations.engines.llm.completion import Completion, storable
from conversations.engines.llm.failures import Cause, ModelFailure, refusal
from conversations.engines.llm.providers import Parameters
from conversations.engines.llm.transport import DeadlineTransport
from conversations.models import Release
from tools.pacing import waiting
from tools.registry import TOOLS, Tool

SHORTEST_REAL_KEY = 8
MAX_ERROR_LENGTH = 500
# The package's report on this machine. No provider needs it, and each header costs CPU time.
UNWANTED_HEADERS = [
    f"X-Stainless-{name}"
    for name in ("Arch", "Async", "Lang", "OS", "Package-Version", "Runtime", "Runtime-Version")
]
Chunks = openai.Stream[object]


class Model:
    def __init__(self, release: Release) -> None:
        self.release = release
        self.parameters = Parameters.model_validate(release.parameters)
        # The key belongs to the configured endpoint, whatever address a release names.
        self._key = (
            settings.AGENT_API_KEY if release.base_url == settings.AGENT_BASE_URL else "none"
        )

    def ask(
        self, messages: list[dict[str, Any]], into: Completion, *, stream: bool, deadline: float
    ) -> Generator[str, None, None]:
        """Yield the reply's text as it arrives, or raise `ModelFailure`."""
        body = self._body(messages, stream)
        into.request_bytes = len(body)
        try:
            with waiting():
                yield from self._exchange(body, into, deadline)
        except ModelFailure as failure:
            # Providers quote a wrong key back, and the message goes to traces and to staff.
            if len(self._key) >= SHORTEST_REAL_KEY:
                failure.message = failure.message.replace(self._key, "[key]")
            failure.message = " ".join(storable(failure.message[:MAX_ERROR_LENGTH]).split())
            raise

    def _body(self, messages: list[dict[str, Any]], stream: bool) -> bytes:
        release, parameters = self.release, self.parameters
        if defaults := parameters.assistant_fields:
            messages = [defaults | m if m["role"] == "assistant" else m for m in messages]
        body = {
            "model": release.model,
            "messages": [{"role": "system", "content": release.prompt}, *messages],
            parameters.token_field: parameters.max_tokens,
            "temperature": parameters.temperature,
            "stream": stream,
            "stream_options": {"include_usage": True} if stream else None,
            **parameters.extra_body,
        }
        given = {name: value for name, value in body.items() if value is not None}
        return b"{" + _tools_field(*filter(None, map(TOOLS.get, release.tools))) + _json(given)[1:]

    def _exchange(
        self, body: bytes, completion: Completion, deadline: float
    ) -> Generator[str, None, None]:
        client = client_for(self.release.base_url, self._key)
        if (seconds := deadline - time.monotonic()) <= 0:
            raise ModelFailure(Cause.TIMEOUT, "The time ran out.")
        try:
            # `chat.completions.create` would walk every message and schema to convert them, and
            # build objects from the reply without checking it. Both cost CPU time on every call.
            with client.post(
                f"{client.base_url}chat/completions",
                content=body,
                cast_to=object,
                options={"timeout": seconds},
                stream=True,
                stream_cls=Chunks,
            ) as chunks:
                # Some gateways answer in the other form than the one asked for.
                if "event-stream" in chunks.response.headers.get("content-type", ""):
                    yield from filter(None, map(completion.add, chunks))
                    completion.finish()
                else:
                    completion.add(_whole(chunks.response.read()))
                    completion.finish()
                    yield completion.text
        except openai.APIStatusError as error:
            headers, clears = error.response.headers, self.parameters.quota_clears
            raise refusal(error.status_code, headers, error.body, quota_clears=clears) from None
        except openai.APIError as error:
            raise ModelFailure(Cause.SERVER, error.message) from None
        except (ValueError, RecursionError, httpx2.HTTPError) as error:
            raise ModelFailure(Cause.MALFORMED, f"{type(error).__name__}: {error}") from None


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


@lru_cache(maxsize=8)
def _tools_field(*tools: Tool) -> bytes:
    """The schemas are most of a request, and the same in each."""
    return b'"tools":' + _json([tool.schema for tool in tools]) + b"," if tools else b""


def _whole(content: bytes) -> object:
    try:
        data = json.loads(content)
    except ValueError:
        beginning = content[:200].decode(errors="replace")
        raise ModelFailure(Cause.MALFORMED, f"Not JSON: {beginning}") from None
    if isinstance(data, dict) and data.get("error"):
        raise ModelFailure(Cause.SERVER, str(data["error"]))
    return data


@lru_cache(maxsize=8)
def client_for(base_url: str, key: str) -> openai.OpenAI:
    http = httpx2.Client(transport=DeadlineTransport(base_url), follow_redirects=False)
    # The package sends its own, and merging the two sets is slow.
    http.headers.clear()
    unwanted: dict[str, Any] = dict.fromkeys(UNWANTED_HEADERS, openai.omit)
    return openai.OpenAI(
        base_url=base_url,
        api_key=key,
        max_retries=0,
        http_client=http,
        default_headers={"Accept-Encoding": "identity", **unwanted},
    )


# A forked worker must not share its parent's connections.
os.register_at_fork(after_in_child=client_for.cache_clear)
