"""A stretch of a session, in the order in which it was said."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Prefetch, QuerySet
from django.utils import timezone

from conversations.models import Message, Role, Session, Turn

TURNS_PER_PAGE = 30


@dataclass
class Exchange:
    turn: Turn | None = None
    messages: list[Message] = field(default_factory=list)
    # News, photos and staff replies that followed the turn.
    afterwards: list[Message] = field(default_factory=list)


@dataclass(frozen=True)
class Transcript:
    exchanges: list[Exchange]
    # The last turn's number on the page before, and on the page after.
    earlier: int | None
    later: int | None


def transcript_of(
    session: Session, *, until: int | None = None, traces: bool = False
) -> Transcript:
    last = min(until or session.accepted, session.accepted)
    first = last - TURNS_PER_PAGE + 1 if last > TURNS_PER_PAGE else 0
    exchanges: dict[int, Exchange] = defaultdict(Exchange)
    messages = session.messages.filter(turn_number__range=(first, last)).select_related("proposal")
    for message in messages.order_by("turn_number", "pk"):
        if message.proposal:
            message.proposal.status = message.proposal.status_at(timezone.now())
        exchange = exchanges[message.turn_number]
        (exchange.messages if message.turn_id else exchange.afterwards).append(message)
    if traces:
        turns = session.turns.filter(number__range=(first, last))
        for turn in turns.select_related("trace", "release").defer("release__prompt"):
            exchanges[turn.number].turn = turn
    return Transcript(
        exchanges=list(exchanges.values()),
        earlier=first - 1 if first else None,
        later=last + TURNS_PER_PAGE if last < session.accepted else None,
    )


def with_openings(sessions: QuerySet[Session]) -> QuerySet[Session]:
    first_messages = Message.objects.filter(turn_number=1, role=Role.BUYER, turn__isnull=False)
    return sessions.prefetch_related(Prefetch("messages", first_messages, to_attr="opening"))
