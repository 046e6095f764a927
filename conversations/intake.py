"""Taking a message in. Once it is accepted it is stored, and it will be answered in its order."""

import secrets
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from typing import Annotated, Literal, Self

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, model_validator
from rest_framework.exceptions import Throttled

from conversations import replies
from conversations.confirmation import bare_answer
from conversations.guests.codes import take_code
from conversations.identity import Sender, keyed_hash
from conversations.language import language_of, shop_language
from conversations.memory import recollect
from conversations.models import Action, Message, Role, Session, Turn, TurnStatus
from conversations.models.sessions import session_row
from conversations.outbox import publish_message
from tools.errors import NotFound
from tools.models import Proposal, Shop
from tools.prepared import Prepared, insert
from tools.proposals import access_proposal
from tools.tickets import staff_hold
from tools.validation import Text

MAX_WAITING_TURNS = 100
UNGUESSABLE_LENGTH = 16
PERIOD_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}

SessionId = Annotated[str, Field(min_length=1, max_length=64, pattern=r"^[^\x00-\x1f]*$")]


class ChatRequest(BaseModel, extra="forbid", str_strip_whitespace=True):
    question: Text | None = Field(None, min_length=1, max_length=2000)
    confirm: Text | None = Field(None, max_length=64)
    decline: Text | None = Field(None, max_length=64)
    session_id: SessionId | None = None
    message_id: Text | None = Field(None, max_length=128)
    language: Literal["zh", "en"] | None = None
    # Written before the latest reply was on screen, so a bare "yes" is no answer to that reply.
    typed_ahead: bool = False

    @model_validator(mode="after")
    def one_thing_to_do(self) -> Self:
        if [self.question, self.confirm, self.decline].count(None) != 2:
            raise ValueError("send exactly one of question, confirm and decline")
        return self


def access_session(*, shop: Shop, buyer_id: str, session_id: str, lock: bool = False) -> Session:
    sessions = _locked_session if lock else _session
    session = sessions.first(shop.pk, buyer_id, session_id.replace("\x00", " "))
    if session is None:
        raise NotFound(_("There is no such session."))
    session.shop = shop
    return session


def open_session(*, shop: Shop, buyer_id: str, session_id: str, language: str = "") -> Session:
    """Lock a session, starting it if it is new."""
    with suppress(NotFound):
        return access_session(shop=shop, buyer_id=buyer_id, session_id=session_id, lock=True)
    now = timezone.now()
    new = Session(shop=shop, buyer_id=buyer_id, public_id=session_id, language=language)
    new.created_at = new.last_active_at = now
    insert(new, unless_present=True)
    return access_session(shop=shop, buyer_id=buyer_id, session_id=session_id, lock=True)


def accept_message(
    *, shop: Shop, sender: Sender, request: ChatRequest, claim: bool = True, limited: bool = False
) -> Turn:
    """Store a message as its session's next turn, or find the turn that it was sent for before.

    With `claim`, the turn comes back already running if nothing is ahead of it.
    """
    proposal = _answered_proposal(shop, sender, request) if request.question is None else None
    wait = _seconds_over_rate(sender) if limited else None

    with transaction.atomic():
        session = _lock_session(shop, sender, request, proposal)
        if request.message_id and session.accepted:
            for turn in _sent_before(session.key, request.message_id):
                turn.shop, turn.session = shop, session
                return turn
        if wait or session.accepted - session.finished >= MAX_WAITING_TURNS:
            raise Throttled(wait or 1)
        return _append_turn(session, sender, request, proposal, claim)


def _answered_proposal(shop: Shop, sender: Sender, request: ChatRequest) -> Proposal:
    named, session_key = request.confirm or request.decline or "", ""
    if not sender.buyer_id:
        session_id = request.session_id or ""
        session_key = access_session(shop=shop, buyer_id="", session_id=session_id).key
    return access_proposal(
        shop=shop, buyer_id=sender.buyer_id, proposal_id=named, session_key=session_key
    )


def _seconds_over_rate(sender: Sender) -> float | None:
    """Counted in the database, so the limit holds across processes and machines."""
    count, period = settings.SHOPAGENT_CHAT_RATE.split("/")
    start = timezone.now() - timedelta(seconds=PERIOD_SECONDS[period[0]])
    oldest = _nth_latest(int(count)).first(sender.key, start)
    return (oldest[0] - start).total_seconds() if oldest else None


