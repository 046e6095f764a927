"""What the agent is shown of the past: recent turns, a summary of older ones, and the buyer."""

from conversations.memory.notes import Notes, notes_for
from conversations.memory.recall import orders_last_discussed, recollect
from conversations.memory.window import WINDOW_TURNS, Said, recent_history
from conversations.memory.writing import forget_buyer, remember, remember_soon

__all__ = [
    "WINDOW_TURNS",
    "Notes",
    "Said",
    "forget_buyer",
    "notes_for",
    "orders_last_discussed",
    "recent_history",
    "recollect",
    "remember",
    "remember_soon",
]
