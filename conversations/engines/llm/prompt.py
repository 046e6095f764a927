"""What the model is shown after the system prompt, with private values hidden.

Whatever changes from turn to turn stands in the newest message, so that providers' caches hit.
Only our own tags and placeholders hold a "<": data can neither end a block nor forge one.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from conversations.engines.base import Exchange, Observation, Situation
from conversations.guests import codes
from conversations.models import Role
from conversations.placeholders import Placeholders

Message = dict[str, Any]

LANGUAGES = {"zh": "Simplified Chinese (简体中文)", "en": "English"}
GUEST_CODES = (
    "To reach an order without signing in, the buyer sends its number in this chat. "
    "The server then mails and checks a code; you cannot."
)
JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')


def opening_messages(situation: Situation, hidden: Placeholders) -> list[Message]:
    """The history and the new question, as turns of user and assistant in strict alternation."""
    messages: list[Message] = []
    for said in situation.history:
        text = _as_data(said.text, hidden)
        if said.role == Role.BUYER:
            _append(messages, {"role": "user", "content": text})
        elif said.role == Role.STAFF:
            _append(messages, {"role": "assistant", "content": f"<staff>{text}</staff>"})
        else:
            fields = json.loads(said.vendor_fields.get(situation.release.model, "{}"))
            _append(messages, {"role": "assistant", "content": text, **fields})
    if messages and messages[0]["role"] == "assistant":
        messages.insert(0, {"role": "user", "content": "…"})
    blocks = _facts(situation, hidden) + _memory(situation, hidden)
    question = f"{blocks}\n\n{_as_data(situation.question, hidden)}"
    _append(messages, {"role": "user", "content": question})
    return messages


def kept_fields(model: str, vendor_fields: dict[str, Any]) -> dict[str, str]:
    """A reply's vendor fields for storing: opaque, and replayed to the same model only."""
    return {model: json.dumps(vendor_fields)} if vendor_fields else {}


def exchange_messages(said: Message, exchange: Exchange, hidden: Placeholders) -> list[Message]:
    """The model's own message, then an answer to each call in it, or why it was sent back."""
    if exchange.correction:
        review = (
            f"<review>\nYour reply was not sent.\n{_as_data(exchange.correction, hidden)}\n"
            "Write the whole reply again for the buyer, and do not mention this review.\n</review>"
        )
        return [said, {"role": "user", "content": review}]
    results = [
        {"role": "tool", "tool_call_id": seen.call.id, "content": _json(seen.result.text, hidden)}
        for seen in exchange.observations
    ]
    # Calls past the limit for one step were not run, and a call without a result is an error.
    return [said | {"tool_calls": said["tool_calls"][: len(results)]}, *results]


def map_strings(valid_json: str, change: Callable[[str], str]) -> str:
    return JSON_STRING.sub(
        lambda found: json.dumps(change(json.loads(found[0])), ensure_ascii=False), valid_json
    )


def _facts(situation: Situation, hidden: Placeholders) -> str:
    shop = situation.ctx.shop
    lines = [
        f"Today: {shop.day_of(shop.now()).isoformat()}",
        f"Reply in: {LANGUAGES[situation.language]}",
    ]
    if situation.ctx.is_anonymous:
        lines.append("The buyer is not signed in.")
    elif situation.ctx.guest_order:
        lines.append("The buyer is a guest, who has proved one order theirs and can use no other.")
    if codes.are_offered(shop, situation.ctx.buyer_id):
        lines.append(GUEST_CODES)
    if order_id := situation.focus.order_id:
        lines.append(f"Order under discussion: {_json(json.dumps(order_id), hidden)}")
    lines += [_lookup(seen, hidden) for seen in situation.prefetched]
    return "\n".join(["<facts>", *lines, "</facts>"])


def _memory(situation: Situation, hidden: Placeholders) -> str:
    if not (notes := situation.notes.data()):
        return ""
    text = json.dumps(notes, ensure_ascii=False, separators=(",", ":"))
    return f"\n<memory>\n{_json(text, hidden)}\n</memory>"


def _lookup(seen: Observation, hidden: Placeholders) -> str:
    return f"{seen.call.name}: {_json(seen.result.text, hidden)}"


def _json(text: str, hidden: Placeholders) -> str:
    # An escape such as \n would join the number after it to a word, and so disguise it.
    if "\\" in text:
        return map_strings(text, lambda value: _as_data(value, hidden))
    return _as_data(text, hidden)


def _as_data(text: str, hidden: Placeholders) -> str:
    return hidden.hide(text.replace("<", "‹"))


def _append(messages: list[Message], message: Message) -> None:
    if messages and messages[-1]["role"] == message["role"]:
        earlier = messages.pop()
        message = earlier | message | {"content": f"{earlier['content']}\n\n{message['content']}"}
    messages.append(message)
