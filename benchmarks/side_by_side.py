"""ShopAgent beside agno, under the same load: `make bench`."""

import argparse
import asyncio
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass

from benchmarks.load import servers, work
from benchmarks.load.buyers import chat, p95

MODEL_SECONDS = 0.5
HEADER = """\
| | Model calls a turn | Turns/s | p95 wait | CPU a turn | Errors | Memory | Ready in |
|---|---|---|---|---|---|---|---|"""


@dataclass
class Result:
    rate: float
    p95: float
    cpu: float


def measure(
    label: str,
    server: AbstractContextManager[servers.Site],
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
            raise SystemExit(f"{label}: no reply was the model's.")
        result = Result(
            rate=answered / (time.monotonic() - began),
            p95=p95(tally.waits),
            cpu=(site.cpu_seconds() - cpu) / answered,
        )
        print(
            f"| {label} | {tally.model_calls / answered:.3g} | {result.rate:.0f}",
            f"| {result.p95:.2f} s | {result.cpu * 1000:.1f} ms | {tally.errors}",
            f"| {site.megabytes():.0f} MB | {site.ready_seconds:.1f} s |",
            flush=True,
        )
        return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="PYTHON", help="an interpreter that has agno")
    parser.add_argument("--buyers", type=int, default=200, help=f"2 to {work.BUYERS}")
    options = parser.parse_args()
    if not 2 <= options.buyers <= work.BUYERS:
        parser.error(f"--buyers must be from 2 to {work.BUYERS}")

    print(HEADER)
    ratios = []
    with servers.model(MODEL_SECONDS) as url:
        ours = measure("ShopAgent", servers.shopagent(url), options.buyers)
        measure("ShopAgent, streamed", servers.shopagent(url), options.buyers, "/api/chat/stream")
        for name, facts in [("agno", False), ("agno with the facts in its prompt", True)]:
            if not options.peer:
                break
            results = [
                measure(
                    f"{name}, {label}",
                    servers.agno(url, python=options.peer, processes=count, facts=facts),
                    options.buyers,
                )
                for count, label in [(1, "1 process"), (2, "2 processes")]
            ]
            ratios.append(
                f"Against the best of {name}:"
                f" {ours.rate / max(each.rate for each in results):.2f}x the turns,"
                f" {ours.p95 / min(each.p95 for each in results):.2f}x the wait,"
                f" {ours.cpu / min(each.cpu for each in results):.2f}x the CPU"
            )
    print("", *ratios, sep="\n")


if __name__ == "__main__":
    main()
