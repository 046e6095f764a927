"""Saving a turn's reply, its figures and its masked trace, in one transaction."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from conversations.answers import WITH_STAFF, Answer
from conversations.bodies import reply_body, stored_reply
from conversations.budgets import count_tokens
from conversations.citations import citations_in
from conversations.engines.base import Situation
from conversations.memory import remember_soon
from conversations.models import Action, Message, Role, Session, Trace, Turn, TurnStatus
from conversations.models.sessions import session_row
from conversations.outbox import publish_message
from conversations.unanswered import note_if_unanswered
from tools.models.orders import order_key
from tools.prepared import Prepared, insert
from tools.proposals import decline_proposal
from tools.tickets import await_staff, staff_hold


class TakenOver(Exception):
    """Staff claimed the session while the reply was being written."""


def save_turn(situation: Situation, answer: Answer) -> dict[str, Any]:
    """Return the body of the reply that was saved."""
    try:
        return _save(situation, answer)
    except TakenOver:
        situation.tracer.steps.pop()  # The end of the run, with the reply that nobody will read.
        situation.tracer.add("guard", guard="takeover", result="dropped")
        if answer.proposal:
            decline_proposal(answer.proposal)
        return _save(situation, WITH_STAFF)


def _save(situation: Situation, answer: Answer) -> dict[str, Any]:
    turn, tracer = situation.turn, situation.tracer
    reply = None if answer is WITH_STAFF else _reply(situation, answer)
    figures = {
        "status": TurnStatus.DONE,
        "release_id": situation.release.pk,
        "engine": answer.engine,
        "intent": situation.reading.intent,
        "stop_reason": answer.stop_reason,
        "awaiting": answer.awaiting or "",
        "latency_ms": tracer.elapsed_ms,
        "order_key": order_key(situation.focus.order_id or ""),
        **vars(tracer.usage),
        **tracer.keywords(),
    }
    tracer.add(
        "run_end",
        answer=answer.text,
        stop_reason=answer.stop_reason.value,
        engine=answer.engine,
        citations=[citation["id"] for citation in reply.citations] if reply else [],
    )
    trace = Trace(turn=turn, steps=tracer.masked_steps(keep=situation.focus.order_ids))

    with transaction.atomic():
        _advance_session(situation, answer)
        # That took the session's lock, so no claim can come between this check and the reply.
        if reply is None:
            await_staff(shop=turn.shop, session_key=turn.session_id)
        elif turn.action in (Action.ASK, Action.VERIFY) and staff_hold(
            shop=turn.shop, session_key=turn.session_id
        ):
            raise TakenOver
        if saved := _still_ours.update(turn.pk, turn.started_at, **figures):
            insert(trace)
            if reply:
                insert(reply)
                publish_message(reply)
            note_if_unanswered(situation)
            count_tokens(turn, tracer.usage.prompt_tokens + tracer.usage.completion_tokens)
            remember_soon(turn)
        else:
            transaction.set_rollback(True)
    if not saved:
        turn.refresh_from_db()
        return stored_reply(turn)
    for name, value in figures.items():
        setattr(turn, name, value)
    return reply_body(turn, reply)


def _reply(situation: Situation, answer: Answer) -> Message:
    turn, observations = situation.turn, situation.observations
    sources = [*(seen.result.data for seen in observations), *answer.sources]
    return Message(
        session=turn.session,
        turn=turn,
        turn_number=turn.number,
        role=Role.AGENT,
        text=answer.text,
        citations=citations_in(answer.text, sources=sources, session=turn.session),
        choices=list(answer.choices),
        tool_calls=[
            {
                "name": seen.call.name,
                "arguments": seen.call.arguments or {},
                "ok": seen.result.ok,
                "error": seen.result.error and seen.result.error.value,
            }
            for seen in observations
        ],
        proposal=answer.proposal,
        proposal_summary=answer.proposal_summary,
        vendor_fields=answer.vendor_fields,
        created_at=timezone.now(),
    )


def _advance_session(situation: Situation, answer: Answer) -> None:
    turn = situation.turn
    focus = situation.focus.model_dump(mode="json")
    session_row.update(turn.session_id, finished=turn.number, focus=focus, offer=None)
    if answer.proposal:
        # A message that has arrived meanwhile was not an answer to this proposal.
        shown_last = Session._base_manager.filter(pk=turn.session_id, accepted=turn.number)
        shown_last.update(offer=answer.proposal)


@Prepared
def _still_ours(turn_id: int, started_at: datetime) -> QuerySet[Turn]:
    return Turn._base_manager.filter(pk=turn_id, status=TurnStatus.RUNNING, started_at=started_at)
