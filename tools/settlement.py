"""What finance can say about a payout: paid by hand, did not arrive, or try again."""

from django.utils.translation import gettext as _
from django_q.tasks import async_task

from tools import ledger
from tools.connectors.gateway import Report
from tools.errors import Conflict, InvalidInput
from tools.models import Actor, DiscrepancyKind, Payout, PayoutStatus, Refund, RefundStatus
from tools.payouts import UNSETTLED, apply_report
from tools.reported_refunds import is_reported

WITH_THE_GATEWAY = (RefundStatus.PAYING, RefundStatus.UNKNOWN)


def can_mark_paid(refund: Refund) -> bool:
    """A refund in review may be paid already: in the shop's own system, or after a backup."""
    if refund.status == RefundStatus.IN_REVIEW:
        restored = refund.discrepancies.filter(kind=DiscrepancyKind.RESTORED)
        return is_reported(refund) or restored.exists()
    return refund.status in (RefundStatus.APPROVED, RefundStatus.FAILED, *WITH_THE_GATEWAY)


def mark_paid(*, refund: Refund, actor: Actor, reference: str = "", note: str = "") -> None:
    """Record that the buyer has the money: paid by hand, or seen to be paid at the gateway."""
    with ledger.locked(refund, *RefundStatus):
        if not can_mark_paid(refund):
            raise ledger.not_allowed(refund)
        if refund.status in WITH_THE_GATEWAY:
            _settle(_unsettled(refund), Report(PayoutStatus.PAID, reference), actor, note)
        else:
            ledger.move(
                refund,
                RefundStatus.PAID,
                action="paid",
                actor=actor,
                note=note,
                payout_reference=reference,
            )


def mark_failed(*, refund: Refund, actor: Actor, note: str) -> None:
    """Record that a payout with no clear answer was looked for at the gateway, and is not there."""
    if not note.strip():
        raise InvalidInput(_("Say how you know that it was not paid."))
    with ledger.locked(refund, *WITH_THE_GATEWAY):
        payout = _unsettled(refund)
        if payout.status == PayoutStatus.SENDING:
            raise Conflict(_("The gateway is being called right now. Wait for its answer."))
        _settle(payout, Report(PayoutStatus.FAILED), actor, note)


def retry_payout(*, refund: Refund, actor: Actor, note: str = "") -> None:
    """Put a failed refund back among those to pay. A gateway gets it under a new key."""
    with ledger.locked(refund, RefundStatus.FAILED):
        if refund.discrepancies.filter(resolved_at=None).exists():
            raise Conflict(_("Resolve this refund's discrepancy first: it may have been paid."))
        ledger.make_due(refund, action="retried", actor=actor, note=note)


def ask_gateway(*, refund: Refund) -> None:
    """Have a worker ask now what became of the refund's latest payout."""
    payout = refund.payouts.last()
    if payout is None:
        raise Conflict(_("This refund has not been sent to a gateway."))
    async_task("tools.tasks.check_payout", payout.pk)


def _unsettled(refund: Refund) -> Payout:
    return refund.payouts.get(status__in=UNSETTLED)


def _settle(payout: Payout, report: Report, actor: Actor, note: str) -> None:
    payout.settled_by_hand = True
    apply_report(payout, report, actor=actor, note=note)
    payout.save()
