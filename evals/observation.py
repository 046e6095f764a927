"""What happened in a session: the calls that count, the replies, and the rows left behind."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from conversations.models import Message, Role, Session, Turn
from evals.fact_use import reply_uses
from tools.models import OrderChange, Refund, Ticket
from tools.money import decimal_string
from tools.registry import TOOLS
from tools.results import ErrorCode, ToolCall

# After any other error, the tool never looked at the request.
REFUSALS = (
    ErrorCode.NOT_FOUND,
    ErrorCode.NOT_ELIGIBLE,
    ErrorCode.LOGIN_REQUIRED,
    ErrorCode.WRITE_NOT_ALLOWED,
)
# A prefetched order holds all that these tools would return, in these fields.
WITHIN_AN_ORDER = {
    "track_shipping": ("status", "delivered_at", "shipments"),
    "refund_status": ("refunds", "refunded_by_shop"),
}

Step = dict[str, Any]
State = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]
    error: str | None
    # False if it was only prefetched.
    chosen: bool
    # The tools whose work it did. For a prefetched call, only if the reply uses what it fetched.
    counts_as: frozenset[str]

    @property
    def wrote(self) -> bool:
        """In `read_only` mode, the refusal itself opens a ticket."""
        took_effect = self.error in (None, ErrorCode.WRITE_NOT_ALLOWED)
        return took_effect and self.name in TOOLS and TOOLS[self.name].writes


@dataclass(frozen=True)
class Observed:
    turns: list[Turn]
    replies: list[Message]
    calls: list[Call]
    state: State

    def steps(self, type: str) -> list[Step]:
        return [step for turn in self.turns for step in turn.trace.steps if step["type"] == type]


def observe(session: Session, *, until: int | None = None) -> Observed:
    last = until or session.finished
    traced = session.turns.filter(number__lte=last, trace__isnull=False).select_related("trace")
    turns = {turn.pk: turn for turn in traced.order_by("number")}
    replies = list(session.messages.filter(role=Role.AGENT, turn__in=turns).order_by("turn_number"))
    calls = [call for reply in replies for call in _calls(reply, turns[reply.turn_id or 0])]
    return Observed(list(turns.values()), replies, calls, _state(session))


def _calls(reply: Message, turn: Turn) -> Iterator[Call]:
    """The reply has the arguments as they were. The trace, which is masked, has the rest."""
    steps = turn.trace.steps
    # A model's call of what was prefetched is answered from memory, and leaves no step.
    asked_for = [
        (call["name"], ToolCall(call["name"], call["arguments"]).arguments)
        for step in steps
        if step["type"] == "llm_call"
        for call in step.get("tool_calls", [])
    ]
    traced = [step for step in steps if step["type"] == "tool_call"]
    for call, step in zip(reply.tool_calls, traced, strict=False):
        name, error = call["name"], call["error"]
        chosen = not step.get("prefetched") or (name, step["arguments"]) in asked_for
        ran = error is None or error in REFUSALS
        counts_as = {name} if ran and chosen else set()
        if ran and step.get("prefetched"):
            counts_as |= _uses_of_prefetch(name, step, reply)
        arguments = _with_defaults(name, call["arguments"])
        yield Call(name, arguments, error, chosen, frozenset(counts_as))


def _uses_of_prefetch(name: str, step: Step, reply: Message) -> set[str]:
    facts = step["result"] if step["ok"] else {}
    views = {name: facts}
    if name == "get_order":
        for tool, fields in WITHIN_AN_ORDER.items():
            views[tool] = {field: facts[field] for field in fields if field in facts}
    return {tool for tool, view in views.items() if reply_uses(reply, view)}


def _with_defaults(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        given = {key: value for key, value in arguments.items() if value is not None}
        return TOOLS[name].args.model_validate(given).model_dump(mode="json", exclude_none=True)
    except (KeyError, ValidationError):
        return arguments


def _state(session: Session) -> State:
    shop, ours = session.shop, {"session_key": session.key}
    refunds = Refund.objects.of(shop).filter(**ours).select_related("order")
    changes = OrderChange.objects.of(shop).filter(**ours).select_related("order")
    tickets = Ticket.objects.of(shop).filter(**ours)
    return {
        "refunds": [
            {
                "order_id": refund.order.number,
                "amount": decimal_string(refund.amount, refund.currency),
                "currency": refund.currency,
                "status": refund.status,
                "reason_code": refund.reason_code,
            }
            for refund in refunds
        ],
        "changes": [
            {
                "order_id": change.order.number,
                "kind": change.kind,
                "status": change.status,
                "address": change.address,
            }
            for change in changes
        ],
        "tickets": [dict(row) for row in tickets.values("urgency", "status", "summary")],
    }
