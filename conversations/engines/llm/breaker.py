"""A circuit breaker, so that in an outage buyers do not each wait for the model to fail."""

import threading
import time
from functools import cache

FAILURES_TO_OPEN = 5
REST_SECONDS = 30.0


class Breaker:
    """Each process has its own, which costs no query. No lock is held during a call."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._failures = 0
        self._last_tried = 0.0

    def allows(self) -> bool:
        """While it is open, one turn in each rest tries the model."""
        with self._lock:
            if self._failures < FAILURES_TO_OPEN:
                return True
            if due := time.monotonic() >= self._last_tried + REST_SECONDS:
                self._last_tried = time.monotonic()
            return due

    def record(self, *, failed: bool) -> None:
        with self._lock:
            self._failures = self._failures + 1 if failed else 0
            self._last_tried = time.monotonic()


@cache
def breaker_for(base_url: str, model: str) -> Breaker:
    return Breaker()
