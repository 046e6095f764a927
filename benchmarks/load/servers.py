"""Starting ShopAgent, the peer and the model, and reading what their processes use."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import jwt
import psutil

from benchmarks.load import work
from tests.servers import MANAGE, Installation, free_port, wait_until

BUYER_SECRET = "a-secret-for-this-benchmark-and-nothing-else"
STOCK = "from benchmarks.load.servers import stock_shop; stock_shop()"


@dataclass
class Site:
    ports: list[int]
    pids: list[int]
    ready_seconds: float
    token: Callable[[int], str] = str

    def cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:4]) for process in self._processes())

    def megabytes(self) -> float:
        """PSS, which counts a page that processes share once."""
        return sum(process.memory_full_info().pss for process in self._processes()) / 1e6

    def _processes(self) -> list[psutil.Process]:
        parents = list(map(psutil.Process, self.pids))
        return parents + [child for parent in parents for child in parent.children(recursive=True)]


@contextmanager
def model(seconds: float) -> Iterator[str]:
    port = free_port()
    with _listening([sys.executable, "-m", "benchmarks.load.model", port, seconds], port):
        yield f"http://127.0.0.1:{port}/v1"


@contextmanager
def shopagent(model_url: str, **variables: str) -> Iterator[Site]:
    """As `serve` starts it, with no setting but the model's and the buyers' secret."""
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as installation:
        installation.run("shell", "-c", STOCK, **variables).check_returncode()
        began = time.monotonic()
        server = installation.start("serve", **settings_for(model_url), **variables)
        yield Site([server.port], [server.process.pid], time.monotonic() - began, buyer_token)


@contextmanager
def agno(model_url: str, *, python: str, processes: int, facts: bool) -> Iterator[Site]:
    """Its processes have a port each, so that the buyers are shared out evenly."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        site = Site([free_port() for _ in range(processes)], [], 0)
        for port in site.ports:
            began = time.monotonic()
            command = [python, "-m", "benchmarks.load.peer", port, model_url, folder, int(facts)]
            site.pids.append(running.enter_context(_listening(command, port)))
            site.ready_seconds = time.monotonic() - began
        yield site


def settings_for(model_url: str) -> dict[str, str]:
    return {
        "AGENT_BASE_URL": model_url,
        "AGENT_MODEL": "benchmark",
        "AGENT_API_KEY": "none",
        "SHOPAGENT_BUYER_SECRET": BUYER_SECRET,
    }


def buyer_token(buyer: int) -> str:
    claims = {"sub": f"B{buyer}", "exp": int(time.time()) + 3600}
    return jwt.encode(claims, BUYER_SECRET, algorithm="HS256")


def stock_shop() -> None:
    from django.core.management import call_command

    from tools.models import Shop
    from tools.order_data import OrderData
    from tools.orders import Record, upsert_orders

    call_command("migrate", verbosity=0)
    order = work.order() | {"shipments": work.shipments()}
    records = (
        Record(work.order_id(buyer, turn), OrderData(buyer_id=f"B{buyer}", **order))
        for buyer in range(work.BUYERS)
        for turn in range(work.TURNS)
    )
    list(upsert_orders(shop=Shop.live(), records=records))


@contextmanager
def _listening(command: list[object], port: int) -> Iterator[int]:
    environment = os.environ | {"AGNO_TELEMETRY": "false"}
    with subprocess.Popen(list(map(str, command)), cwd=MANAGE.parent, env=environment) as process:

        def answers() -> bool:
            assert process.poll() is None, f"{command[2]} has stopped."
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return True
            return False

        try:
            wait_until(answers)
            yield process.pid
        finally:
            process.kill()
