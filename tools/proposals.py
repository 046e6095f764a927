"""Proposing a write, and carrying it out once the buyer has confirmed exactly those terms."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from tools import facts, ledger
from tools.access import lock_order
from tools.changes import request_change, require_changeable
from tools.decisions import Decision, RefundRequest
from tools.errors import NotEligible, NotFound
from tools.models import (
    Mode,
    Order,
    OrderChange,
    Proposal,
    ProposalKind,
    ProposalStatus,
    Refund,
    Shop,
)
from tools.models.audit import BUYER
from tools.quotes import quote_cancellation, quote_refund
from tools.refunds import withdraw_refund, withdrawable_refund
from tools.shops import lock_shop

LIFETIME = timedelta(minutes=30)
# Who grants a refund may change between proposal and confirmation. These may not.
BINDING_TERMS = ("amount", "currency", "items", "needs_return", "buyer_pays_postage", "address")


@dataclass(frozen=True)
class Outcome:
    """What came of a buyer's answer to a proposal."""

    # The proposal's status, or "refused", or "changed", and then `proposal` is the new one.
    result: str
    proposal: Proposal
    refund: Refund | None = None
    change: OrderChange | None = None
    refusal: NotEligible | None = None


def access_proposal(
    *, shop: Shop, buyer_id: str, proposal_id: UUID | str, session_key: str = ""
) -> Proposal:
    """A guest has no id, and only the proposals of their own session."""
    own = {"buyer_id": buyer_id} if buyer_id else {"session_key": session_key}
    try:
        proposal = Proposal.objects.of(shop).get(pk=UUID(str(proposal_id)), **own)
    except (ValueError, Proposal.DoesNotExist):
        raise NotFound(_("There is no such proposal.")) from None
    proposal.shop = shop
    return proposal


def propose(*, order: Order, session_key: str, kind: str, request: dict[str, Any]) -> Proposal:
    """Price a request and store it, in place of this session's earlier ones for the order."""
    now = order.shop.now()
    _decision, terms = _price(order, kind, request, asked_at=now)
    with transaction.atomic():
        void_proposals(order, session_key=session_key)
        return Proposal.objects.create(
            shop=order.shop,
            order=order,
            buyer_id=order.buyer_id,
            session_key=session_key,
            kind=kind,
            request=request,
            terms=terms,
            created_at=now,
            expires_at=now + LIFETIME,
        )


@transaction.atomic
def confirm_proposal(proposal: Proposal) -> Outcome:
    """Check everything again under the locks. Confirming twice gives the first outcome."""
    order = _lock(proposal)
    if proposal.status_at(order.shop.now()) != ProposalStatus.OPEN:
        return _settled(proposal)
    if order.shop.mode == Mode.READ_ONLY or order.buyer_id != proposal.buyer_id:
        _set_status(proposal, ProposalStatus.VOID)
        return _settled(proposal)

    try:
        # The buyer gave notice when they asked, so a window that has closed since does not count.
        decision, terms = _price(order, proposal.kind, proposal.request, proposal.created_at)
        if any(terms.get(name) != proposal.terms.get(name) for name in BINDING_TERMS):
            replacement = propose(
                order=order,
                session_key=proposal.session_key,
                kind=proposal.kind,
                request=proposal.request,
            )
            return Outcome("changed", replacement)
    except NotEligible as refusal:
        _set_status(proposal, ProposalStatus.VOID)
        return Outcome("refused", proposal, refusal=refusal)

    _set_status(proposal, ProposalStatus.CONFIRMED)
    # The same request from a second tab must not become a second refund.
    void_proposals(order, kind=proposal.kind)
    return _carry_out(proposal, order, decision)


@transaction.atomic
def decline_proposal(proposal: Proposal) -> Outcome:
    _lock(proposal)
    if proposal.status != ProposalStatus.CONFIRMED:
        _set_status(proposal, ProposalStatus.DECLINED)
    return _settled(proposal)


def _price(
    order: Order, kind: str, request: dict[str, Any], asked_at: datetime
) -> tuple[Decision | None, dict[str, Any]]:
    terms: dict[str, Any] = {"kind": kind, "order_id": order.number}
    decision: Decision | None
    if kind == ProposalKind.REFUND:
        wanted = RefundRequest.model_validate(request)
        decision = quote_refund(order=order, request=wanted, asked_at=asked_at)
        terms |= {"reason": wanted.reason, "reason_code": wanted.reason_code.value}
    elif kind == ProposalKind.CANCEL:
        require_changeable(order)
        decision = quote_cancellation(order=order, language=request["language"], asked_at=asked_at)
    elif kind == ProposalKind.ADDRESS:
        require_changeable(order)
        return None, terms | {"address": request["address"]}
    else:
        refund = facts.refund_facts(withdrawable_refund(order))
        return None, terms | {name: refund[name] for name in ("amount", "currency", "items")}
    return decision, terms | (facts.decision_facts(decision, order) if decision else {})


def _carry_out(proposal: Proposal, order: Order, decision: Decision | None) -> Outcome:
    refund = change = None
    if proposal.kind == ProposalKind.WITHDRAW:
        refund = withdrawable_refund(order)
        withdraw_refund(refund=refund)
    elif proposal.kind != ProposalKind.REFUND:
        change = request_change(order=order, proposal=proposal)
    if decision:
        refund = ledger.open_refund(
            order=order,
            request=RefundRequest.model_validate(proposal.request),
            decision=decision,
            actor=BUYER,
            session_key=proposal.session_key,
            proposal=proposal,
            cancellation=change,
        )
    return Outcome("confirmed", proposal, refund=refund, change=change)


def _lock(proposal: Proposal) -> Order:
    proposal.order.shop = lock_shop(proposal.shop)
    order = lock_order(proposal.order)
    proposal.refresh_from_db()
    proposal.order, proposal.shop = order, order.shop
    return order


def _settled(proposal: Proposal) -> Outcome:
    order = proposal.order
    return Outcome(
        str(proposal.status_at(proposal.shop.now())),
        proposal,
        refund=order.refunds.filter(proposal=proposal).first(),
        change=order.changes.filter(proposal=proposal).first(),
    )


def _set_status(proposal: Proposal, status: str) -> None:
    proposal.status = status
    proposal.save(update_fields=["status"])


def void_proposals(order: Order, **which: str) -> None:
    order.proposals.filter(status=ProposalStatus.OPEN, **which).update(status=ProposalStatus.VOID)
