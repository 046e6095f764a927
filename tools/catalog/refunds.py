from decimal import Decimal

from django.utils.translation import gettext as _
from pydantic import Field

from tools import facts, quotes, refunds
from tools.catalog.orders import OrderArgs, proposed
from tools.decisions import RefundRequest, WantedItem
from tools.errors import NotEligible
from tools.models import OrderStatus, ProposalKind, ReasonCode, RefundStatus
from tools.registry import ToolContext, tool
from tools.results import ToolResult


class QuoteRefundArgs(OrderArgs):
    reason_code: ReasonCode = ReasonCode.CHANGED_MIND
    items: list[WantedItem] | None = Field(
        None, max_length=100, description="Leave out for everything in the order."
    )


class CreateRefundArgs(QuoteRefundArgs):
    reason: str = Field(min_length=1, max_length=500, description="In the buyer's own words.")
    amount: Decimal | None = Field(
        None, gt=0, description="Only if the buyer asks for a part of the price, such as 20.00."
    )


class ReturnTrackingArgs(OrderArgs):
    tracking_number: str = Field(min_length=4, max_length=64)


@tool(args=QuoteRefundArgs, local=True)
def quote_refund(ctx: ToolContext, args: QuoteRefundArgs) -> ToolResult:
    """Say whether an order can be refunded, and for how much. Changes nothing."""
    order, now = ctx.order(args.order_id), ctx.shop.now()
    if order.status == OrderStatus.PAID and (
        decision := quotes.quote_cancellation(order=order, language=ctx.language, asked_at=now)
    ):
        return ToolResult(facts.decision_facts(decision, order) | {"by_cancelling": True})
    request = RefundRequest(reason_code=args.reason_code, items=args.items, language=ctx.language)
    decision = quotes.quote_refund(order=order, request=request, asked_at=now)
    return ToolResult(facts.decision_facts(decision, order))


@tool(args=CreateRefundArgs, writes=True, local=True)
def create_refund(ctx: ToolContext, args: CreateRefundArgs) -> ToolResult:
    """Propose a refund or return that the buyer asks for. The server prices it, and the buyer
    then confirms."""
    request = args.model_dump(mode="json", exclude={"order_id"})
    return proposed(ctx, args.order_id, ProposalKind.REFUND, **request)


@tool(args=OrderArgs, local=True)
def refund_status(ctx: ToolContext, args: OrderArgs) -> ToolResult:
    """Say how far an order's refunds, cancellation and address change have come."""
    return ToolResult(facts.progress_facts(ctx.order(args.order_id)))


@tool(args=ReturnTrackingArgs, writes=True, any_mode=True, local=True)
def add_return_tracking(ctx: ToolContext, args: ReturnTrackingArgs) -> ToolResult:
    """Record the tracking number of the parcel in which the buyer has sent goods back."""
    order = ctx.order(args.order_id)
    awaited = order.refunds.filter(status=RefundStatus.AWAITING_RETURN)
    # A second number is a correction only once every return has one.
    unsent = list(awaited.filter(return_tracking="")) or list(awaited)
    if not unsent:
        raise NotEligible("no_return_awaited", _("No goods are expected back for this order."))
    for refund in unsent:
        refunds.give_return_tracking(refund=refund, tracking_number=args.tracking_number)
    return ToolResult({"order_id": order.number, "return_tracking_number": args.tracking_number})


@tool(args=OrderArgs, writes=True, local=True)
def withdraw_refund(ctx: ToolContext, args: OrderArgs) -> ToolResult:
    """Propose to withdraw the order's latest refund request. The buyer then confirms."""
    return proposed(ctx, args.order_id, ProposalKind.WITHDRAW)
