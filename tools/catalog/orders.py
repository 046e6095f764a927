from pydantic import Field

from tools import facts
from tools.models import ProposalKind
from tools.proposals import propose
from tools.registry import ToolArgs, ToolContext, tool
from tools.results import ToolResult


class OrderArgs(ToolArgs):
    order_id: str = Field(min_length=1, max_length=64, description="As the buyer quotes it.")


class ListOrdersArgs(ToolArgs):
    limit: int = Field(5, ge=1, le=20)


class ChangeAddressArgs(OrderArgs):
    address: str = Field(min_length=5, max_length=500, description="Exactly as the buyer wrote it.")


def proposed(ctx: ToolContext, order_id: str, kind: str, /, **request: object) -> ToolResult:
    proposal = propose(
        order=ctx.order(order_id),
        session_key=ctx.session_key,
        kind=kind,
        request={"language": ctx.language, **request},
    )
    return ToolResult({"status": "awaiting_confirmation", **proposal.terms}, proposal=proposal)


@tool(args=OrderArgs, local=True)
def get_order(ctx: ToolContext, args: OrderArgs) -> ToolResult:
    """Get one of the buyer's orders: status, items, amounts, parcels and refunds."""
    return ToolResult(facts.order_facts(ctx.order(args.order_id)))


@tool(args=ListOrdersArgs, local=True)
def list_orders(ctx: ToolContext, args: ListOrdersArgs) -> ToolResult:
    """List the buyer's orders, newest first."""
    orders = list(ctx.orders().order_by("-placed_at")[: args.limit + 1])
    for order in orders:
        order.shop = ctx.shop
    outlines = [facts.order_outline(order) for order in orders[: args.limit]]
    return ToolResult({"orders": outlines, "more": len(orders) > args.limit})


@tool(args=OrderArgs, local=True)
def track_shipping(ctx: ToolContext, args: OrderArgs) -> ToolResult:
    """Say where an order's parcels are now."""
    order = ctx.order(args.order_id)
    outline = facts.order_outline(order)
    state = {name: outline[name] for name in ("order_id", "status", "delivered_at")}
    return ToolResult(state | {"shipments": facts.shipment_facts(order)})


@tool(args=OrderArgs, writes=True, local=True)
def cancel_order(ctx: ToolContext, args: OrderArgs) -> ToolResult:
    """Propose to cancel and refund an order that has not shipped. The buyer then confirms."""
    return proposed(ctx, args.order_id, ProposalKind.CANCEL)


@tool(args=ChangeAddressArgs, writes=True, local=True)
def change_address(ctx: ToolContext, args: ChangeAddressArgs) -> ToolResult:
    """Propose a new address for an order that has not shipped. The buyer then confirms."""
    return proposed(ctx, args.order_id, ProposalKind.ADDRESS, address=args.address)
