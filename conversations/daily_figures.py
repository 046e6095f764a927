"""Daily figures. A worker counts them, so they cost a turn nothing and a chart reads no turns."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, Field

from conversations.intents import Intent
from conversations.models import Awaiting, DailyFigures, Rating, StopReason, Turn, TurnStatus
from tools.models import OrderChange, Refund, Shop, Ticket

DAY = timedelta(days=1)
# Enough for the longest period on the home page, and the one before it.
DAYS_COUNTED = 168
# Ratings and tickets can follow a conversation, so a day is counted until this long after its end.
SETTLES_AFTER = timedelta(hours=12)
MOST_TURNS_COUNTED_LIVE = 3000
COLUMNS = ("session_id", "intent", "stop_reason", "awaiting", "rating", "guards", "latency_ms")


class Outcome(TextChoices):
    RESOLVED = "resolved", _("Resolved without staff")
    ANSWERED = "answered", _("Answered, then left")
    STAFF = "staff", _("Needed staff")
    UNRESOLVED = "unresolved", _("Unresolved")


class Figures(BaseModel):
    """A conversation is what was said in one session on one day."""

    outcomes: Counter[str] = Field(default_factory=Counter)
    # Conversations in which each came up.
    intents: Counter[str] = Field(default_factory=Counter)
    ratings: Counter[str] = Field(default_factory=Counter)
    guards: Counter[str] = Field(default_factory=Counter)
    # Replies by their milliseconds, to two figures. Unlike percentiles, these add up across days.
    latencies: Counter[int] = Field(default_factory=Counter)
    handoffs: int = 0
    tokens: int = 0
    # As `Turn.cost`.
    cost: int = 0

    def __add__(self, other: "Figures") -> "Figures":
        return Figures.model_construct(**{name: n + getattr(other, name) for name, n in self})

    @property
    def conversations(self) -> int:
        return self.outcomes.total()

    @property
    def resolved(self) -> float | None:
        return _share(self.outcomes, Outcome.RESOLVED)

    @property
    def satisfaction(self) -> float | None:
        return _share(self.ratings, Rating.UP)

    def latency(self, share: float) -> int | None:
        """The milliseconds within which that share of replies came."""
        wanted = share * self.latencies.total()
        for milliseconds, replies in sorted(self.latencies.items()):
            if (wanted := wanted - replies) <= 0:
                return milliseconds
        return None


def figures_for(shop: Shop, days: list[date]) -> list[Figures]:
    """A quiet today is counted on the spot. A busy one is as the worker last found it."""
    stored = DailyFigures.objects.filter(day__range=(days[0], days[-1]))
    found = {row.day: Figures.model_validate(row.figures) for row in stored}
    today = shop.day_of(shop.now())
    if not _turns(shop, today)[MOST_TURNS_COUNTED_LIVE:].exists():
        found[today] = count_day(shop, today)
    return [found.get(day) or Figures() for day in days]


def count_unsettled_days(shop: Shop) -> None:
    now = shop.now()
    first = Turn.objects.order_by("received_at").values_list("received_at", flat=True).first()
    if first is None:
        return
    today = shop.day_of(now)
    day = max(shop.day_of(first), today - DAYS_COUNTED * DAY)
    counted = dict(DailyFigures.objects.filter(day__gte=day).values_list("day", "counted_at"))
    while day <= today:
        if day not in counted or counted[day] < shop.start_of(day + DAY) + SETTLES_AFTER:
            values = {"figures": count_day(shop, day).model_dump(), "counted_at": now}
            DailyFigures.objects.update_or_create(day=day, defaults=values)
        day += DAY


def count_day(shop: Shop, day: date) -> Figures:
    within = {"created_at__gte": shop.start_of(day), "created_at__lt": shop.start_of(day + DAY)}
    tickets = _sessions(Ticket.objects.filter(**within))
    refunds = Refund.objects.filter(**within)
    granted = set(_sessions(refunds.filter(automatic=True)))
    for_staff = {
        *tickets,
        *_sessions(refunds.filter(automatic=False)),
        *_sessions(OrderChange.objects.filter(**within)),
    }
    done = _turns(shop, day).filter(status=TurnStatus.DONE).order_by("received_at", "number")
    rows = done.values_list(*COLUMNS, "prompt_tokens", "completion_tokens", "cost", named=True)
    session_of = attrgetter("session_id")
    figures = Figures(handoffs=len(tickets))
    for session, group in groupby(sorted(rows, key=session_of), session_of):
        turns = list(group)
        outcome = _outcome(turns, granted=session in granted, for_staff=session in for_staff)
        figures.outcomes[outcome.value] += 1
        figures.intents.update({turn.intent for turn in turns})
        _add_turns(figures, turns)
    return figures


def _outcome(turns: list[Any], *, granted: bool, for_staff: bool) -> Outcome:
    """Silence is never taken for success: only a granted refund or a good rating is."""
    if for_staff or any(turn.awaiting == Awaiting.STAFF for turn in turns):
        return Outcome.STAFF
    # A goodbye does not settle the question before it.
    last = next((turn for turn in reversed(turns) if turn.intent != Intent.SMALLTALK), turns[-1])
    ratings = {turn.rating for turn in turns}
    if Rating.DOWN in ratings or last.awaiting or last.stop_reason != StopReason.FINAL_ANSWER:
        return Outcome.UNRESOLVED
    return Outcome.RESOLVED if granted or Rating.UP in ratings else Outcome.ANSWERED


def _add_turns(figures: Figures, turns: Iterable[Any]) -> None:
    for turn in turns:
        figures.tokens += turn.prompt_tokens + turn.completion_tokens
        figures.cost += turn.cost
        if turn.guards:
            figures.guards.update(turn.guards.split())
        if turn.rating:
            figures.ratings[turn.rating] += 1
        if turn.stop_reason != StopReason.WITH_STAFF:
            figures.latencies[round(turn.latency_ms, 2 - len(str(turn.latency_ms)))] += 1


def _turns(shop: Shop, day: date) -> QuerySet[Turn]:
    start, end = shop.start_of(day), shop.start_of(day + DAY)
    return Turn.objects.filter(received_at__gte=start, received_at__lt=end)


def _sessions(records: QuerySet[Any]) -> list[str]:
    return list(records.values_list("session_key", flat=True))


def _share(counts: Counter[str], of: str) -> float | None:
    return counts[of] / counts.total() if counts.total() else None
