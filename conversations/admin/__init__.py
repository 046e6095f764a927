from conversations.admin import intent_examples, sessions, turns

__all__ = ["intent_examples", "sessions", "turns"]
