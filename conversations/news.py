"""Telling the buyer what has become of their refunds and order changes.

The `tools` app knows nothing of chat, so its audit trail is the feed.
"""

from django.db import transaction
from django.db.models import Q, QuerySet

from conversations import replies
from conversations.citations import citations_in
from conversations.models import Message, Role, Session
from conversations.outbox import publish_message
from tools.models import ActorKind, AuditEntry, RefundStatus, Shop
from tools.prepared import Prepared

# A payout's ups and downs are for staff, unless one takes back a "paid" that the buyer was told.
PAYOUT_DETAIL = (
    Q(new_status__in=[RefundStatus.PAYING, RefundStatus.UNKNOWN])
    | Q(new_status=RefundStatus.FAILED) & ~Q(old_status=RefundStatus.PAID)
    | Q(new_status=RefundStatus.APPROVED, old_status=RefundStatus.FAILED)
)
# What the buyer did themselves was answered in their own turn.
NEWSWORTHY = (
    (Q(refund__isnull=False) | Q(change__isnull=False))
    & ~Q(actor_kind=ActorKind.BUYER)
    & (~Q(old_status="") | Q(action="opened"))
    & ~PAYOUT_DETAIL
)


def untold(shop: Shop) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.of(shop).filter(NEWSWORTHY, told_in=None)


def tell_news(session: Session) -> None:
    """Add a message for each change that the buyer has not been told of. Safe to repeat."""
    if not _any_untold(session.key):
        return
    entries = untold(session.shop).filter(session_key=session.key)
    with transaction.atomic():
        session = Session.objects.of(session.shop).select_for_update(no_key=True).get(pk=session.pk)
        for entry in entries:
            text = replies.news_text(entry, session.language)
            sources = [entry.refund.decision] if entry.refund else []
            message = Message.objects.create(
                session=session,
                turn_number=session.accepted,
                role=Role.AGENT,
                text=text,
                citations=citations_in(text, sources=sources, session=session),
                news=entry,
                created_at=entry.created_at,
            )
            publish_message(message)


@Prepared
def _any_untold(session_key: str) -> QuerySet[AuditEntry, tuple[int]]:
    entries = AuditEntry._base_manager.filter(NEWSWORTHY, told_in=None, session_key=session_key)
    return entries.values_list("pk")[:1]
