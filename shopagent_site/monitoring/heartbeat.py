from datetime import datetime, timedelta

from django.utils import timezone

from shopagent_site.models import Heartbeat

# A beat is due each minute, and the scheduler looks twice a minute.
SILENCE = timedelta(minutes=3)


def beat() -> None:
    Heartbeat.objects.update_or_create(pk=1, defaults={"at": timezone.now()})


def last_beat() -> datetime | None:
    return Heartbeat.objects.values_list("at", flat=True).first()


def is_recent(beat: datetime | None) -> bool:
    return beat is not None and timezone.now() - beat < SILENCE
