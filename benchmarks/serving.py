"""How soon a new `serve` answers, its memory at rest, and how long a command takes (Linux).

python -m benchmarks.serving
"""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.servers import Installation

RUNS = 3
SETTLE_SECONDS = 5


def measure() -> tuple[float, ...]:
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as installation:
        began = time.monotonic()
        supervisor = psutil.Process(installation.start("serve").process.pid)
        ready = time.monotonic() - began
        cpu = sum(sum(each.cpu_times()[:2]) for each in [supervisor, *supervisor.children(True)])
        time.sleep(SETTLE_SECONDS)
        memory = [each.memory_full_info() for each in [supervisor, *supervisor.children(True)]]
        pss, rss = sum(m.pss for m in memory) / 1e6, sum(m.rss for m in memory) / 1e6
        began = time.monotonic()
        installation.run("set_mode", "review").check_returncode()
        return ready, cpu, pss, rss, time.monotonic() - began


if __name__ == "__main__":
    runs = [measure() for _ in range(RUNS)]
    ready, cpu, pss, rss, command = map(statistics.median, zip(*runs, strict=True))
    print(f"Median of {RUNS}: ready in {ready:.1f} s, after {cpu:.1f} s of CPU")
    print(f"Memory: PSS {pss:.0f} MB, RSS summed {rss:.0f} MB")
    print(f"`shopagent set_mode review`: {command:.1f} s")
