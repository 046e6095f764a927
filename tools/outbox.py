"""Events for the shop's own system: stored with the change, then sent until they are accepted.

They go one at a time, on a queue that no payout or chat waits in.
"""

import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django_q.tasks import async_task

from tools.errors import Conflict
from tools.models import OutboundEvent, OutboundStatus
from tools.models.shops import LIVE

QUEUE = "outbound"
FIRST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=6)
TRIED_FOR = timedelta(days=3)
# A worker that has not reported by then is taken for dead.
LEASE = timedelta(minutes=2)
# So an endpoint that hangs costs one time-out a minute, however many events are waiting.
PAUSE_AFTER_SILENCE = timedelta(seconds=30)
SECONDS_PER_TASK = 45


def is_listening(shop_id: str) -> bool:
    """Ask before building an event, so that a shop with no endpoint pays nothing."""
    return bool(settings.SHOPAGENT_EVENTS_URL) and shop_id == LIVE


def publish(
    type: str, data: dict[str, Any], *, buyer_id: str, session_key: str, order_key: str = ""
) -> None:
    """Call it in the change's transaction, under its record's lock: ids are then in order."""
    now = timezone.now()
    OutboundEvent.objects.create(
        type=type,
        data=data | {"buyer_id": buyer_id or None, "conversation": session_key or None},
        buyer_id=buyer_id,
        session_key=session_key,
        order_key=order_key,
        created_at=now,
        next_attempt_at=now,
        give_up_at=now + TRIED_FOR,
    )
    _wake()


def payload(event: OutboundEvent) -> dict[str, Any]:
    return {
        "id": str(event.webhook_id),
        "type": event.type,
        "sequence": event.pk,
        "timestamp": event.created_at.isoformat(),
        "data": event.data,
    }


def send_due() -> None:
    deadline = time.monotonic() + SECONDS_PER_TASK
    while settings.SHOPAGENT_EVENTS_URL and (event := _claim_next()):
        _send(event)
        if time.monotonic() > deadline:
            _wake()
            return


@transaction.atomic
def resend(event: OutboundEvent) -> None:
    """Send it now, under the same id, with all its time to be retried in."""
    if not settings.SHOPAGENT_EVENTS_URL:
        raise Conflict(_("No endpoint is set. Set SHOPAGENT_EVENTS_URL first."))
    now = timezone.now()
    OutboundEvent.objects.filter(pk=event.pk).update(
        status=OutboundStatus.QUEUED, next_attempt_at=now, give_up_at=now + TRIED_FOR
    )
    # Whoever resends has probably just mended the endpoint.
    paused = OutboundEvent.objects.filter(blocks_until__range=(now, now + PAUSE_AFTER_SILENCE))
    paused.update(blocks_until=None)
    _wake()


def sweep() -> None:
    now = timezone.now()
    queued = OutboundEvent.objects.filter(status=OutboundStatus.QUEUED)
    queued.filter(give_up_at__lt=now).update(status=OutboundStatus.FAILED)
    if settings.SHOPAGENT_EVENTS_URL and queued.filter(next_attempt_at__lte=now).exists():
        _wake()


def _wake() -> None:
    async_task("tools.tasks.send_events", cluster=QUEUE, save=False)


def _claim_next() -> OutboundEvent | None:
    """None also if another worker is sending. That one goes on to whatever else is due."""
    now = timezone.now()
    due = OutboundEvent.objects.filter(status=OutboundStatus.QUEUED, next_attempt_at__lte=now)
    event = due.order_by("next_attempt_at", "pk").first()
    if event is None or OutboundEvent.objects.filter(blocks_until__gt=now).exists():
        return None
    # The retry is booked first, so a crash needs no other repair.
    wait = min(FIRST_WAIT * 2 ** min(len(event.attempts), 16), LONGEST_WAIT)
    claimed = due.filter(pk=event.pk).update(next_attempt_at=now + wait, blocks_until=now + LEASE)
    return event if claimed else None


def _send(event: OutboundEvent) -> None:
    import httpx2

    from tools.connectors.webhooks import post_signed

    url, webhook_id = settings.SHOPAGENT_EVENTS_URL, str(event.webhook_id)
    changes: dict[str, Any] = {"blocks_until": None}
    outcome: int | str
    try:
        outcome = post_signed(url, webhook_id=webhook_id, payload=payload(event)).status_code
        changes["status"] = OutboundStatus.ACCEPTED
    except httpx2.HTTPStatusError as refusal:
        outcome = refusal.response.status_code
    except httpx2.HTTPError as fault:
        # Its message may hold the address, and that a password.
        outcome = type(fault).__name__
        changes["blocks_until"] = timezone.now() + PAUSE_AFTER_SILENCE
    attempt = {"at": timezone.now().isoformat(), "outcome": outcome}
    OutboundEvent.objects.filter(pk=event.pk).update(attempts=[*event.attempts, attempt], **changes)
