"""What staff do to a conversation, and what the buyer is told of it.

Each service holds the session's lock, as taking in a message and saving a reply do. So a claim
comes wholly before or wholly after either, and what staff say keeps its place in the transcript.
"""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations import replies
from conversations.models import Message, Notice, Role, Session
from conversations.outbox import publish_message
from tools import tickets
from tools.errors import Conflict
from tools.models import Actor, Ticket, TicketStatus


@transaction.atomic
def claim(*, ticket: Ticket, actor: Actor) -> None:
    """The agent falls silent. A change of hands between colleagues is not announced."""
    session, was_waiting = _lock_session(ticket), ticket.status == TicketStatus.OPEN
    tickets.claim_ticket(ticket=ticket, actor=actor)
    if was_waiting:
        _announce(session, "staff_joined", Notice.JOINED)


@transaction.atomic
def take_over(*, session: Session, actor: Actor) -> Ticket:
    """Join a conversation, whether or not the buyer has asked for a person."""
    Session.objects.of(session.shop).select_for_update(no_key=True).get(pk=session.pk)
    ticket = tickets.unfinished_ticket(shop=session.shop, session_key=session.key)
    if ticket is None:
        latest = session.messages.filter(role=Role.BUYER, photo=None).order_by("pk").last()
        ticket, _created = tickets.open_ticket(
            shop=session.shop,
            session_key=session.key,
            buyer_id=session.buyer_id,
            summary=latest.text if latest else "",
            actor=actor,
        )
    tickets.require_free_for(ticket=ticket, actor=actor)
    claim(ticket=ticket, actor=actor)
    return ticket


@transaction.atomic
def reply(*, ticket: Ticket, actor: Actor, text: str) -> None:
    """Write to the buyer. Answering a ticket that is still waiting claims it."""
    if (session := _lock_session(ticket)) is None:
        raise Conflict(_("This conversation has been erased."))
    if ticket.status == TicketStatus.OPEN:
        claim(ticket=ticket, actor=actor)
    tickets.record_reply(ticket=ticket, actor=actor)
    _add_message(session, role=Role.STAFF, author=actor.name, text=text)


@transaction.atomic
def hand_back(*, ticket: Ticket, actor: Actor) -> None:
    session = _lock_session(ticket)
    tickets.release_ticket(ticket=ticket, actor=actor)
    _announce(session, "staff_handed_back", Notice.LEFT)


@transaction.atomic
def close(*, ticket: Ticket, actor: Actor) -> None:
    session, was_held = _lock_session(ticket), ticket.status == TicketStatus.CLAIMED
    tickets.close_ticket(ticket=ticket, actor=actor)
    _announce(session, "staff_left" if was_held else "ticket_closed", Notice.LEFT)


def _lock_session(ticket: Ticket) -> Session | None:
    """A ticket can outlast its conversation."""
    sessions = Session.objects.of(ticket.shop).select_for_update(no_key=True)
    return sessions.filter(pk=ticket.session_key).first()


def _announce(session: Session | None, name: str, notice: Notice) -> None:
    if session:
        text = replies.say(name, session.language)
        _add_message(session, role=Role.AGENT, notice=notice, text=text)


def _add_message(session: Session, **fields: str) -> None:
    now = timezone.now()
    message = Message.objects.create(
        session=session, turn_number=session.accepted, created_at=now, **fields
    )
    publish_message(message)
    # The buyer's next "yes" answers this message, and not a proposal from before it.
    session.offer, session.last_active_at = None, now
    session.save(update_fields=["offer", "last_active_at"])
