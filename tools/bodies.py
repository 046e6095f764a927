"""Records as the API and the events give them."""

from typing import Any

from tools import money
from tools.models import OrderChange, Refund, Ticket


def refund_body(refund: Refund) -> dict[str, Any]:
    return {
        "id": str(refund.pk),
        "order_id": refund.order.number,
        "amount": money.decimal_string(refund.amount, refund.currency),
        "currency": refund.currency,
        "status": refund.status,
        "reason_code": refund.reason_code,
        "needs_return": refund.needs_return,
        "return_tracking": refund.return_tracking,
        "reference": refund.payout_reference,
        "created_at": refund.created_at.isoformat(),
    }


def change_body(change: OrderChange) -> dict[str, Any]:
    return {
        "id": str(change.pk),
        "order_id": change.order.number,
        "kind": change.kind,
        "address": change.address or None,
        "status": change.status,
        "created_at": change.created_at.isoformat(),
    }


def ticket_body(ticket: Ticket) -> dict[str, Any]:
    return {
        "id": ticket.pk,
        "status": ticket.status,
        "urgency": ticket.urgency,
        "summary": ticket.summary,
        "contact": ticket.contact or None,
        "created_at": ticket.created_at.isoformat(),
    }
