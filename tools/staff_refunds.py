"""A refund that staff start for a buyer: priced first, then opened on exactly those terms."""

import hashlib
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from tools import audit
from tools.access import lock_order
from tools.decisions import Decision, RefundRequest
from tools.errors import Conflict, NotFound
from tools.models import Actor, Order, ProposalKind, Refund, Ticket
from tools.proposals import void_proposals
from tools.quotes import quote_refund
from tools.refunds import start_refund
from tools.shops import lock_shop


@dataclass(frozen=True)
class Preview:
    decision: Decision
    # Changes with the decision and with the order's refunds, so a double click opens only one.
    stamp: str


def preview_refund(*, order: Order, request: RefundRequest) -> Preview:
    decision = quote_refund(order=order, request=request, asked_at=order.shop.now(), overrule=True)
    terms = f"{order.refunds.count()} {decision.model_dump_json()}"
    return Preview(decision, hashlib.sha256(terms.encode()).hexdigest())


def access_ticket(*, order: Order, ticket_id: int | None) -> Ticket:
    """A ticket of the order's own buyer. Nobody else may be told about its refunds."""
    tickets = Ticket.objects.of(order.shop).filter(buyer_id=order.buyer_id).exclude(buyer_id="")
    if ticket_id and (ticket := tickets.filter(pk=ticket_id).first()):
        return ticket
    raise NotFound(_("The order's buyer has no such ticket."))


@transaction.atomic
def start_previewed_refund(
    *, order: Order, request: RefundRequest, stamp: str, actor: Actor, ticket: Ticket | None = None
) -> Refund:
    """With a ticket, the buyer hears of the refund in that conversation."""
    order.shop = lock_shop(order.shop)
    order = lock_order(order)
    if preview_refund(order=order, request=request).stamp != stamp:
        raise Conflict(_("The figures have changed, so nothing was done. Check them again."))
    session_key = ticket.session_key if ticket else ""
    refund = start_refund(order=order, request=request, staff=actor, session_key=session_key)
    # The buyer may have a proposal for the same goods on screen. It must not become a second one.
    void_proposals(order, kind=ProposalKind.REFUND)
    if ticket:
        ticket.orders.add(order)
        audit.record(ticket, "refund_started", actor=actor, refund=str(refund))
    return refund
