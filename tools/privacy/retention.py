"""What is still needed, however old it is, and removing what is not."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from tools.models import (
    AuditEntry,
    ChangeStatus,
    Discrepancy,
    InboundDelivery,
    InboundStatus,
    OrderChange,
    OutboundEvent,
    OutboundStatus,
    Photo,
    Proposal,
    Refund,
    Ticket,
)
from tools.models.refunds import UNSETTLED
from tools.privacy.person import ERASED
from tools.tickets import UNFINISHED

# Time for the buyer to read an outcome and dispute it, and for a gateway to take a payout back.
AFTERMATH = timedelta(days=35)
PHOTOS_AT_ONCE = 20
ROWS_AT_ONCE = 500

# Each step does one batch in one transaction, so that whoever drives it can stop at any time.
Batches = Iterator[None]


def not_needed(session_key: str) -> Q:
    """Leaves out the rows whose conversation, named by this column, belongs to an open case."""
    same = {"session_key": OuterRef(session_key)}
    open_refunds = Refund.objects.filter(status__in=UNSETTLED)
    unresolved = Discrepancy.objects.filter(resolved_at=None)
    cases = [
        open_refunds.filter(**same),
        # A refund's evidence is in every conversation that asked for something on its order.
        Proposal.objects.filter(order__refunds__status__in=UNSETTLED, **same),
        unresolved.filter(refund__session_key=OuterRef(session_key)),
        OrderChange.objects.filter(status=ChangeStatus.REQUESTED, **same),
        Ticket.objects.filter(status__in=UNFINISHED, **same),
        AuditEntry.objects.filter(created_at__gt=timezone.now() - AFTERMATH, **same),
    ]
    return Q(*(~Exists(case) for case in cases))


def in_batches(rows: QuerySet, size: int = ROWS_AT_ONCE) -> Batches:
    while batch := list(rows.values_list("pk", flat=True)[:size]):
        rows.filter(pk__in=batch).only("pk").delete()
        yield


def remove_photos(before: datetime) -> Batches:
    old = Photo.objects.filter(not_needed("session_key"), created_at__lt=before)
    return in_batches(old, PHOTOS_AT_ONCE)


def remove_deliveries(before: datetime) -> Batches:
    old = InboundDelivery.objects.filter(received_at__lt=before)
    return in_batches(old.exclude(status=InboundStatus.QUEUED))


def remove_events(before: datetime) -> Batches:
    old = OutboundEvent.objects.filter(created_at__lt=before)
    return in_batches(old.exclude(status=OutboundStatus.QUEUED))


def remove_quotes(session_keys: list[str]) -> None:
    """Remove what repeats these transcripts, and is no part of the ledger."""
    Ticket.objects.filter(session_key__in=session_keys).update(summary=ERASED, contact="")
    OutboundEvent.objects.filter(session_key__in=session_keys).delete()
    Proposal.objects.filter(session_key__in=session_keys, refund=None, change=None).delete()
