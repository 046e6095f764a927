"""The CPU time of one call to a loopback model, with the shipped prompt and tools.

python -m benchmarks.model_call
"""

import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import django
import openai

from tests.model_server import ModelServer

ROUNDS, CALLS = 5, 60
REPLY = "Your parcel left the Hangzhou depot yesterday, and is on its way to you."
MESSAGES: list[Any] = [
    *[{"role": "user", "content": "Where is my parcel?"}, {"role": "assistant", "content": REPLY}]
    * 2,
    {"role": "user", "content": "And now?"},
]


def milliseconds(call: Callable[[bool], object], stream: bool) -> float:
    """Of this thread alone, which leaves the server out."""
    began = time.thread_time()
    for _ in range(CALLS):
        call(stream)
    return (time.thread_time() - began) / CALLS * 1000


def main(server: ModelServer) -> None:
    from conversations.engines.llm.client import Model
    from conversations.engines.llm.completion import Completion
    from conversations.models import Release
    from conversations.releases import configured_content
    from tools.registry import TOOLS

    release = Release(**configured_content() | {"base_url": server.url, "model": "scripted"})
    client = openai.OpenAI(base_url=server.url, api_key="none")
    tools: list[Any] = [tool.schema for tool in TOOLS.values()]
    messages = [{"role": "system", "content": release.prompt}, *MESSAGES]

    def typed(stream: bool) -> object:
        create = client.chat.completions.create
        return list(create(model="scripted", messages=messages, tools=tools, stream=stream))

    def ours(stream: bool) -> object:
        deadline = time.monotonic() + 30
        return list(Model(release).ask(MESSAGES, Completion(), stream=stream, deadline=deadline))

    for stream in (False, True):
        rounds = [(milliseconds(typed, stream), milliseconds(ours, stream)) for _ in range(ROUNDS)]
        usual, shipped = map(statistics.median, zip(*rounds, strict=True))
        print(f"stream={stream}: chat.completions.create {usual:.2f} ms, ours {shipped:.2f} ms")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    with ModelServer() as server:
        server.always(REPLY)
        main(server)
