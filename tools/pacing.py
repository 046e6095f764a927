"""Letting only a few of a process's turns compute at once.

Python runs one thread at a time, and changes thread at every query. Hundreds of turns that all go
ahead together take longer than the same turns in single file, and whatever else the process serves
waits among them. So a turn computes in one of a few slots, and gives it up whenever it waits.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from tools.database import release_connection
from tools.semaphore import FairSemaphore


class _Thread(threading.local):
    has_slot = False


_thread = _Thread()
_slots = FairSemaphore(settings.TURN_SLOTS)


@contextmanager
def paced() -> Iterator[None]:
    # Those who queue must not hold the connections that those in the slots need.
    release_connection()
    _enter(at_once=False)
    try:
        yield
    finally:
        _leave()


@contextmanager
def waiting() -> Iterator[None]:
    """For a long wait: others get this thread's connection and slot, and it queues again after."""
    release_connection()
    with _without_slot(goes_first=connection.in_atomic_block):
        try:
            yield
        finally:
            release_connection()


@contextmanager
def pausing() -> Iterator[None]:
    """For a short wait. The thread keeps its connection, so it must not queue again."""
    with _without_slot(goes_first=True):
        yield


@contextmanager
def _without_slot(*, goes_first: bool) -> Iterator[None]:
    if had_slot := _thread.has_slot:
        _leave()
    try:
        yield
    finally:
        if had_slot:
            _enter(at_once=goes_first)


def _enter(*, at_once: bool) -> None:
    _slots.enter(at_once=at_once)
    _thread.has_slot = True


def _leave() -> None:
    _thread.has_slot = False
    _slots.leave()
