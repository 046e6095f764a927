"""What staff need beside a ticket: the conversation with their notes, the orders and refunds."""

from typing import Any

from django.db.models import Q
from django.http import HttpRequest

from conversations.admin.transcripts import transcript_of
from conversations.focus import Focus
from conversations.models import Message, Session
from conversations.news import tell_news
from tools.access import buyer_orders
from tools.models import AuditEntry, Refund, Ticket
from tools.models.orders import order_key

RECENT = 5
NOTES = 200


def ticket_context(request: HttpRequest, ticket: Ticket) -> dict[str, Any]:
    session = Session.objects.filter(pk=ticket.session_key).first()
    readable = session if request.user.has_perm("conversations.view_session") else None
    discussed = Focus.model_validate(session.focus).order_ids if session else []
    theirs = buyer_orders(shop=ticket.shop, buyer_id=ticket.buyer_id).order_by("-placed_at")
    orders = list(
        dict.fromkeys([*ticket.orders.all(), *theirs.filter(key__in=map(order_key, discussed))])
    )
    refunds = Refund.objects.filter(order__in=orders).select_related("order")
    same_person = Q(buyer_id=ticket.buyer_id) if ticket.buyer_id else Q(pk__in=[])
    others = Ticket.objects.filter(same_person).exclude(pk=ticket.pk)
    return _thread(ticket, readable) | {
        "ticket": ticket,
        "session": session,
        "orders": orders,
        "other_orders": theirs.exclude(pk__in=[order.pk for order in orders])[:RECENT],
        "keep": [order.number for order in orders],
        "refunds": refunds.order_by("-created_at"),
        "tickets": others.order_by("-pk")[:RECENT],
        "entries": ticket.audit_entries.exclude(action__in=["replied", "noted"]),
    }


def _thread(ticket: Ticket, session: Session | None) -> dict[str, Any]:
    notes = AuditEntry.objects.filter(session_key=ticket.session_key, action="noted")
    thread: list[AuditEntry | Message] = list(notes.order_by("-pk")[:NOTES])
    earlier = None
    if session:
        # Staff should see what the buyer will, even if the buyer's window is closed.
        tell_news(session)
        transcript = transcript_of(session)
        earlier = transcript.earlier
        for exchange in transcript.exchanges:
            thread += exchange.messages + exchange.afterwards
    return {"thread": sorted(thread, key=lambda said: said.created_at), "earlier": earlier}
