"""The line in which a SQLite file's writers wait.

SQLite's own waiters sleep and retry, for up to 100 ms at a time and in no order, so under load some
starve and fail with "database is locked". Here threads wait on a lock, and only the first of each
process competes for a file lock. SQLite's locking still guards the data; this only gives it order.
"""

import fcntl
import os
import threading
import time
from sqlite3 import OperationalError

# Bytes of the lock file. A process holds TURNSTILE while it waits for WRITER, so that the process
# which has just written cannot go straight back in ahead of it.
TURNSTILE, WRITER = 0, 1
SHORTEST_PAUSE, LONGEST_PAUSE = 0.0001, 0.005


class WriteQueue:
    def __init__(self, database: str) -> None:
        self.holder: object = None
        self._threads = threading.Lock()
        # Record locks die with their process and, unlike flock's, are not inherited by a fork.
        self._file = os.open(f"{database}-queue", os.O_RDWR | os.O_CREAT, 0o600)
        os.register_at_fork(after_in_child=self._forget_the_parent)

    def enter(self, holder: object, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        if not self._threads.acquire(timeout=timeout):
            raise _waited_too_long()
        try:
            self._lock(TURNSTILE, deadline)
            self._lock(WRITER, deadline)
            fcntl.lockf(self._file, fcntl.LOCK_UN, 1, TURNSTILE)
        except BaseException:
            self.leave()
            raise
        self.holder = holder

    def leave(self) -> None:
        self.holder = None
        fcntl.lockf(self._file, fcntl.LOCK_UN)
        self._threads.release()

    def _lock(self, byte: int, deadline: float) -> None:
        # A blocking call could not be given a time limit.
        pause = SHORTEST_PAUSE
        while True:
            try:
                fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
            except (BlockingIOError, PermissionError):
                if time.monotonic() >= deadline:
                    raise _waited_too_long() from None
                time.sleep(pause)
                pause = min(pause * 1.25, LONGEST_PAUSE)
            else:
                return

    def _forget_the_parent(self) -> None:
        self.holder = None
        self._threads = threading.Lock()


def _waited_too_long() -> OperationalError:
    return OperationalError("database is locked: another writer has held it for too long")


_queues: dict[str, WriteQueue] = {}


def queue_for(database: str) -> WriteQueue:
    # Of threads that get here together, setdefault lets one queue win.
    return _queues.get(database) or _queues.setdefault(database, WriteQueue(database))
