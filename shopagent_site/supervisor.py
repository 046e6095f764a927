"""Keeps child processes running, and makes sure that none outlives this one."""

import logging
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

logger = logging.getLogger(__name__)

TICK = 0.05
STEADY_AFTER = 10
LONGEST_PAUSE = 10
# Leads a child's process group and kills all of it when its standard input closes. The kernel
# closes that pipe however the supervisor ends, even by SIGKILL.
WARDEN = ["/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"]


@dataclass
class Child:
    name: str
    command: list[str]
    environment: dict[str, str]
    is_needed: Callable[[], bool] = lambda: True
    """Asked while the child is not running."""
    process: subprocess.Popen[bytes] | None = field(default=None, init=False)
    _warden: subprocess.Popen[bytes] = field(init=False)
    _started_at: float = field(default=0, init=False)
    _start_after: float = field(default=0, init=False)
    _pause: float = field(default=0, init=False)

    def start(self, stdin: int = subprocess.DEVNULL) -> None:
        self._warden = subprocess.Popen(WARDEN, stdin=subprocess.PIPE, process_group=0)
        self.process = subprocess.Popen(
            self.command,
            env=self.environment,
            stdin=stdin,
            process_group=self._warden.pid,
        )
        self._started_at = time.monotonic()

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Start it with its standard input held open, so that it can wait for this block's end."""
        reading, writing = os.pipe()
        self.start(stdin=reading)
        os.close(reading)
        try:
            yield
        except BaseException:
            self.kill()
            raise
        finally:
            os.close(writing)

    def is_running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def keep_running(self) -> None:
        now = time.monotonic()
        if self.process is None:
            if now >= self._start_after and self.is_needed():
                self.start()
        elif not self.is_running():
            was_steady = now - self._started_at > STEADY_AFTER
            self._pause = 0 if was_steady else min(self._pause * 2 or 0.5, LONGEST_PAUSE)
            self._start_after = now + self._pause
            status = self.process.returncode
            logger.error("The %s ended with status %s and will be restarted.", self.name, status)
            self.kill()

    def kill(self) -> None:
        if self.process is not None:
            self._warden.communicate()
            self.process.kill()
            self.process.wait()
            self.process = None


class Supervisor:
    """On leaving the `with` block, children get `grace` seconds to finish their work."""

    def __init__(self, children: Sequence[Child], *, grace: float) -> None:
        self.children = children
        self.grace = grace
        self.stop_requests = 0

    def __enter__(self) -> "Supervisor":
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            # Under nohup, a hang-up stays ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._request_stop)
        return self

    def __exit__(self, *error: object) -> None:
        for child in self.children:
            if child.process is not None:
                child.process.terminate()
        deadline = time.monotonic() + self.grace
        while time.monotonic() < deadline and self.stop_requests < 2:
            if not any(child.is_running() for child in self.children):
                break
            time.sleep(TICK)
        for child in self.children:
            child.kill()

    def wait_for(self, condition: Callable[[], bool]) -> bool:
        """False if a stop was requested first."""
        while not self.stop_requests and not condition():
            time.sleep(TICK)
        return not self.stop_requests

    def run(self) -> None:
        while not self.stop_requests:
            for child in self.children:
                child.keep_running()
            time.sleep(4 * TICK)

    def _request_stop(self, number: int, frame: object) -> None:
        # Only a second Ctrl-C cuts the wait short: wrappers such as make repeat other signals.
        self.stop_requests = self.stop_requests + 1 if number == signal.SIGINT else 1
