"""The two alerts that no worker can send. `serve` sends them itself, and writes nothing."""

import logging
import threading
import time

from django import db
from django.urls import reverse
from django.utils import timezone

from shopagent_site.models import Incident, IncidentKind
from shopagent_site.monitoring import alerts, heartbeat
from shopagent_site.monitoring.storage import Storage, storage
from tools.models import Shop

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_LOOKS = 30


class Lookout:
    def __init__(self) -> None:
        # Read now, for when the database cannot be.
        self._shop = Shop.live()
        self._beat = timezone.now()
        self._incident: Incident | None = None
        self._untold: list[alerts.Channel] = []

    def start(self) -> None:
        threading.Thread(target=self._keep_looking, daemon=True).start()

    def look(self) -> None:
        kind = self._trouble()
        if kind is None:
            self._incident = None
            return
        if self._incident is None or self._incident.kind != kind:
            self._incident = Incident(
                kind=kind, path=reverse("admin:index"), opened_at=timezone.now()
            )
            self._untold = alerts.channels()
            logger.error("%s.", kind.label)
        with alerts.in_language_of(self._shop):
            self._untold = [tell for tell in self._untold if not tell(self._shop, [self._incident])]

    def _trouble(self) -> IncidentKind | None:
        try:
            if storage() == Storage.FULL:
                return IncidentKind.STORAGE_FULL
            self._beat = max(self._beat, heartbeat.last_beat() or self._beat)
        except db.Error:
            # No worker can leave a beat either, so an outage that lasts is told below.
            db.connection.close()
        return None if heartbeat.is_recent(self._beat) else IncidentKind.WORKER_STOPPED

    def _keep_looking(self) -> None:
        while True:
            time.sleep(SECONDS_BETWEEN_LOOKS)
            self.look()
            db.connection.close()
