"""A few SQLite connections, shared by a web process's hundreds of threads.

A turn spends nearly all its time waiting for the model, and needs no connection then. One for each
thread would cost half a megabyte and a reading of the schema each.
"""

from contextlib import suppress
from queue import Empty, SimpleQueue
from sqlite3 import Connection

# Past this a thread opens a connection of its own, so writers that wait cannot shut readers out.
PATIENCE_SECONDS = 1.0


class Pool:
    """None stands for a connection that its taker has to open."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._idle: SimpleQueue[Connection | None] = SimpleQueue()
        for _ in range(size):
            self._idle.put(None)

    def take(self) -> Connection | None:
        with suppress(Empty):
            return self._idle.get(timeout=PATIENCE_SECONDS)
        return None

    def give_back(self, connection: Connection) -> None:
        connection.rollback()
        if self._idle.qsize() < self._size:
            self._idle.put(connection)
        else:
            connection.close()

    def close(self) -> None:
        while not self._idle.empty():
            if connection := self._idle.get():
                connection.close()
