"""The only two writes to the ledger: opening a refund, and moving one to its next status."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Greatest
from django.utils.translation import gettext as _
from django_q.tasks import async_task

from tools import audit, reported_refunds
from tools.access import lock_order
from tools.decisions import Decision, RefundRequest
from tools.errors import Conflict
from tools.models import (
    Actor,
    ChangeStatus,
    Order,
    OrderChange,
    OrderStatus,
    Proposal,
    Refund,
    RefundStatus,
)
from tools.models.audit import SYSTEM
from tools.models.refunds import NEXT_STATUSES, RELEASED


def open_refund(
    *,
    order: Order,
    request: RefundRequest,
    decision: Decision,
    actor: Actor,
    session_key: str,
    proposal: Proposal | None = None,
    cancellation: OrderChange | None = None,
) -> Refund:
    """Enter a refund. The caller has priced it under the shop's and the order's lock."""
    now = order.shop.now()
    refund = Refund(
        shop=order.shop,
        order=order,
        buyer_id=order.buyer_id,
        session_key=session_key,
        proposal=proposal,
        started_by="" if proposal else actor.name,
        cancellation=cancellation,
        currency=decision.currency,
        amount=decision.amount,
        requested_amount=decision.amount,
        reason_code=request.reason_code,
        reason=request.reason,
        decision=decision.model_dump(mode="json"),
        policy_version_id=decision.policy_version,
        automatic=not decision.review,
        needs_return=decision.needs_return,
        created_at=now,
        status_since=now,
    )
    refund.status = status_once_granted(refund) if refund.automatic else RefundStatus.IN_REVIEW
    refund.save(force_insert=True)
    _reserve(order, refund.amount)
    audit.record(refund, "opened", actor=actor, amount=refund.amount)
    _queue_payout(refund)
    return refund


def status_once_granted(refund: Refund) -> RefundStatus:
    """The first step that a granted refund still has to wait for."""
    if refund.cancellation and refund.cancellation.status != ChangeStatus.APPLIED:
        return RefundStatus.AWAITING_CANCELLATION
    if refund.needs_return and not refund.returned_at:
        return RefundStatus.AWAITING_RETURN
    return RefundStatus.APPROVED


def cancellation_undone(refund: Refund) -> bool:
    """Whether the refund is for a cancellation that the shop applied and then went back on."""
    applied = refund.cancellation is not None and refund.cancellation.status == ChangeStatus.APPLIED
    return applied and refund.order.status != OrderStatus.CANCELLED


def coverable(refund: Refund) -> int:
    """The most that the order can pay for this refund, by the shop's latest word."""
    order = refund.order
    if cancellation_undone(refund) or order.currency != refund.currency:
        return 0
    return max(order.balance + refund.amount, 0)


@contextmanager
def locked(refund: Refund, *expected: str) -> Iterator[None]:
    """Bring `refund` up to date under its order's lock, and require one of these statuses."""
    with transaction.atomic():
        order = lock_order(refund.order)
        refund.refresh_from_db()
        refund.order, refund.shop = order, order.shop
        if refund.status not in expected:
            raise not_allowed(refund)
        yield


def move(
    refund: Refund, status: str, *, action: str, actor: Actor, note: str = "", **fields: Any
) -> None:
    """Apply one row of `NEXT_STATUSES`, with its audit entry. Call it inside `locked`."""
    old_status, old_amount = refund.status, refund.amount
    if status not in NEXT_STATUSES[old_status]:
        raise not_allowed(refund)
    fields |= {"status": status, "status_since": refund.shop.now()}
    # Matching on the old status lets only one of two changes win, even without the lock.
    if not Refund.objects.of(refund.shop).filter(pk=refund.pk, status=old_status).update(**fields):
        raise Conflict(_("This refund has just changed. Reload it and try again."))
    for name, value in fields.items():
        setattr(refund, name, value)

    still_reserved = 0 if status in RELEASED else refund.amount
    if still_reserved != old_amount:
        _reserve(refund.order, still_reserved - old_amount)
    if refund.order.reported_refunds and status in (RefundStatus.PAID, RefundStatus.FAILED):
        reported_refunds.recount(refund.order)
        refund.order.save(update_fields=reported_refunds.COUNTED_COLUMNS)
    audit.record(
        refund, action, actor=actor, old_status=old_status, note=note, amount=refund.amount
    )
    _queue_payout(refund)


def make_due(refund: Refund, *, action: str, actor: Actor, note: str = "", **fields: Any) -> None:
    """End a locked refund's wait. One that the order no longer covers goes to staff instead."""
    if refund.amount <= coverable(refund):
        move(refund, RefundStatus.APPROVED, action=action, actor=actor, note=note, **fields)
    else:
        audit.record(refund, action, actor=actor, note=note)
        move(refund, RefundStatus.IN_REVIEW, action="held", actor=SYSTEM, **fields)


def hold_if_uncovered(refund: Refund) -> bool:
    """Send a refund back to staff if its locked order no longer covers it."""
    if refund.amount <= coverable(refund):
        return False
    move(refund, RefundStatus.IN_REVIEW, action="held", actor=SYSTEM)
    return True


def paid_by_gateway(refund: Refund) -> bool:
    return refund.shop.is_live and settings.SHOPAGENT_PAYOUT != "manual"


def _queue_payout(refund: Refund) -> None:
    if refund.status == RefundStatus.APPROVED and paid_by_gateway(refund):
        # The queue is a table, so the task commits or rolls back with the approval.
        async_task("tools.tasks.pay_refund", refund.pk)


def _reserve(order: Order, amount: int) -> None:
    """The database refuses this if it would overdraw the order, whatever the caller computed."""
    changes: dict[str, Any] = {"reserved": F("reserved") + amount}
    if amount < 0:
        changes["ceiling"] = Greatest("total", changes["reserved"])
    Order.objects.of(order.shop).filter(pk=order.pk).update(**changes)
    order.reserved += amount


def not_allowed(refund: Refund) -> Conflict:
    return Conflict(
        _("That cannot be done while the refund is “%(status)s”.")
        % {"status": refund.get_status_display()}
    )
