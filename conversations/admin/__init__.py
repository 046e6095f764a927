from conversations.admin import intent_examples

__all__ = ["intent_examples"]
