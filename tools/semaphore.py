import time
from collections import deque
from threading import Lock

# If nobody leaves for this long, those who wait go in anyway, so a stuck holder shuts nobody out.
PATIENCE_SECONDS = 1.0


class FairSemaphore:
    """Lets a few threads in at a time, in order. It sets a pace, and is no lock."""

    def __init__(self, size: int) -> None:
        self._room = size
        self._lock = Lock()
        self._waiting: deque[Lock] = deque()
        self._moved_at = time.monotonic()

    def enter(self, *, at_once: bool = False) -> None:
        with self._lock:
            if at_once or self._room > 0:
                self._room -= 1
                return
            called = Lock()
            called.acquire()
            self._waiting.append(called)
        while not called.acquire(timeout=PATIENCE_SECONDS):
            with self._lock:
                if called.locked() and time.monotonic() - self._moved_at >= PATIENCE_SECONDS:
                    self._waiting.remove(called)
                    self._room -= 1
                    return

    def leave(self) -> None:
        with self._lock:
            self._moved_at = time.monotonic()
            if self._waiting and self._room == 0:
                self._waiting.popleft().release()
            else:
                self._room += 1
