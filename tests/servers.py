"""The real `shopagent` command, run in a folder of its own."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

MANAGE = Path(__file__).parent.parent / "manage.py"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s."
        time.sleep(0.05)
    return result


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def output(self):
        return self.log.read_text()

    def descendants(self, word=""):
        found = []
        for process in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                found += [process] * (word in " ".join(process.cmdline()))
        return found

    def is_ready(self):
        assert self.process.poll() is None, self.output()
        return "ShopAgent is ready" in self.output()

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()


@dataclass
class Installation:
    """Keyword arguments of `run` and `start` are environment variables."""

    folder: Path
    servers: list[Server] = field(default_factory=list)

    def run(self, *arguments, **variables):
        return subprocess.run(
            **self._command(arguments, variables), capture_output=True, text=True, timeout=120
        )

    def start(self, *arguments, **variables):
        port = free_port()
        log = self.folder / f"{port}.log"
        with log.open("w") as output:
            command = self._command([*arguments, "--port", str(port)], variables)
            process = subprocess.Popen(**command, stdout=output, stderr=output)
        server = Server(process, port, log)
        self.servers.append(server)
        wait_until(server.is_ready)
        return server

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for server in self.servers:
            server.stop()

    def _command(self, arguments, variables):
        ours = ("AGENT_", "SHOPAGENT_", "DATABASE_URL", "DJANGO_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        return {
            "args": [sys.executable, MANAGE, *arguments],
            "cwd": self.folder,
            "env": inherited | variables,
            "stdin": subprocess.DEVNULL,
        }
