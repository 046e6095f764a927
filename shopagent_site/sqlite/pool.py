"""A few SQLite connections, lent in order to a web process's hundreds of threads.

A turn spends nearly all its time waiting for the model, and needs no connection then. One for each
thread would cost about a megabyte, and a reading of the schema.
"""

from collections.abc import Callable
from sqlite3 import Connection

from tools.semaphore import FairSemaphore


class Pool:
    def __init__(self, size: int) -> None:
        self._size = size
        self._lent = FairSemaphore(size)
        self._idle: list[Connection] = []

    def take(self, connect: Callable[[], Connection]) -> Connection:
        self._lent.enter()
        try:
            return self._idle.pop()
        except IndexError:
            try:
                return connect()
            except BaseException:
                self._lent.leave()
                raise

    def give_back(self, connection: Connection) -> None:
        try:
            connection.rollback()
            if len(self._idle) < self._size:
                self._idle.append(connection)
            else:
                connection.close()
        finally:
            self._lent.leave()

    def close(self) -> None:
        for connection in self._idle:
            connection.close()
