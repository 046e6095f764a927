"""Reading what is known of a session's buyer, in one query of bounded size."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import F, QuerySet, TextField, Value
from django.db.models.functions import Cast

from conversations.focus import Focus
from conversations.memory.profile import Profile
from conversations.models import Buyer, Session
from tools.models import Refund, RefundStatus, Ticket
from tools.models.refunds import RELEASED
from tools.prepared import Prepared
from tools.tickets import UNFINISHED

MOST_OPEN = 5


@dataclass
class Recollection:
    # Without the present session.
    profile: Profile = field(default_factory=Profile)
    # The orders of the session before, if it is too recent to be in the profile.
    just_discussed: list[str] = field(default_factory=list)
    open_refunds: list[dict[str, str]] = field(default_factory=list)
    open_tickets: list[dict[str, str]] = field(default_factory=list)


def open_refunds(shop_id: str, buyer_id: str) -> QuerySet[Refund]:
    refunds = Refund._base_manager.filter(shop=shop_id, buyer_id=buyer_id, order__buyer_id=buyer_id)
    return refunds.exclude(status__in=[RefundStatus.PAID, *RELEASED]).order_by("-created_at")


def open_tickets(shop_id: str, buyer_id: str) -> QuerySet[Ticket]:
    tickets = Ticket._base_manager.filter(shop=shop_id, buyer_id=buyer_id)
    return tickets.filter(status__in=UNFINISHED).order_by("-pk")


def recollect(session: Session, *, profile_only: bool = False) -> Recollection:
    """A turn's first call decides what is read. Its later ones get the same, with no query."""
    if session.recollection is None:
        session.recollection = _read(session, profile_only) if session.buyer_id else Recollection()
    return session.recollection


def orders_last_discussed(session: Session) -> list[str]:
    """The orders of the latest other session that had any, the last discussed first."""
    known = recollect(session)
    earlier = (each.order_ids[::-1] for each in known.profile.conversations)
    return known.just_discussed or next(filter(None, earlier), [])


def _read(session: Session, profile_only: bool) -> Recollection:
    whose = session.shop_id, session.buyer_id
    rows = _profile(*whose) if profile_only else _everything(*whose, session.key)
    known, latest_language = Recollection(), ""
    for row in rows:
        match row:
            case "profile", profile, _:
                known.profile = Profile.model_validate_json(profile)
            case "session", focus, latest_language:
                known.just_discussed = Focus.model_validate_json(focus).order_ids
            case "refund", order_id, status:
                known.open_refunds.append({"order_id": order_id, "status": status})
            case "ticket", ticket_id, status:
                known.open_tickets.append({"ticket_id": ticket_id, "status": status})
    profile = known.profile
    profile.language = latest_language or profile.language
    profile.conversations = [c for c in profile.conversations if c.session_key != session.key]
    return known


def _profile_rows(shop_id: str, buyer_id: str) -> QuerySet[Any, Any]:
    buyer = Buyer._base_manager.filter(shop=shop_id, buyer_id=buyer_id)
    return _rows(buyer, "profile", "profile", "buyer_id")


_profile = Prepared(_profile_rows)


@Prepared
def _everything(shop_id: str, buyer_id: str, session_key: str) -> QuerySet[Any, Any]:
    others = Session._base_manager.filter(shop=shop_id, buyer_id=buyer_id).exclude(pk=session_key)
    unread = _first(others.order_by("-created_at"), 1).filter(summarised=0)
    refunds = _first(open_refunds(shop_id, buyer_id), MOST_OPEN)
    tickets = _first(open_tickets(shop_id, buyer_id), MOST_OPEN)
    return _profile_rows(shop_id, buyer_id).union(
        _rows(unread, "session", "focus", "language"),
        _rows(refunds, "refund", "order__number", "status"),
        _rows(tickets, "ticket", "pk", "status"),
        all=True,
    )


def _first(rows: QuerySet[Any], most: int) -> QuerySet[Any]:
    """A slice that can be part of a union, which SQLite allows only in a subquery."""
    return rows.model._base_manager.filter(pk__in=rows.values("pk")[:most])


def _rows(rows: QuerySet[Any], kind: str, *columns: str) -> QuerySet[Any, Any]:
    as_text = (Cast(F(column), TextField()) for column in columns)
    return rows.values_list(Value(kind, TextField()), *as_text)
