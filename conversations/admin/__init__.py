from conversations.admin import (
    buyers,
    inbox,
    intent_examples,
    model,
    replies,
    sessions,
    turns,
    unanswered,
    widget,
)

__all__ = [
    "buyers",
    "inbox",
    "intent_examples",
    "model",
    "replies",
    "sessions",
    "turns",
    "unanswered",
    "widget",
]
