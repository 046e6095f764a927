"""Background tasks. The queue delivers at least once, so each takes ids and is safe to repeat."""

import time
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django_q.tasks import async_task

from tools import inbound, outbox, payouts, refunds, uploads
from tools.discrepancies import flag
from tools.models import (
    DiscrepancyKind,
    Mode,
    OrderImport,
    Payout,
    PayoutStatus,
    Refund,
    RefundStatus,
    Shop,
)

# Most lost answers are a blip, so the first one is chased at once and not at the next sweep.
FIRST_RETRY_SECONDS = 2.0
MOST_PER_SWEEP = 100
UNCLEAR_FOR = timedelta(hours=1)
PATIENCE = {
    DiscrepancyKind.UNSETTLED: (PayoutStatus.UNKNOWN, UNCLEAR_FOR),
    DiscrepancyKind.SLOW: (PayoutStatus.PENDING, timedelta(days=7)),
}


def pay_refund(refund_id: UUID) -> None:
    payout = payouts.send_payout(Refund.objects.get(pk=refund_id))
    if payout and payout.status == PayoutStatus.UNKNOWN:
        time.sleep(FIRST_RETRY_SECONDS)
        payouts.check_payout(payout)


def check_payout(payout_id: UUID) -> None:
    payouts.check_payout(Payout.objects.get(pk=payout_id))


def check_due_payout(payout_id: UUID) -> None:
    for payout in Payout.objects.filter(pk=payout_id, next_check_at__lte=timezone.now()):
        payouts.check_payout(payout)


def reconcile() -> None:
    """Settle what is pending, and pick up whatever a crash or the emergency stop left behind."""
    now = timezone.now()
    due = Payout.objects.filter(next_check_at__lte=now).order_by("next_check_at")
    for payout_id in due.values_list("pk", flat=True)[:MOST_PER_SWEEP]:
        async_task(check_due_payout, payout_id)

    if settings.SHOPAGENT_PAYOUT != "manual" and Shop.live().mode != Mode.READ_ONLY:
        unpaid = Refund.objects.filter(status=RefundStatus.APPROVED).order_by("status_since")
        for refund_id in unpaid.values_list("pk", flat=True)[:MOST_PER_SWEEP]:
            async_task(pay_refund, refund_id)

    # No attempt at these has lived to report, and while they are being sent staff cannot act.
    silent = Payout.objects.filter(
        next_check_at__isnull=False, status=PayoutStatus.SENDING, created_at__lt=now - UNCLEAR_FOR
    )
    for payout in silent:
        payouts.record_report(payout, payouts.CUT_SHORT)

    for kind, (status, patience) in PATIENCE.items():
        overdue = Payout.objects.filter(
            next_check_at__isnull=False, status=status, created_at__lt=now - patience
        )
        for payout in overdue.exclude(discrepancies__kind=kind):
            with transaction.atomic():
                flag(payout.refund, kind, payout)

    refunds.lapse_unsent_returns(Shop.live())


def process_upload(upload_id: int) -> None:
    uploads.process_upload(OrderImport.objects.get(pk=upload_id))


def process_delivery(delivery_id: int) -> None:
    inbound.process_delivery(delivery_id)


def sweep_imports() -> None:
    uploads.sweep_uploads()
    inbound.sweep_deliveries()


def send_events() -> None:
    outbox.send_due()


def sweep_events() -> None:
    outbox.sweep()
