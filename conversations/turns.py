"""Running a session's turns one at a time, in order, whichever process each message reached."""

import logging
import time
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from conversations.answers import apologise
from conversations.bodies import stored_reply
from conversations.engines.base import Situation
from conversations.events import Event, Finished, TextAdded, TextReset
from conversations.focus import Focus
from conversations.guests.codes import verified_order
from conversations.intents import Intent
from conversations.log_context import logging_under
from conversations.models import Release, StopReason, Turn, TurnStatus
from conversations.rollouts import release_for
from conversations.routing import route
from conversations.saving import save_turn
from conversations.tracing import Tracer
from conversations.understanding import Reading
from tools.pacing import waiting
from tools.registry import ToolContext

logger = logging.getLogger(__name__)

SHORTEST_PAUSE, LONGEST_PAUSE = 0.05, 1.0
GRACE = timedelta(seconds=30)


def run_turn(
    turn: Turn, *, stream: bool = False, release: Release | None = None
) -> Iterator[Event]:
    """Yield an accepted turn's events, ending with `Finished`. It must be read to the end."""
    with logging_under(turn.trace_id.hex):
        yield from _events(turn, stream, release)


def _events(turn: Turn, stream: bool, release: Release | None) -> Iterator[Event]:
    if not turn.claimed_here:
        turn = _wait_for(turn, release)
    events = _run(turn, stream, release) if turn.claimed_here else [Finished(stored_reply(turn))]

    shown = ""
    for event in events:
        if isinstance(event, TextAdded):
            shown += event.delta
        elif isinstance(event, TextReset):
            if not shown:
                continue
            shown = ""
        elif isinstance(event, Finished):
            yield from _rest_of_text(event.body["answer"], shown.strip())
        yield event


def finish(turn: Turn, *, release: Release | None = None) -> dict[str, Any]:
    """Run a turn with nobody watching, and return its reply."""
    *_, last = run_turn(turn, release=release)
    assert isinstance(last, Finished)
    return last.body


def lease() -> timedelta:
    """The time after which a running turn's process is taken for dead."""
    return timedelta(seconds=settings.AGENT_TIMEOUT) + GRACE


def _rest_of_text(answer: str, shown: str) -> Iterator[Event]:
    if not answer.startswith(shown):
        yield TextReset()
        shown = ""
    if answer != shown:
        yield TextAdded(answer.removeprefix(shown))


def _wait_for(turn: Turn, release: Release | None) -> Turn:
    """Return the turn once it is done, or claimed here.

    Whoever waits also runs the turns ahead that nobody has taken, so a crash stalls no session.
    """
    turns = Turn.objects.of(turn.shop).select_related("session").filter(session=turn.session_id)
    began = time.monotonic()
    while True:
        turn = turns.get(pk=turn.pk)
        if turn.status == TurnStatus.DONE:
            return turn
        first = turns.get(number=turn.session.finished + 1)
        if not _claim(first):
            # After a crash, every resent message waits out a lease here. That must cost little.
            waited = time.monotonic() - began
            with waiting():
                time.sleep(min(max(waited / 20, SHORTEST_PAUSE), LONGEST_PAUSE))
        elif first.pk == turn.pk:
            return first
        else:
            finish(first, release=release)


def _claim(turn: Turn) -> bool:
    now = timezone.now()
    if turn.status == TurnStatus.DONE or (turn.started_at and now < turn.started_at + lease()):
        return False
    as_read = Turn.objects.of(turn.shop).filter(
        pk=turn.pk, status=turn.status, started_at=turn.started_at
    )
    if as_read.update(status=TurnStatus.RUNNING, started_at=now):
        turn.interrupted = turn.status == TurnStatus.RUNNING
        turn.status, turn.started_at, turn.claimed_here = TurnStatus.RUNNING, now, True
    return turn.claimed_here


def _run(turn: Turn, stream: bool, release: Release | None) -> Iterator[Event]:
    session, tracer = turn.session, Tracer()
    tracer.add("user_message", text=turn.question, action=str(turn.action))
    situation = Situation(
        turn=turn,
        release=release or release_for(session),
        ctx=ToolContext(
            turn.shop,
            session.buyer_id,
            session.key,
            session.language,
            guest_order=verified_order(session),
        ),
        question=turn.question,
        reading=Reading(Intent.OTHER),
        focus=Focus.model_validate(session.focus),
        tracer=tracer,
        stream=stream,
        deadline=time.monotonic() + settings.AGENT_TIMEOUT,
    )
    try:
        answer = yield from route(situation)
    except Exception as error:
        logger.exception("The turn failed.")
        tracer.add("llm_error", kind="internal", message=type(error).__name__)
        answer = apologise(session.language, StopReason.MODEL_ERROR)
    body = save_turn(situation, answer)
    if turn.status == TurnStatus.DONE:
        logger.info("The turn ended with %s after %d ms.", turn.stop_reason, turn.latency_ms)
    else:
        # It outlasted its lease, and whoever took it over has yet to reply.
        turn.claimed_here = False
        body = finish(turn, release=release)
    yield Finished(body)
