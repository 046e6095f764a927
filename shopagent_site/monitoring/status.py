"""How things stand, for the admin's home page."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Case, When

from shopagent_site.models import Incident, IncidentKind
from shopagent_site.monitoring import heartbeat

MOST_LISTED = 50


@dataclass(frozen=True)
class Status:
    worker_running: bool
    # None if no worker has ever run.
    worker_seen_at: datetime | None
    # The gravest kinds first. `str(incident)` words one, and `incident.path` is its page.
    incidents: list[Incident]


def current_status() -> Status:
    """Two queries. The incidents are as of `worker_seen_at`."""
    seen_at = heartbeat.last_beat()
    gravity = Case(*(When(kind=kind, then=rank) for rank, kind in enumerate(IncidentKind)))
    incidents = Incident.objects.order_by(gravity, "opened_at")[:MOST_LISTED]
    return Status(heartbeat.is_recent(seen_at), seen_at, list(incidents))
