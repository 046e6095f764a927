from conversations.admin import intent_examples, model, sessions, turns

__all__ = ["intent_examples", "model", "sessions", "turns"]
