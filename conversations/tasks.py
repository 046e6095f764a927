"""Background tasks. Each takes ids, and is safe to run twice."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone
from django_q.tasks import async_task

from conversations import budgets, news, turns
from conversations.models import Session, Turn
from tools.models import Shop

LOOK_BACK = timedelta(days=7)


def answer_turn(turn_id: int) -> None:
    if turn := Turn.objects.filter(pk=turn_id).first():
        turns.finish(turn)


def sweep() -> None:
    """Pick up the turns that a crash left behind, and the news that nobody has asked for."""
    now = timezone.now()
    stalled = Session.objects.filter(
        last_active_at__range=(now - LOOK_BACK, now - turns.lease()), finished__lt=F("accepted")
    )
    for session in stalled:
        async_task(answer_turn, session.turns.get(number=session.accepted).pk)

    recent = news.untold(Shop.live()).filter(created_at__gt=now - LOOK_BACK)
    for session in Session.objects.filter(key__in=recent.values("session_key")):
        news.tell_news(session)
    budgets.forget_old_counts()
