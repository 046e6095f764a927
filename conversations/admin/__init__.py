from conversations.admin import buyers, intent_examples, model, replies, sessions, turns, unanswered

__all__ = ["buyers", "intent_examples", "model", "replies", "sessions", "turns", "unanswered"]
