"""The server's own words to a buyer."""

from typing import Any

from tools.models import AuditEntry, Proposal
from tools.proposals import Outcome


def say(name: str, language: str, /, **facts: Any) -> str:
    return name


def proposal_summary(proposal: Proposal, language: str) -> str:
    return f"{proposal.kind} {proposal.terms.get('amount', '')}"


def outcome_text(outcome: Outcome, language: str) -> str:
    return outcome.result


def news_text(entry: AuditEntry, language: str) -> str:
    return f"{entry.new_status} {entry.note}"
