from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Records:
    """What has really been done for this buyer."""

    # {order_id, amount, currency, status}, the amount as a decimal string.
    refunds: Sequence[Mapping[str, Any]] = ()
    # {order_id, kind: "cancel" | "address", status: "requested" | "applied" | "rejected"}
    changes: Sequence[Mapping[str, Any]] = ()
    ticket_open: bool = False


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """All that a reply may rest on. It is read lazily, so make a new one when results are added."""

    today: date
    # This turn's tool results, as (tool name, data).
    results: Sequence[tuple[str, Mapping[str, Any]]] = ()
    # Earlier replies of the agent and of staff.
    told: Sequence[str] = ()
    # The buyer's messages, which show what they said and prove nothing else.
    asked: Sequence[str] = ()
    # Costs queries: called once at most, and only for a sentence that speaks of an action.
    records: Callable[[], Records] = field(default=Records)
