"""Paying an approved refund through a gateway, once.

A payout is stored before it is sent, and no transaction is open during the call. Whatever
happens next, every further attempt is made under the same key.
"""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext_noop

from tools import ledger
from tools.connectors.gateway import Gateway, Report, unknown
from tools.discrepancies import clear_waiting_discrepancies, flag, may_be_paid_already
from tools.errors import Conflict
from tools.masking import mask_text
from tools.models import (
    Actor,
    Discrepancy,
    DiscrepancyKind,
    Mode,
    Payout,
    PayoutStatus,
    Refund,
    RefundStatus,
    Shop,
)
from tools.models.audit import SYSTEM
from tools.shops import lock_shop

GATEWAYS = {
    "webhook": "tools.connectors.webhooks.WebhookGateway",
    "stripe": "tools.connectors.stripe.StripeGateway",
}
REFUND_STATUSES: dict[str, RefundStatus] = {
    PayoutStatus.PENDING: RefundStatus.PAYING,
    PayoutStatus.UNKNOWN: RefundStatus.UNKNOWN,
    PayoutStatus.PAID: RefundStatus.PAID,
    PayoutStatus.FAILED: RefundStatus.FAILED,
}
UNSETTLED = (PayoutStatus.SENDING, PayoutStatus.PENDING, PayoutStatus.UNKNOWN)
CUT_SHORT = unknown(gettext_noop("The call was cut short."))

# Longer than a worker can spend on the gateway.
LEASE = timedelta(seconds=60)
LONGEST_PAUSE = timedelta(hours=1)
# Stripe can fail a refund some 30 days after it succeeded.
WATCHED_FOR = timedelta(days=35)


def send_payout(refund: Refund) -> Payout | None:
    """Pay a refund if it is due. Returns nothing if it is not, or if another worker has it."""
    if not ledger.paid_by_gateway(refund):
        return None
    try:
        payout = start_payout(refund, gateway=settings.SHOPAGENT_PAYOUT)
    except Conflict:
        return None
    if payout:
        record_report(payout, _gateway(payout).pay(payout))
    return payout


def check_payout(payout: Payout) -> None:
    """Ask the gateway what became of a payout, and send it again if it never arrived."""
    if payout.gateway != settings.SHOPAGENT_PAYOUT:
        _leave_to_staff(payout)
        return
    as_read = Payout.objects.filter(pk=payout.pk, checks=payout.checks, status=payout.status)
    # The next check is booked first, so that one which kills its worker is repeated ever less.
    again_at = timezone.now() + max(LEASE, _pause(payout))
    if not as_read.update(checks=payout.checks + 1, next_check_at=again_at):
        return
    payout.checks += 1
    gateway = _gateway(payout)
    report = gateway.look_up(payout)
    if report is None and payout.status in (PayoutStatus.SENDING, PayoutStatus.UNKNOWN):
        held = _reason_not_to_resend(payout)
        report = unknown(held) if held else gateway.pay(payout)
    record_report(payout, report)


def record_report(payout: Payout, report: Report | None) -> None:
    """Take in the gateway's word. Reports may repeat, and may come in any order."""
    refund = payout.refund
    with ledger.locked(refund, *RefundStatus):
        payout.refresh_from_db()
        payout.refund = refund
        if report is None:
            if payout.reference and not payout.settled_by_hand and payout.status != "failed":
                flag(refund, DiscrepancyKind.NO_RECORD, payout)
        elif _is_news(payout, report.status):
            apply_report(payout, report, actor=SYSTEM)
        elif (payout.status, report.status) == (PayoutStatus.FAILED, PayoutStatus.PAID):
            flag(refund, DiscrepancyKind.PAID_AFTER_ALL, payout)
        elif (payout.status, report.status) == (PayoutStatus.PAID, PayoutStatus.FAILED):
            flag(refund, DiscrepancyKind.FAILED_AFTER_ALL, payout)
        payout.next_check_at = _next_check(payout)
        payout.save()


