"""A few SQLite connections, lent in order to a web process's hundreds of threads.

A turn spends nearly all its time waiting for the model, and needs no connection then. One for each
thread would cost about a megabyte, and a reading of the schema.
"""

import time
from collections import deque
from contextlib import suppress
from queue import Empty, SimpleQueue
from sqlite3 import Connection
from threading import Lock

# If none comes back for this long, a thread opens one, so stuck writers cannot shut readers out.
PATIENCE_SECONDS = 1.0


class Pool:
    """None stands for a connection that its taker has to open."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._lock = Lock()
        self._idle: list[Connection | None] = [None] * size
        self._waiting: deque[SimpleQueue[Connection]] = deque()
        self._moved_at = time.monotonic()

    def take(self) -> Connection | None:
        with self._lock:
            if self._idle:
                return self._idle.pop()
            self._waiting.append(ours := SimpleQueue[Connection]())
        while True:
            with suppress(Empty):
                return ours.get(timeout=PATIENCE_SECONDS)
            with self._lock:
                if ours.empty() and time.monotonic() - self._moved_at >= PATIENCE_SECONDS:
                    self._waiting.remove(ours)
                    return None

    def give_back(self, connection: Connection) -> None:
        connection.rollback()
        with self._lock:
            self._moved_at = time.monotonic()
            if self._waiting:
                self._waiting.popleft().put(connection)
            elif len(self._idle) < self._size:
                self._idle.append(connection)
            else:
                connection.close()

    def close(self) -> None:
        for connection in filter(None, self._idle):
            connection.close()
