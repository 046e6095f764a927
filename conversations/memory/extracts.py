"""What is worth keeping of a finished turn. It is copied from the masked trace, never composed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from conversations.grounding.facts import keys_in
from conversations.intents import Intent
from conversations.intents.labels import NO_REQUEST
from conversations.models import Session

DECIMAL = re.compile(r"\d{1,15}(?:\.\d{1,4})?", re.ASCII)
AMOUNT_FIELDS = frozenset(
    {
        "amount",
        "total",
        "unit_price",
        "discount",
        "tax",
        "shipping",
        "shipping_fee",
        "refundable",
        "already_refunded",
        "postage_deducted",
    }
)


class Amount(BaseModel, frozen=True):
    order_id: str
    # Where the server gave it, such as "get_order.total" or "refund_proposal.amount".
    source: str
    amount: str
    currency: str


@dataclass(frozen=True)
class Extract:
    number: int
    at: datetime
    topic: Intent | None
    question: str
    # Only orders that a tool found, and so the buyer's own.
    order_ids: list[str]
    # Only amounts that the server gave and the reply stated.
    amounts: list[Amount]


def extracts(session: Session, *, after: int, until: int) -> list[Extract]:
    span = after + 1, until
    offers = session.messages.filter(turn_number__range=span, proposal__isnull=False)
    proposals = {
        number: [(f"{kind}_proposal", terms)]
        for number, kind, terms in offers.values_list(
            "turn_number", "proposal__kind", "proposal__terms"
        )
    }
    turns = session.turns.filter(number__range=span).order_by("number")
    return [
        _extract(number, at, intent, steps or [], proposals.get(number, []))
        for number, at, intent, steps in turns.values_list(
            "number", "received_at", "intent", "trace__steps"
        )
    ]


def _extract(
    number: int,
    at: datetime,
    intent: str,
    steps: list[dict[str, Any]],
    proposals: list[tuple[str, Any]],
) -> Extract:
    question = answer = ""
    results = list(proposals)
    for step in steps:
        match step:
            case {"type": "user_message", "action": "ask", "text": text}:
                question = text
            case {"type": "tool_call", "ok": True, "name": name, "result": result}:
                results.append((name, result))
            case {"type": "run_end", "answer": text}:
                answer = text
    stated = keys_in(answer)
    given = (amount for name, result in results for amount in _amounts(result, name))
    return Extract(
        number=number,
        at=at,
        topic=None if intent in NO_REQUEST else Intent(intent),
        question=question,
        order_ids=list(dict.fromkeys(filter(None, (_text(r, "order_id") for _, r in results)))),
        amounts=[each for each in given if ("amount", Decimal(each.amount)) in stated],
    )


def _text(facts: dict[str, Any], field: str) -> str:
    """A shop's own tool may put anything under a familiar name."""
    return value if isinstance(value := facts.get(field), str) else ""


def _rank(field: str, value: Any) -> tuple[bool, bool, str]:
    """A record's own sum comes before its other amounts, and those before its lines'."""
    return isinstance(value, list | dict), field not in ("amount", "total"), field


def _amounts(value: Any, path: str, order_id: str = "", currency: str = "") -> Iterator[Amount]:
    if isinstance(value, list):
        for item in value:
            yield from _amounts(item, path, order_id, currency)
    elif isinstance(value, dict):
        order_id = _text(value, "order_id") or order_id
        currency = _text(value, "currency") or currency
        # PostgreSQL reorders keys, and a sum that is given twice is filed under its first source.
        for field, item in sorted(value.items(), key=lambda entry: _rank(*entry)):
            source = f"{path}.{field}"
            if field not in AMOUNT_FIELDS:
                yield from _amounts(item, source, order_id, currency)
            elif order_id and currency and DECIMAL.fullmatch(_text(value, field)):
                yield Amount(order_id=order_id, source=source, amount=item, currency=currency)
