"""A ticket's life, from the handoff to its close. Telling the buyer is `conversations.inbox`."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from tools import audit
from tools.errors import Conflict
from tools.models import Actor, Order, Shop, Ticket, TicketStatus, Urgency
from tools.models.audit import BUYER
from tools.prepared import Prepared

MAX_SUMMARY = 4000
MAX_CONTACT = 500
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
    actor: Actor = BUYER,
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
                "waiting_since": shop.now(),
            },
        )
    )
    if created:
        audit.record(ticket, "opened", actor=actor)
    else:
        if summary not in ticket.summary:
            ticket.summary = f"{ticket.summary}\n{summary}"[:MAX_SUMMARY]
        if urgency == Urgency.HIGH:
            ticket.urgency = urgency
        ticket.save(update_fields=["summary", "urgency"])
    if order:
        ticket.orders.add(order)
    return ticket, created


def unfinished_ticket(*, shop: Shop, session_key: str) -> Ticket | None:
    return Ticket.objects.of(shop).filter(session_key=session_key, status__in=UNFINISHED).first()


def staff_hold(*, shop: Shop, session_key: str) -> bool:
    return bool(_hold(shop.pk, session_key))


def await_staff(*, shop: Shop, session_key: str) -> None:
    """The buyer has written. If staff hold the session, they now owe an answer."""
    _held(shop.pk, session_key).filter(waiting_since=None).update(waiting_since=shop.now())


def require_free_for(*, ticket: Ticket, actor: Actor) -> None:
    if ticket.status == TicketStatus.CLAIMED and ticket.assignee != actor.name:
        raise Conflict(_("%(name)s has this ticket.") % {"name": ticket.assignee})


def claim_ticket(*, ticket: Ticket, actor: Actor) -> None:
    """Take a ticket from the queue, or from a colleague."""
    _change(ticket, "claimed", actor, status=TicketStatus.CLAIMED, assignee=actor.name)


def record_reply(*, ticket: Ticket, actor: Actor) -> None:
    require_free_for(ticket=ticket, actor=actor)
    _change(ticket, "replied", actor, waiting_since=None)


def release_ticket(*, ticket: Ticket, actor: Actor) -> None:
    """Put a ticket back in the queue. The agent answers until somebody claims it again."""
    require_free_for(ticket=ticket, actor=actor)
    since = ticket.waiting_since or ticket.shop.now()
    _change(
        ticket, "handed_back", actor, status=TicketStatus.OPEN, assignee="", waiting_since=since
    )


def close_ticket(*, ticket: Ticket, actor: Actor) -> None:
    _change(ticket, "closed", actor, status=TicketStatus.CLOSED, waiting_since=None)


def add_note(*, ticket: Ticket, actor: Actor, text: str) -> None:
    """A note is for colleagues. Neither the buyer nor a model is shown it."""
    audit.record(ticket, "noted", actor=actor, note=text)


@transaction.atomic
def add_contact(*, ticket: Ticket, ways: Sequence[str]) -> None:
    """Keep a guest's e-mail addresses and phone numbers, the latest first."""
    contact = "\n".join(dict.fromkeys([*ways, *ticket.contact.splitlines()]))[:MAX_CONTACT]
    if contact != ticket.contact:
        ticket.contact = contact
        ticket.save(update_fields=["contact"])
        audit.record(ticket, "contact_given", actor=BUYER)


def _held(shop_id: str, session_key: str) -> QuerySet[Ticket]:
    tickets = Ticket._base_manager.filter(shop=shop_id, session_key=session_key)
    return tickets.filter(status=TicketStatus.CLAIMED)


@Prepared
def _hold(shop_id: str, session_key: str) -> QuerySet[Ticket, tuple[int]]:
    return _held(shop_id, session_key).values_list("pk")


@transaction.atomic
def _change(ticket: Ticket, action: str, actor: Actor, **fields: Any) -> None:
    old_status = ticket.status
    if old_status == TicketStatus.CLOSED:
        raise Conflict(_("This ticket is already closed."))
    # Two people can click at once. Matching on what each has read lets only one win.
    as_read = Ticket.objects.of(ticket.shop).filter(
        pk=ticket.pk, status=old_status, assignee=ticket.assignee
    )
    if not as_read.update(**fields):
        raise Conflict(_("A colleague has just changed this ticket, so nothing was done."))
    for name, value in fields.items():
        setattr(ticket, name, value)
    audit.record(ticket, action, actor=actor, old_status=old_status)
