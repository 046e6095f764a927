"""Checks a reply against what the session knows, before the buyer reads it."""

from conversations.grounding.checker import SentenceGate, check
from conversations.grounding.citations import cited_ids
from conversations.grounding.evidence import Evidence, Records
from conversations.grounding.violations import Violation

__all__ = ["Evidence", "Records", "SentenceGate", "Violation", "check", "cited_ids"]
