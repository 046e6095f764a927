"""ShopAgent beside agno, under the same load: `make bench`.

A shared machine's speed drifts from minute to minute. So each round starts and times every server
in turn, ratios are taken within a round, and the figures are medians of the rounds.
"""

import argparse
import statistics
import sys
from collections.abc import Callable
from functools import partial

from benchmarks.load import servers, work
from benchmarks.load.results import HEADER, MODEL_SECONDS, Result, measure, row

PEERS = {"agno": False, "agno with the facts in its prompt": True}
PROCESSES = {"1 process": 1, "2 processes": 2}
Round = dict[str, Result]


def one_round(url: str, *, buyers: int, peer: str | None) -> Round:
    timed = partial(measure, buyers=buyers)
    results = {
        "ShopAgent": timed(servers.shopagent(url)),
        "ShopAgent, streamed": timed(servers.shopagent(url), path="/api/chat/stream"),
    }
    for name, facts in PEERS.items() if peer else ():
        for label, count in PROCESSES.items():
            server = servers.agno(url, python=peer, processes=count, facts=facts)
            results[f"{name}, {label}"] = timed(server)
    return results


def ratio(rounds: list[Round], ours: str, peer: str, figure: str, best: Callable) -> str:
    ratios = [
        getattr(results[ours], figure)
        / best(getattr(results[f"{peer}, {label}"], figure) for label in PROCESSES)
        for results in rounds
    ]
    return f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="PYTHON", help="an interpreter that has agno")
    parser.add_argument("--buyers", type=int, default=200, help=f"2 to {work.BUYERS}")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 10))
    options = parser.parse_args()
    if not 2 <= options.buyers <= work.BUYERS:
        parser.error(f"--buyers must be from 2 to {work.BUYERS}")

    rounds = []
    with servers.model(MODEL_SECONDS) as url:
        for number in range(1, options.rounds + 1):
            print(f"Round {number} of {options.rounds}", file=sys.stderr)
            rounds.append(one_round(url, buyers=options.buyers, peer=options.peer))
    print(HEADER, *(row(name, [each[name] for each in rounds]) for name in rounds[0]), sep="\n")
    if not options.peer:
        return
    print("\n| Against the peer's best | Turns/s | p95 wait | CPU a turn |\n|---|---|---|---|")
    for peer in PEERS:
        for ours in ("ShopAgent", "ShopAgent, streamed"):
            against = partial(ratio, rounds, ours, peer)
            figures = against("rate", max), against("p95", min), against("cpu", min)
            print(f"| {ours}; {peer}", *figures, sep=" | ", end=" |\n")


if __name__ == "__main__":
    main()
