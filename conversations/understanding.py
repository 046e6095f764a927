"""What a message asks for, about which orders, and which facts that plainly needs."""

import re
from dataclasses import dataclass

from conversations.focus import Focus
from conversations.intents import Intent, classify
from tools.registry import ToolContext
from tools.results import ToolCall


@dataclass(frozen=True)
class Reading:
    intent: Intent
    # The orders that the message is about: those it names, or the one under discussion.
    order_ids: tuple[str, ...] = ()
    # True if it is a request about an order, and it is not clear which.
    lacks_order: bool = False


def understand(text: str, *, focus: Focus, ctx: ToolContext) -> Reading:
    named = re.findall(r"[A-Za-z]*\d[\dA-Za-z-]*", text)[:2] or focus.order_ids[:1]
    return Reading(classify(text).intent, tuple(named))


def prefetch_calls(text: str, reading: Reading) -> list[ToolCall]:
    if reading.intent == Intent.POLICY:
        return [ToolCall.of("query_policy", question=text)]
    return [ToolCall.of("get_order", order_id=order_id) for order_id in reading.order_ids]
