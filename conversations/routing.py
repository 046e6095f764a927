"""Who answers a message: the server in its own words, staff, or an engine."""

from collections.abc import Generator
from dataclasses import replace

from conversations import confirmation, handoff
from conversations.agent import run_agent
from conversations.answers import WITH_STAFF, Answer, apologise
from conversations.engines.base import Situation
from conversations.engines.choice import choose_engine
from conversations.events import Event, TextAdded
from conversations.guests import dialogue as guests
from conversations.memory import orders_last_discussed
from conversations.models import Action, GuestCode, StopReason
from conversations.understanding import Reading, understand
from tools.models import Proposal
from tools.tickets import staff_hold


def route(situation: Situation) -> Generator[Event, None, Answer]:
    turn = situation.turn
    if proposal := turn.answered_proposal:
        return _answer_proposal(situation, proposal)

    # A message about a code leaves the focus on the request that the code is for.
    code_to_resend = guests.code_wanted_again(situation)
    if turn.action != Action.VERIFY and not code_to_resend:
        situation.reading = understand(
            turn.question,
            focus=situation.focus,
            ctx=situation.ctx,
            last_time=lambda: orders_last_discussed(turn.session),
        )
    if answer := _without_an_engine(situation, code_to_resend):
        return answer

    welcome = ""
    if turn.action == Action.VERIFY:
        welcome = guests.take_up_request(situation) + "\n\n"
        yield TextAdded(welcome)
    answer = yield from run_agent(situation, choose_engine(situation))
    return handoff.add_next_steps(situation, replace(answer, text=welcome + answer.text))


def _answer_proposal(situation: Situation, proposal: Proposal) -> Answer:
    situation.reading = Reading(confirmation.INTENTS[proposal.kind])
    situation.focus.take_up(None)
    if guests.is_shut_out(situation, proposal):
        return guests.ask_to_verify_again(situation)
    return confirmation.answer_proposal(situation.turn, proposal, situation.tracer)


def _without_an_engine(situation: Situation, code_to_resend: GuestCode | None) -> Answer | None:
    turn = situation.turn
    gave_contact = handoff.keep_contact(situation)
    if staff_hold(shop=turn.shop, session_key=turn.session_id):
        return WITH_STAFF
    if gave_contact and (thanks := handoff.thank_for_contact(situation)):
        return thanks
    if turn.interrupted:
        # A confirmation is safe to repeat. A question may already have run a tool that writes.
        situation.tracer.add("llm_error", kind="interrupted", message="Its process stopped.")
        return apologise(situation.language, StopReason.MODEL_ERROR)
    if turn.action == Action.VERIFY:
        return guests.refuse_code(situation)
    if code_to_resend:
        return guests.send_again(situation, code_to_resend)
    reaction = confirmation.react(turn, situation.reading, situation.tracer)
    return reaction or guests.offer_code(situation)
