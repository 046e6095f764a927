"""Timing one server under the buyers' load, and its row in a table."""

import asyncio
import statistics
import time
from contextlib import AbstractContextManager
from typing import NamedTuple

from benchmarks.load import servers, work
from benchmarks.load.buyers import chat, p95

MODEL_SECONDS = 0.5
HEADER = """\
| | Model calls a turn | Turns/s | p95 wait | CPU a turn | Errors | Memory (PSS) | Ready in |
|---|---|---|---|---|---|---|---|"""


class Result(NamedTuple):
    model_calls: float
    rate: float
    p95: float
    cpu: float
    errors: int
    megabytes: float
    ready_seconds: float


def measure(
    server: AbstractContextManager[servers.Site],
    *,
    buyers: int,
    path: str = "/api/chat",
    sessions: int = 1,
) -> Result:
    with server as site:
        # Untimed: the first makes the peer's tables, and the second opens threads and connections.
        for count in (1, buyers):
            asyncio.run(chat(site, buyers=count, turns=1, name=f"warm{count}", path=path))
        began, cpu = time.monotonic(), site.cpu_seconds()
        tally = asyncio.run(
            chat(site, buyers=buyers, turns=work.TURNS, name="timed", path=path, sessions=sessions)
        )
        if not (answered := len(tally.waits)):
            raise SystemExit("No reply was the model's.")
        return Result(
            model_calls=tally.model_calls / answered,
            rate=answered / (time.monotonic() - began),
            p95=p95(tally.waits),
            cpu=(site.cpu_seconds() - cpu) / answered,
            errors=tally.errors,
            megabytes=site.megabytes(),
            ready_seconds=site.ready_seconds,
        )


def row(label: str, results: list[Result]) -> str:
    """The medians, and every error."""
    median = Result(*map(statistics.median, zip(*results, strict=True)))
    return (
        f"| {label} | {median.model_calls:.3g} | {median.rate:.0f} | {median.p95:.2f} s"
        f" | {median.cpu * 1000:.1f} ms | {sum(each.errors for each in results)}"
        f" | {median.megabytes:.0f} MB | {median.ready_seconds:.1f} s |"
    )
