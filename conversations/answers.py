"""A turn's result, before it is saved."""

from dataclasses import dataclass, field
from typing import Any

from conversations import replies
from conversations.models import Awaiting, StopReason
from tools.models import Proposal


@dataclass(frozen=True)
class Answer:
    text: str
    engine: str = "builtin"
    stop_reason: StopReason = StopReason.FINAL_ANSWER
    awaiting: Awaiting | None = None
    choices: tuple[str, ...] = ()
    proposal: Proposal | None = None
    proposal_summary: str = ""
    # The facts in which the passages that the text cites are found, besides the tools' results.
    sources: tuple[Any, ...] = ()
    vendor_fields: dict[str, Any] = field(default_factory=dict)


WITH_STAFF = Answer("", stop_reason=StopReason.WITH_STAFF, awaiting=Awaiting.STAFF)


def ask_to_confirm(proposal: Proposal, language: str, *prefaces: str) -> Answer:
    """Show a proposal in the server's own words. No model has a hand in them."""
    summary = replies.proposal_summary(proposal, language)
    parts = [*prefaces, summary, replies.say("how_to_confirm", language)]
    return Answer(
        "\n\n".join(filter(None, parts)),
        awaiting=Awaiting.CONFIRMATION,
        proposal=proposal,
        proposal_summary=summary,
        sources=(proposal.terms,),
    )


def apologise(language: str, stop_reason: StopReason) -> Answer:
    return Answer(replies.say("trouble", language), stop_reason=stop_reason)
