"""A buyer's answer to a proposal. No engine takes part, so no model can confirm anything."""

import re
import time

from conversations import replies
from conversations.answers import Answer, ask_to_confirm
from conversations.intents import Intent, normalise
from conversations.models import Action, Turn
from conversations.tracing import Tracer
from tools.models import Proposal, ProposalKind, ProposalStatus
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


def show_again(turn: Turn) -> Answer | None:
    """For a "yes" that was sent before the proposal just ahead of it could be read."""
    previous_reply = turn.session.messages.filter(
        turn_number=turn.number - 1,
        proposal__status=ProposalStatus.OPEN,
        proposal__expires_at__gt=turn.shop.now(),
    ).first()
    proposal = previous_reply.proposal if previous_reply else None
    return ask_to_confirm(proposal, turn.session.language) if proposal else None
