"""Binding a tool to its time limit."""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from django.db import DatabaseError, connection, connections

from tools.pacing import waiting

Result = TypeVar("Result")

WATCH_INTERVAL = 0.1


def run_in_thread(work: Callable[[], Result], seconds: float) -> Result:
    """For code that can hang anywhere. On `TimeoutError` the thread is left behind."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)
        finally:
            connections.close_all()

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    with waiting():
        return future.result(seconds)


class QueryWatchdog:
    """For code that can hang only in our database. One thread interrupts every overdue query."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._watched: dict[object, tuple[float, Callable[[], None]]] = {}
        self._thread: threading.Thread | None = None

    def run(self, work: Callable[[], Result], seconds: float) -> Result:
        connection.ensure_connection()
        driver = connection.connection
        interrupt = driver.interrupt if connection.vendor == "sqlite" else driver.cancel
        deadline, token = time.monotonic() + seconds, object()
        with self._lock:
            self._watched[token] = deadline, interrupt
            # A thread does not survive a fork, so each worker process starts its own.
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._watch, daemon=True)
                self._thread.start()
        try:
            return work()
        except DatabaseError as error:
            if time.monotonic() >= deadline:
                raise TimeoutError from error
            raise
        finally:
            with self._lock:
                del self._watched[token]

    def _watch(self) -> None:
        while True:
            time.sleep(WATCH_INTERVAL)
            with self._lock:
                for deadline, interrupt in self._watched.values():
                    if time.monotonic() >= deadline:
                        with suppress(Exception):  # The connection may have closed meanwhile.
                            interrupt()


run_watched = QueryWatchdog().run
