"""The engine that needs no model: it acts on the message's reading, and words the tools' facts."""

from conversations.engines.builtin.engine import BuiltinEngine

__all__ = ["BuiltinEngine"]
