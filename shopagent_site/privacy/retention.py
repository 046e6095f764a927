"""Removing what has outlived the shop's settings."""

import time
from collections import deque
from collections.abc import Callable
from datetime import datetime, timedelta

from django.utils import timezone
from django_q.models import Task

from conversations.privacy.retention import remove_traces, remove_transcripts
from tools.models import Shop
from tools.privacy.retention import (
    Batches,
    in_batches,
    remove_deliveries,
    remove_events,
    remove_photos,
)

# Then the worker is free for payouts again. The next run carries on.
SECONDS_PER_RUN = 20


def remove_task_results(before: datetime) -> Batches:
    return in_batches(Task.objects.filter(stopped__lt=before).order_by())


REMOVERS: dict[str, list[Callable[[datetime], Batches]]] = {
    "trace_days": [remove_traces],
    "transcript_days": [remove_transcripts],
    "photo_days": [remove_photos],
    "log_days": [remove_task_results, remove_deliveries, remove_events],
}


def remove_expired() -> None:
    """The kinds take turns, so that a backlog of one holds up no other."""
    shop, now, deadline = Shop.live(), timezone.now(), time.monotonic() + SECONDS_PER_RUN
    unfinished = deque(
        remove(now - timedelta(days=days))
        for setting, removers in REMOVERS.items()
        if (days := getattr(shop, setting))
        for remove in removers
    )
    while unfinished and time.monotonic() < deadline:
        batches = unfinished.popleft()
        for _done in batches:
            unfinished.append(batches)
            break
