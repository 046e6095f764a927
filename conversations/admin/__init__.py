from conversations.admin import intent_examples, model, replies, sessions, turns, unanswered

__all__ = ["intent_examples", "model", "replies", "sessions", "turns", "unanswered"]
