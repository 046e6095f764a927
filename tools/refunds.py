"""What staff, the warehouse and the buyer can do to a refund before it is paid."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.utils.translation import gettext as _

from tools import audit, ledger, money
from tools.access import lock_order
from tools.decisions import RefundRequest
from tools.discrepancies import flag, may_be_paid_already
from tools.errors import Conflict, InvalidInput, NotEligible
from tools.models import Actor, DiscrepancyKind, Order, Refund, RefundStatus, Shop
from tools.models.audit import BUYER, SYSTEM
from tools.models.refunds import SENT
from tools.quotes import quote_refund
from tools.shops import lock_shop

# Once a refund is due, finance may have paid it and not yet said so.
WITHDRAWABLE = (RefundStatus.IN_REVIEW, RefundStatus.AWAITING_RETURN)
BEFORE_PAYING = (*WITHDRAWABLE, RefundStatus.AWAITING_CANCELLATION, RefundStatus.APPROVED)
TIME_TO_SEND_GOODS = timedelta(days=30)


@transaction.atomic
def start_refund(
    *, order: Order, request: RefundRequest, staff: Actor, session_key: str = ""
) -> Refund:
    """Open a refund for the buyer, with the same pricing and limits as their own request."""
    order.shop = lock_shop(order.shop)
    order = lock_order(order)
    decision = quote_refund(order=order, request=request, asked_at=order.shop.now(), overrule=True)
    return ledger.open_refund(
        order=order, request=request, decision=decision, actor=staff, session_key=session_key
    )


def approve_refund(
    *, refund: Refund, actor: Actor, note: str = "", amount: int | None = None
) -> None:
    """Grant a refund, in full or, with a reason, for less."""
    with ledger.locked(refund, RefundStatus.IN_REVIEW):
        _require_unpaid(refund)
        amount = refund.amount if amount is None else amount
        if not 0 < amount <= refund.amount:
            raise InvalidInput(_("The amount must be above zero and at most what was requested."))
        if amount < refund.amount and not note.strip():
            raise InvalidInput(_("Give the buyer a reason for approving less."))
        if amount > (most := ledger.coverable(refund)):
            raise Conflict(
                _("The order now covers only %(amount)s %(currency)s. Approve less, or reject it.")
                % {
                    "amount": money.decimal_string(most, refund.currency),
                    "currency": refund.currency,
                }
            )
        action = "approved" if amount == refund.amount else "approved_less"
        status = ledger.status_once_granted(refund)
        ledger.move(refund, status, action=action, actor=actor, note=note, amount=amount)


def reject_refund(*, refund: Refund, actor: Actor, note: str = "") -> None:
    with ledger.locked(refund, *BEFORE_PAYING, RefundStatus.FAILED):
        _require_unpaid(refund)
        ledger.move(refund, RefundStatus.REJECTED, action="rejected", actor=actor, note=note)


def _require_unpaid(refund: Refund) -> None:
    if may_be_paid_already(refund.discrepancies.all()):
        raise Conflict(_("Resolve this refund's discrepancy first: it may have been paid."))


def withdrawable_refund(order: Order) -> Refund:
    """The order's latest refund, of those that the shop has not begun to act on."""
    untouched = order.refunds.filter(status__in=WITHDRAWABLE, returned_at=None, cancellation=None)
    if refund := untouched.order_by("created_at").last():
        return refund
    raise NotEligible("nothing_to_withdraw", _("The order has no refund that can be withdrawn."))


def withdraw_refund(*, refund: Refund) -> None:
    with ledger.locked(refund, *WITHDRAWABLE):
        ledger.move(refund, RefundStatus.WITHDRAWN, action="withdrawn", actor=BUYER)


def give_return_tracking(*, refund: Refund, tracking_number: str) -> None:
    with ledger.locked(refund, RefundStatus.AWAITING_RETURN):
        refund.return_tracking = tracking_number
        refund.save(update_fields=["return_tracking"])
        audit.record(refund, "tracking_given", actor=BUYER, tracking_number=tracking_number)


def receive_goods(*, refund: Refund, actor: Actor, note: str = "") -> None:
    with ledger.locked(refund, RefundStatus.AWAITING_RETURN):
        now = refund.shop.now()
        ledger.make_due(refund, action="received", actor=actor, note=note, returned_at=now)


def dispute_goods(*, refund: Refund, actor: Actor, note: str) -> None:
    """The goods are back, but damaged or incomplete, so an approver decides again."""
    with ledger.locked(refund, RefundStatus.AWAITING_RETURN):
        status, now = RefundStatus.IN_REVIEW, refund.shop.now()
        ledger.move(refund, status, action="disputed", actor=actor, note=note, returned_at=now)


def lapse_unsent_returns(shop: Shop) -> None:
    """End the refunds whose goods were never sent, so that their orders are free again."""
    unsent = Refund.objects.of(shop).filter(
        status=RefundStatus.AWAITING_RETURN,
        return_tracking="",
        status_since__lt=shop.now() - TIME_TO_SEND_GOODS,
    )
    for refund in unsent:
        with suppress(Conflict), ledger.locked(refund, RefundStatus.AWAITING_RETURN):
            if not refund.return_tracking:
                ledger.move(refund, RefundStatus.WITHDRAWN, action="lapsed", actor=SYSTEM)


def hold_for_reported_refund(order: Order) -> None:
    """The shop has paid something back on a locked order, perhaps what we were about to pay."""
    for refund in _granted_and_unsent(order):
        ledger.move(refund, RefundStatus.IN_REVIEW, action="reported", actor=SYSTEM)


def hold_for_stated_refund(order: Order) -> None:
    """The same for a refund that is surely the shop's own, and may be for the same goods.

    One that the order could not cover even alone goes on waiting: it is held when it falls due.
    """
    for refund in _granted_and_unsent(order):
        if refund.amount <= order.balance + order.reserved:
            ledger.move(refund, RefundStatus.IN_REVIEW, action="reported", actor=SYSTEM)


def _granted_and_unsent(order: Order) -> list[Refund]:
    unsent = order.refunds.filter(status__in=[*BEFORE_PAYING, RefundStatus.FAILED])
    return list(unsent.exclude(status=RefundStatus.IN_REVIEW)) if order.reserved else []


def recheck_refunds(order: Order) -> None:
    """After the shop's update to a locked order: hold what it no longer covers."""
    if not order.reserved:
        return
    for refund in order.refunds.filter(status=RefundStatus.APPROVED):
        ledger.hold_if_uncovered(refund)
    sent = list(order.refunds.filter(status__in=SENT).order_by("created_at"))
    if sent and sum(refund.amount for refund in sent) > order.balance + order.reserved:
        flag(sent[-1], DiscrepancyKind.OVERDRAWN)
    for refund in filter(ledger.cancellation_undone, sent):
        flag(refund, DiscrepancyKind.NOT_CANCELLED)