def _lock_session(
    shop: Shop, sender: Sender, request: ChatRequest, proposal: Proposal | None
) -> Session:
    if request.session_id and not sender.buyer_id:
        # Its id is all that protects a guest's session, so only the server may choose one.
        return access_session(shop=shop, buyer_id="", session_id=request.session_id, lock=True)

    if proposal and not request.session_id:
        sessions = Session.objects.of(shop).select_for_update(no_key=True)
        if session := sessions.filter(pk=proposal.session_key, buyer_id=sender.buyer_id).first():
            session.shop = shop
            return session
    session_id = request.session_id or _mint_session_id(sender, request)
    return open_session(shop=shop, buyer_id=sender.buyer_id, session_id=session_id)


def _mint_session_id(sender: Sender, request: ChatRequest) -> str:
    """A first message that is resent gets the same session, and so the stored reply."""
    message_id = request.message_id or ""
    # Guests can share an address, and must not meet in one session by both sending "1".
    if message_id and (sender.buyer_id or len(message_id) >= UNGUESSABLE_LENGTH):
        return keyed_hash(f"session:{sender.key}:{message_id}:{request.question}")
    return secrets.token_hex(16)


def _append_turn(
    session: Session, sender: Sender, request: ChatRequest, proposal: Proposal | None, claim: bool
) -> Turn:
    now, idle = timezone.now(), session.accepted == session.finished
    known = session.language or request.language or ""
    session.language = (
        language_of(request.question or "", so_far=known)
        or known
        or recollect(session).profile.language
        or shop_language(session.shop)
    )
    turn = Turn(
        shop=session.shop,
        session=session,
        number=session.accepted + 1,
        message_id=request.message_id or "",
        # A sandbox's buyer may share an id with a live one, but not their rate limit.
        sender=sender.key if session.shop.is_live else "",
        status=TurnStatus.RUNNING if claim and idle else TurnStatus.QUEUED,
        received_at=now,
        started_at=now if claim and idle else None,
    )
    without_code = take_code(session, request.question or "")
    if without_code:
        turn.action = Action.VERIFY
    elif proposal:
        turn.action = Action.CONFIRM if request.confirm else Action.DECLINE
        turn.answered_proposal = proposal
    elif not request.typed_ahead and (action := _typed_answer(session, request.question or "")):
        turn.action, turn.answered_proposal_id = action, session.offer_id
    insert(turn)
    turn.question = (
        without_code or request.question or replies.say(f"{turn.action}_button", session.language)
    )
    turn.claimed_here = turn.status == TurnStatus.RUNNING
    message = Message(
        session=session,
        turn=turn,
        turn_number=turn.number,
        role=Role.BUYER,
        text=turn.question,
        created_at=now,
    )
    insert(message)
    publish_message(message)
    session.accepted, session.last_active_at, session.offer = turn.number, now, None
    session_row.update(
        session.key, accepted=turn.number, last_active_at=now, offer=None, language=session.language
    )
    return turn


def _typed_answer(session: Session, text: str) -> Action | None:
    """`offer` is set only while a saved proposal is the last thing in the conversation."""
    action = bare_answer(text) if session.offer_id else None
    if not action or staff_hold(shop=session.shop, session_key=session.key):
        return None
    # If staff have written since, the answer may be to them.
    since = session.messages.filter(turn_number__gte=session.accepted)
    return None if since.filter(role=Role.STAFF).exists() else action


def _sessions_named(shop_id: str, buyer_id: str, public_id: str) -> QuerySet[Session]:
    return Session._base_manager.filter(shop=shop_id, buyer_id=buyer_id, public_id=public_id)


_session = Prepared(_sessions_named)


@Prepared
def _locked_session(shop_id: str, buyer_id: str, public_id: str) -> QuerySet[Session]:
    return _sessions_named(shop_id, buyer_id, public_id).select_for_update(no_key=True)


@Prepared
def _sent_before(session_key: str, message_id: str) -> QuerySet[Turn]:
    return Turn._base_manager.filter(session=session_key, message_id=message_id, message_id__gt="")


@cache
def _nth_latest(n: int) -> Prepared[[str, datetime], tuple[datetime]]:
    def received(sender: str, since: datetime) -> QuerySet[Turn, tuple[datetime]]:
        recent = Turn._base_manager.filter(sender=sender, received_at__gt=since)
        return recent.order_by("-received_at").values_list("received_at")[n - 1 : n]

    return Prepared(received)
