"""Cancellations and new addresses, from the buyer's request to the shop's answer."""

from django.db import transaction
from django.utils.translation import gettext as _

from tools import audit, ledger
from tools.access import lock_order
from tools.errors import Conflict, NotEligible
from tools.models import (
    Actor,
    ChangeStatus,
    Order,
    OrderChange,
    OrderStatus,
    Proposal,
    ProposalKind,
    RefundStatus,
)
from tools.models.audit import BUYER, SYSTEM

NOT_SHIPPED = (OrderStatus.UNPAID, OrderStatus.PAID)


def require_changeable(order: Order) -> None:
    if order.status == OrderStatus.CANCELLED:
        raise NotEligible("already_cancelled", _("The order is cancelled."))
    if order.status not in NOT_SHIPPED:
        raise NotEligible("already_shipped", _("The order has shipped."), status=order.status)
    if order.changes.filter(kind=ProposalKind.CANCEL, status=ChangeStatus.REQUESTED).exists():
        raise NotEligible("cancellation_requested", _("Its cancellation is already requested."))


def request_change(*, order: Order, proposal: Proposal) -> OrderChange:
    """Record a confirmed request on a locked order. A newer address replaces an older one."""
    for older in order.changes.filter(kind=proposal.kind, status=ChangeStatus.REQUESTED):
        _close(older, ChangeStatus.REJECTED, action="replaced", actor=BUYER)
    change = OrderChange.objects.create(
        shop=order.shop,
        order=order,
        proposal=proposal,
        session_key=proposal.session_key,
        kind=proposal.kind,
        address=proposal.request.get("address", ""),
        created_at=order.shop.now(),
    )
    audit.record(change, "requested", actor=BUYER)
    return change


@transaction.atomic
def apply_change(*, change: OrderChange, actor: Actor, note: str = "") -> None:
    """Record that the shop has made the change in its own system."""
    order = change.order = lock_order(change.order)
    if change.kind == ProposalKind.CANCEL:
        order.cancelled_unpaid = order.status == OrderStatus.UNPAID
        order.status = OrderStatus.CANCELLED
    else:
        order.recipient = order.recipient | {"address": change.address}
    order.save(update_fields=["status", "cancelled_unpaid", "recipient"])
    _close(change, ChangeStatus.APPLIED, action="applied", actor=actor, note=note)
    settle_changes(order)


@transaction.atomic
def reject_change(*, change: OrderChange, actor: Actor, note: str = "") -> None:
    change.order = lock_order(change.order)
    _close(change, ChangeStatus.REJECTED, action="rejected", actor=actor, note=note)


def settle_changes(order: Order) -> None:
    """Close the requests that a locked order's new state has answered."""
    for change in order.changes.filter(status=ChangeStatus.REQUESTED):
        if change.kind == ProposalKind.CANCEL:
            done, overtaken = order.status == OrderStatus.CANCELLED, order.status not in NOT_SHIPPED
        else:
            # Shops respell addresses, so only staff can tell that a shipped order missed one.
            done = order.recipient.get("address") == change.address
            overtaken = order.status == OrderStatus.CANCELLED
        if done:
            _close(change, ChangeStatus.APPLIED, action="applied", actor=SYSTEM)
        elif overtaken:
            _close(change, ChangeStatus.REJECTED, action="overtaken", actor=SYSTEM)


def _close(change: OrderChange, status: str, *, action: str, actor: Actor, note: str = "") -> None:
    waiting = change.order.changes.filter(pk=change.pk, status=ChangeStatus.REQUESTED)
    if not waiting.update(status=status):
        raise Conflict(_("This request has already been answered."))
    change.status = status
    audit.record(change, action, actor=actor, old_status=ChangeStatus.REQUESTED, note=note)

    waiting_statuses = (RefundStatus.IN_REVIEW, RefundStatus.AWAITING_CANCELLATION)
    for refund in change.order.refunds.filter(cancellation=change, status__in=waiting_statuses):
        if status == ChangeStatus.REJECTED:
            ledger.move(refund, RefundStatus.REJECTED, action="not_cancelled", actor=actor)
        elif refund.status == RefundStatus.AWAITING_CANCELLATION:
            ledger.make_due(refund, action="cancelled", actor=actor)
