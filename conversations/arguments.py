"""Keeping a model's inventions out of tool arguments.

A proposal's summary is the server's own, and no grounding check reads it. But it repeats the
amount, the address and the reason that the tool was given, so those must come from the buyer.
"""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from conversations.engines.base import Situation
from conversations.models import Role
from conversations.numerals import spell_in_digits
from conversations.understanding.currencies import is_foreign
from conversations.understanding.parts import wanted_part
from tools.errors import NotFound
from tools.money import to_decimal
from tools.results import ErrorCode, ToolCall, ToolResult

MAX_REASON_LENGTH = 500
WORD = re.compile(r"[a-z]+|\d+|[^\W_]")
NUMBER = re.compile(r"(?<![a-z\d.])\d{1,12}(?:\.\d{1,3})?")
PERCENTAGE = re.compile(r"(?<![\d.])[\d.]{1,6} ?(?:%|per ?cent)")
THOUSANDS_MARK = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
AMOUNT_IN_RESULT = re.compile(r'"(\d+(?:\.\d+)?)"')


class Vetted(NamedTuple):
    call: ToolCall
    # If set, it stands in for the tool's result, and the tool does not run.
    refusal: ToolResult | None = None


def vet_arguments(situation: Situation, call: ToolCall) -> Vetted:
    if call.name not in VETTED or not call.arguments:
        return Vetted(call)
    name, is_backed = VETTED[call.name]
    value = call.arguments.get(name)
    if isinstance(value, str | int) and not is_backed(str(value), situation):
        # The value is not repeated: whatever a result holds counts as a fact.
        message = f"The buyer did not give this {name}. Use theirs exactly, or leave it out."
    elif name == "amount" and _is_in_another_currency(call.arguments, situation):
        message = "The buyer named another currency than the order's. Ask for the sum in that one."
    elif name == "amount" and _is_all_for_a_part(call.arguments, situation):
        message = "The buyer wants only a part of the price. Give their sum, or ask them for it."
    else:
        message = ""
    if message:
        situation.tracer.add("guard", guard="arguments", result="refused", argument=name)
        return Vetted(call, ToolResult.failure(ErrorCode.BAD_TYPE, message))

    reason = call.arguments.get("reason")
    if isinstance(reason, str) and not _was_typed(reason, situation):
        request = situation.focus.subject
        words = request.words if request and situation.question in request.said else ""
        own = call.arguments | {"reason": (words or situation.question)[:MAX_REASON_LENGTH]}
        call = ToolCall(call.name, ToolCall.of(call.name, **own).raw_arguments, call.id)
    return Vetted(call)


def _is_known_amount(value: str, situation: Situation) -> bool:
    """Named in the conversation, or given by a tool, as the shipping fee is."""
    talk = _folded("\n".join([*(said.text for said in situation.history), situation.question]))
    talk = PERCENTAGE.sub("", spell_in_digits(talk))
    # "1,299" and "12,50" are both amounts.
    known = NUMBER.findall(THOUSANDS_MARK.sub("", talk).replace(",", ".")) + NUMBER.findall(talk)
    for seen in situation.observations:
        known += AMOUNT_IN_RESULT.findall(seen.result.text)
    with suppress(InvalidOperation):
        return any(Decimal(value) == Decimal(number) for number in known)
    return False


def _is_in_another_currency(arguments: dict[str, Any], situation: Situation) -> bool:
    # What is malformed or not found is for the tool to refuse.
    with suppress(KeyError, InvalidOperation, NotFound):
        amount = Decimal(str(arguments["amount"]))
        order = situation.ctx.order(str(arguments["order_id"]))
        return is_foreign(amount, said=_typed(situation), currency=order.currency)
    return False


def _is_all_for_a_part(arguments: dict[str, Any], situation: Situation) -> bool:
    request = situation.focus.subject
    if arguments.get("items") or not request or situation.question not in request.said:
        return False
    with suppress(KeyError, InvalidOperation, NotFound):
        order = situation.ctx.order(str(arguments["order_id"]))
        total = to_decimal(order.total, order.currency)
        part = wanted_part(request.said, order_id=order.number, total=total)
        if part and (part.amount or 0) < total:
            return Decimal(str(arguments.get("amount") or total)) == total
    return False


def _has_only_typed_words(value: str, situation: Situation) -> bool:
    """An address may be put together from several messages."""
    return set(WORD.findall(_folded(value))) <= set(WORD.findall(_typed(situation)))


def _was_typed(value: str, situation: Situation) -> bool:
    return "".join(WORD.findall(_folded(value))) in "".join(WORD.findall(_typed(situation)))


def _typed(situation: Situation) -> str:
    earlier = (said.text for said in situation.history if said.role == Role.BUYER)
    return _folded("\n".join([*earlier, situation.question]))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


VETTED = {
    "create_refund": ("amount", _is_known_amount),
    "change_address": ("address", _has_only_typed_words),
    "add_return_tracking": ("tracking_number", _was_typed),
}
