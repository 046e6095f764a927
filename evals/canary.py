"""How a canary fares beside the live release."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Avg, Count, F, Q
from django.utils import timezone

from conversations.models import Awaiting, Rollout, StopReason, Turn, TurnStatus

CANARY_WINDOW = timedelta(days=7)


def canary_figures(rollout: Rollout) -> list[dict[str, Any]]:
    """The live release's turns and the canary's, in the sessions that could have met either."""
    began = datetime.fromtimestamp(rollout.shares[0][0], UTC)
    since = max(began, timezone.now() - CANARY_WINDOW)
    turns = Turn.objects.filter(
        received_at__gte=since, session__created_at__gte=since, status=TurnStatus.DONE
    )
    answered = Q(stop_reason__in=[StopReason.FINAL_ANSWER, StopReason.WITH_STAFF])
    sides = [
        turns.filter(release=release).aggregate(
            sessions=Count("session", distinct=True),
            turns=Count("pk"),
            troubled=Count("pk", filter=~answered),
            guarded=Count("pk", filter=Q(guards__gt="")),
            handed_off=Count("session", distinct=True, filter=Q(awaiting=Awaiting.STAFF)),
            mean_latency_ms=Avg("latency_ms"),
            mean_tokens=Avg(F("prompt_tokens") + F("completion_tokens")),
            mean_cost=Avg("cost"),
        )
        for release in (rollout.live, rollout.canary)
    ]
    wholes = {"troubled": "turns", "guarded": "turns", "handed_off": "sessions"}
    return [
        side
        | {
            name: side[name] / side[whole] if side[whole] else None
            for name, whole in wholes.items()
        }
        for side in sides
    ]
