"""Handing a conversation to the support team."""

from django.db import transaction
from django.utils.translation import gettext as _

from tools import audit
from tools.errors import Conflict
from tools.models import Actor, Order, Shop, Ticket, TicketStatus, Urgency
from tools.models.audit import BUYER

MAX_SUMMARY = 4000
UNFINISHED = (TicketStatus.OPEN, TicketStatus.CLAIMED)


@transaction.atomic
def open_ticket(
    *,
    shop: Shop,
    session_key: str,
    buyer_id: str,
    summary: str,
    urgency: str = Urgency.NORMAL,
    order: Order | None = None,
) -> tuple[Ticket, bool]:
    """Return the session's one open ticket, and whether it is new. Asking again adds to it."""
    ticket, created = (
        Ticket.objects.of(shop)
        .filter(status__in=UNFINISHED)
        .get_or_create(
            shop=shop,
            session_key=session_key,
            defaults={
                "buyer_id": buyer_id,
                "summary": summary,
                "urgency": urgency,
                "created_at": shop.now(),
            },
        )
    )
    if created:
        audit.record(ticket, "opened", actor=BUYER)
    else:
        if summary not in ticket.summary:
            ticket.summary = f"{ticket.summary}\n{summary}"[:MAX_SUMMARY]
        if urgency == Urgency.HIGH:
            ticket.urgency = urgency
        ticket.save(update_fields=["summary", "urgency"])
    if order:
        ticket.orders.add(order)
    return ticket, created


@transaction.atomic
def close_ticket(*, ticket: Ticket, actor: Actor) -> None:
    """End a ticket. If staff held the conversation, the agent answers again."""
    unfinished = Ticket.objects.of(ticket.shop).filter(pk=ticket.pk, status__in=UNFINISHED)
    if not unfinished.update(status=TicketStatus.CLOSED):
        raise Conflict(_("This ticket is already closed."))
    old_status, ticket.status = ticket.status, TicketStatus.CLOSED
    audit.record(ticket, "closed", actor=actor, old_status=old_status)


def staff_hold(*, shop: Shop, session_key: str) -> bool:
    return Ticket.objects.of(shop).filter(session_key=session_key, status="claimed").exists()
