"""Background tasks. Each takes ids, and is safe to run twice."""

from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone
from django_q.tasks import async_task

from conversations import budgets, daily_figures, memory, news, turns
from conversations.guests import codes
from conversations.models import GuestCode, Session, Turn
from tools.models import Shop

LOOK_BACK = timedelta(days=7)
REMEMBERED_PER_SWEEP = 1000


def answer_turn(turn_id: int) -> None:
    if turn := Turn.objects.filter(pk=turn_id).first():
        turns.finish(turn)


def summarise(session_key: str) -> None:
    if session := Session.objects.filter(pk=session_key).first():
        memory.remember(session)


def mail_guest_code(code_id: int) -> None:
    if code := GuestCode.objects.filter(pk=code_id).first():
        codes.mail_code(code)


def count_figures() -> None:
    daily_figures.count_unsettled_days(Shop.live())


def sweep() -> None:
    """Pick up the turns that a crash left behind, untold news and what is to be remembered."""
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
    codes.forget_old_codes()
    codes.queue_unsent_mail()

    # A guest has no profile, so their session needs reading only once it outgrows the window.
    unread = Session.objects.filter(
        ~Q(buyer_id="") | Q(finished__gte=memory.WINDOW_TURNS),
        last_active_at__gt=now - LOOK_BACK,
        summarised__lt=F("finished"),
    )
    for session in unread.order_by("last_active_at")[:REMEMBERED_PER_SWEEP]:
        memory.remember(session)
