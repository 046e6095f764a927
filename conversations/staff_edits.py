"""How what staff edit in the admin reaches every process, without a query per turn."""

import math
import time
from collections.abc import Callable
from threading import Lock
from typing import Any

from django.apps import apps
from django.conf import settings
from django.db.models import Count, Manager, Max


class Watch:
    """Hands a model's rows to `reload` when they have changed. It looks every few seconds."""

    def __init__(self, model: str, *, stamp: str, reload: Callable[[Manager[Any]], None]) -> None:
        # The model goes by name, because the models import some of the modules that watch them.
        self.model, self.stamp, self.reload = model, stamp, reload
        self.revision = {"count": 0, "latest": None}
        self.checked_at = -math.inf
        self.checking = Lock()

    def check(self) -> None:
        due = time.monotonic() - self.checked_at > settings.STAFF_EDITS_CHECK_SECONDS
        if not due or not self.checking.acquire(blocking=False):
            return
        try:
            rows = apps.get_model(self.model).objects
            revision = rows.aggregate(count=Count("pk"), latest=Max(self.stamp))
            if revision != self.revision:
                self.reload(rows)
            self.revision, self.checked_at = revision, time.monotonic()
        finally:
            self.checking.release()