def apply_report(payout: Payout, report: Report, *, actor: Actor, note: str = "") -> None:
    """Move a payout and its locked refund together. The caller saves the payout."""
    payout.status = report.status
    payout.reference = _storable(report.reference, 255) or payout.reference
    payout.cause = _storable(mask_text(report.cause[:2000]), 500)
    status = REFUND_STATUSES[report.status]
    if status != payout.refund.status:
        ledger.move(
            payout.refund,
            status,
            action=f"payout_{report.status}",
            actor=actor,
            note=note or payout.cause,
            payout_reference=payout.reference,
        )
    if payout.status not in UNSETTLED:
        clear_waiting_discrepancies(payout)


@transaction.atomic
def start_payout(refund: Refund, *, gateway: str) -> Payout | None:
    """Store the payout that is about to be sent, unless something holds it back."""
    if lock_shop(refund.shop).mode == Mode.READ_ONLY:
        return None
    with ledger.locked(refund, RefundStatus.APPROVED):
        if ledger.hold_if_uncovered(refund) or _order_is_in_doubt(refund):
            return None
        ledger.move(refund, RefundStatus.PAYING, action="payout_sending", actor=SYSTEM)
        now = timezone.now()
        return Payout.objects.create(
            refund=refund,
            gateway=gateway,
            amount=refund.amount,
            currency=refund.currency,
            payment_reference=refund.order.payment_reference,
            refunded_outside=refund.order.refunded_outside,
            created_at=now,
            next_check_at=now + LEASE,
        )


def _leave_to_staff(payout: Payout) -> None:
    """For a payout whose gateway is no longer configured, so that nobody is calling it."""
    refund = payout.refund
    with ledger.locked(refund, *RefundStatus):
        payout.refresh_from_db()
        payout.refund, payout.next_check_at = refund, None
        if payout.status == PayoutStatus.SENDING:
            apply_report(payout, CUT_SHORT, actor=SYSTEM)
        if payout.status in UNSETTLED:
            flag(refund, DiscrepancyKind.GATEWAY_GONE, payout)
        payout.save()


def _gateway(payout: Payout) -> Gateway:
    gateway: Gateway = import_string(GATEWAYS[payout.gateway])()
    return gateway


def _reason_not_to_resend(payout: Payout) -> str | None:
    """If the first attempt never arrived, a resend is the payment, so its checks apply again."""
    refund = Refund.objects.select_related("order").get(pk=payout.refund_id)
    if not refund.payouts.filter(pk=payout.pk, status__in=UNSETTLED).exists():
        return gettext_noop("Settled meanwhile.")
    if Shop.live().mode == Mode.READ_ONLY:
        return gettext_noop("Not sent again while the shop is read-only.")
    if refund.amount > ledger.coverable(refund):
        return gettext_noop("Not sent again, because the order no longer covers it.")
    if refund.order.refunded_presumed or refund.order.refunded_outside > payout.refunded_outside:
        return gettext_noop(
            "Not sent again, because the shop reports a refund that may be this one."
        )
    if _order_is_in_doubt(refund):
        return gettext_noop("Not sent again until the order's discrepancy is resolved.")
    return None


def _order_is_in_doubt(refund: Refund) -> bool:
    return may_be_paid_already(Discrepancy.objects.filter(refund__order=refund.order))


def _is_news(payout: Payout, reported: PayoutStatus) -> bool:
    if payout.status == PayoutStatus.PAID:
        return reported == PayoutStatus.FAILED and not payout.settled_by_hand
    if payout.status == PayoutStatus.PENDING:
        # A lost answer does not undo the acceptance.
        return reported != PayoutStatus.UNKNOWN
    return payout.status in UNSETTLED


def _next_check(payout: Payout) -> datetime | None:
    now = timezone.now()
    if payout.status in UNSETTLED:
        return now + _pause(payout)
    final = payout.status == PayoutStatus.FAILED and not payout.settled_by_hand
    if final or now > payout.created_at + WATCHED_FOR or not _gateway(payout).keeps_records:
        return None
    return now + timedelta(days=1)


def _pause(payout: Payout) -> timedelta:
    return min(timedelta(seconds=15 * 2 ** min(payout.checks, 10)), LONGEST_PAUSE)


def _storable(text: str, length: int) -> str:
    return "".join(filter(str.isprintable, text[:length]))
