"""Times the demo's suite, and live chat beside a run: python -m benchmarks.evals."""

import json
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2

from tests.servers import Installation

LOAD = "from shopagent_site.demo.loading import *; load_shop(); load_tasks()"
QUIET_SECONDS = 10
PAUSE = 0.05


def chat_while(client: httpx2.Client, going: Callable[[], bool]) -> str:
    """One buyer's lookups, each in a new session."""
    latencies = []
    while going():
        began = time.perf_counter()
        body = {"buyer_id": "emma", "question": "Where is order PW4001?"}
        client.post("/api/chat", json=body).raise_for_status()
        latencies.append(1000 * (time.perf_counter() - began))
        time.sleep(PAUSE)
    cuts = statistics.quantiles(latencies, n=20)
    return f"p50 {cuts[9]:.0f} ms, p95 {cuts[18]:.0f} ms, over {len(latencies)} turns"


def children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as shopagent:
        shopagent.run("migrate").check_returncode()
        shopagent.run("shell", "-c", LOAD).check_returncode()

        began, cpu = time.perf_counter(), children_cpu()
        report = json.loads(shopagent.run("run_evals", "--json").stdout)
        print(
            f"{report['passed']} of {report['tasks']} tasks passed in "
            f"{time.perf_counter() - began:.1f} s ({children_cpu() - cpu:.1f} s of CPU)"
        )

        key = shopagent.run("create_api_key", "benchmark", "--scopes", "chat").stdout.split()[-1]
        server = shopagent.start("serve", SHOPAGENT_CHAT_RATE="100000/min")
        headers = {"Authorization": f"Api-Key {key}"}
        with httpx2.Client(base_url=server.url, headers=headers, timeout=30) as client:
            until = time.monotonic() + QUIET_SECONDS
            print("Chat alone:", chat_while(client, lambda: time.monotonic() < until))
            with ThreadPoolExecutor() as pool:
                run = pool.submit(shopagent.run, "run_evals", "--repeat", "2")
                print("Chat during a run:", chat_while(client, lambda: not run.done()))
            run.result().check_returncode()


if __name__ == "__main__":
    main()
