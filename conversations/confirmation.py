"""A buyer's answer to a proposal. No engine takes part, so no model can confirm anything."""

import re
import time

from conversations import replies
from conversations.answers import Answer, ask_to_confirm
from conversations.intents import Intent, Topic
from conversations.models import Action, Turn
from conversations.tracing import Tracer
from conversations.understanding import Reading
from conversations.understanding.terms import read_terms
from policies.text import normalise
from tools.models import Proposal, ProposalKind, ProposalStatus
from tools.models.orders import order_key
from tools.proposals import confirm_proposal, decline_proposal

# Only words that can mean nothing else. "OK" and "好的" may be no more than "I see".
YES = {"yes", "yes please", "confirm", "confirmed", "i confirm", "yes confirm", "yes i confirm"}
YES |= {"是", "是的", "确认", "确定", "我确认", "确认退款", "确认提交", "是的 确认", "好的 确认"}
NO = {"no", "no thanks", "no thank you", "nope", "decline", "never mind"}
NO |= {"不", "否", "不要", "不用", "不了", "不要了", "不用了", "算了", "先不了", "不确认"}
# A question mark is kept: "确认?" asks, and does not confirm.
PAUSES = re.compile(r"[\s,.!~。、]+")

INTENTS: dict[str, Intent] = {
    ProposalKind.REFUND: Intent.REFUND,
    ProposalKind.CANCEL: Intent.CANCEL_ORDER,
    ProposalKind.ADDRESS: Intent.CHANGE_ADDRESS,
    ProposalKind.WITHDRAW: Intent.REFUND_STATUS,
}


def bare_answer(text: str) -> Action | None:
    """Whether a message is a plain yes or no, and nothing more."""
    words = PAUSES.sub(" ", normalise(text)).strip() if len(text) <= 30 else ""
    return Action.CONFIRM if words in YES else Action.DECLINE if words in NO else None


def answer_proposal(turn: Turn, proposal: Proposal, tracer: Tracer) -> Answer:
    language, since = turn.session.language, time.monotonic()
    proposal.shop = turn.shop
    settle = confirm_proposal if turn.action == Action.CONFIRM else decline_proposal
    outcome = settle(proposal)
    tracer.add(
        "guard",
        since=since,
        guard="confirmation",
        proposal=str(proposal.pk),
        result=outcome.result,
        refund=outcome.refund and str(outcome.refund.pk),
    )
    text = replies.outcome_text(outcome, language)
    if outcome.result == "changed":
        return ask_to_confirm(outcome.proposal, language, text)
    return Answer(text, sources=(proposal.terms, outcome.refusal and outcome.refusal.facts))


def react(turn: Turn, reading: Reading, tracer: Tracer) -> Answer | None:
    """For a message about an open proposal that is less than a plain answer to it."""
    if reading.topic in (Topic.NEVER_MIND, Topic.WITHDRAW_REFUND):
        return _take_back(turn, reading, tracer)
    if reading.topic == Topic.ACKNOWLEDGEMENT or bare_answer(turn.question) == Action.CONFIRM:
        return _show_again(turn, reading)
    return None


def _take_back(turn: Turn, reading: Reading, tracer: Tracer) -> Answer | None:
    # A bare "no" answers the reply just before it, which may have been about something else.
    proposal = _open_proposal(turn, since=turn.number - 1 if reading.follows_up else 0)
    if proposal and reading.topic == Topic.WITHDRAW_REFUND:
        same_order = order_key(proposal.terms["order_id"]) in map(order_key, reading.order_ids)
        proposal = proposal if same_order and proposal.kind != ProposalKind.WITHDRAW else None
    return answer_proposal(turn, proposal, tracer) if proposal else None


def _show_again(turn: Turn, reading: Reading) -> Answer | None:
    """For an "OK", or a "yes" that was sent before the proposal could be read or too long after."""
    # Any other word of assent is about the reply just before it.
    explicit = read_terms(turn.question).has("confirm") and not reading.follows_up
    proposal = _open_proposal(turn, since=0 if explicit else turn.number - 1)
    return ask_to_confirm(proposal, turn.session.language) if proposal else None


def _open_proposal(turn: Turn, *, since: int = 0) -> Proposal | None:
    shown = turn.session.messages.filter(
        turn_number__gte=since,
        proposal__status=ProposalStatus.OPEN,
        proposal__expires_at__gt=turn.shop.now(),
    )
    latest = shown.select_related("proposal").order_by("id").last()
    return latest.proposal if latest else None
