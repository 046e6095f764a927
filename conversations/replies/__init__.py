"""The server's own words to a buyer. The texts are in templates/replies."""

from conversations.replies.progress import news_text
from conversations.replies.proposals import outcome_text, proposal_summary
from conversations.replies.rendering import say

__all__ = ["news_text", "outcome_text", "proposal_summary", "say"]
