"""A daily sample of live turns, for staff to judge."""

import random
from datetime import date, timedelta

from django.db.models import Count, Q
from django.utils.translation import gettext as _

from conversations.models import Action, StopReason, Turn, TurnStatus
from evals.models import Judgement, SpotCheck
from tools.errors import InvalidInput
from tools.models import Actor, Shop

DAILY_SAMPLE = 20
# A sample that nobody has looked at by then is dropped, so the queue never grows without end.
KEPT_UNJUDGED = timedelta(days=7)


def draw_sample(*, shop: Shop, day: date) -> int:
    """Fill a day's sample with the turns in which an engine had a choice. Safe to repeat."""
    drawn = SpotCheck.objects.filter(day=day)
    room = DAILY_SAMPLE - drawn.count()
    if room <= 0:
        return 0
    turns = Turn.objects.filter(
        received_at__gte=shop.start_of(day),
        received_at__lt=shop.start_of(day + timedelta(days=1)),
        status=TurnStatus.DONE,
        action=Action.ASK,
    ).exclude(Q(stop_reason=StopReason.WITH_STAFF) | Q(pk__in=drawn.values("turn")))
    candidates = list(turns.values_list("pk", flat=True))
    chosen = random.sample(candidates, min(room, len(candidates)))
    SpotCheck.objects.bulk_create(
        [SpotCheck(turn_id=turn, day=day) for turn in chosen], ignore_conflicts=True
    )
    return len(chosen)


def renew_sample(shop: Shop) -> None:
    today = shop.day_of(shop.now())
    draw_sample(shop=shop, day=today - timedelta(days=1))
    SpotCheck.objects.filter(judgement="", day__lt=today - KEPT_UNJUDGED).delete()


def judge(*, check: SpotCheck, judgement: str, actor: Actor) -> None:
    if judgement not in Judgement.values:
        raise InvalidInput(_("Say whether the turn was right or wrong."))
    check.judgement, check.judged_by = judgement, actor.name
    check.save(update_fields=["judgement", "judged_by"])


def tally(*, since: date) -> dict[str, int]:
    judged = SpotCheck.objects.filter(day__gte=since).exclude(judgement="")
    return dict(judged.values_list("judgement").annotate(Count("pk")))
