from contextlib import suppress

from django.conf import settings
from pydantic import Field

from policies.retrieval import search
from tools import facts
from tools.errors import NotFound
from tools.models import Urgency
from tools.registry import ToolArgs, ToolContext, tool
from tools.results import ToolResult
from tools.stock import find_stock
from tools.tickets import open_ticket


class QueryPolicyArgs(ToolArgs):
    question: str = Field(min_length=1, max_length=2000, description="In the buyer's language.")


class CheckStockArgs(ToolArgs):
    query: str = Field(min_length=1, max_length=200, description="A product's name or SKU.")


class HandoffArgs(ToolArgs):
    summary: str = Field(min_length=1, max_length=2000, description="What the buyer needs.")
    urgency: Urgency = Urgency.NORMAL


@tool(args=QueryPolicyArgs, needs_buyer=False, local=not settings.AGENT_EMBEDDING_MODEL)
def query_policy(ctx: ToolContext, args: QueryPolicyArgs) -> ToolResult:
    """Search the shop's policies. No passages means that they do not cover the question."""
    hits = search(args.question, now=ctx.shop.policy_at or ctx.shop.now(), language=ctx.language)
    return ToolResult({"passages": [hit.facts() for hit in hits]})


@tool(args=CheckStockArgs, needs_buyer=False, local=True)
def check_stock(ctx: ToolContext, args: CheckStockArgs) -> ToolResult:
    """Say whether a product is in stock."""
    items = find_stock(shop=ctx.shop, query=args.query)
    return ToolResult(
        {"items": [{"sku": i.sku, "title": i.title, "quantity": i.quantity} for i in items]}
    )


@tool(args=HandoffArgs, writes=True, any_mode=True, needs_buyer=False, local=True)
def handoff_to_human(ctx: ToolContext, args: HandoffArgs) -> ToolResult:
    """Open a ticket for the support team, when the buyer wants a person or accepts the offer."""
    order = None
    if ctx.current_order_id:
        with suppress(NotFound):
            order = ctx.order(ctx.current_order_id)
    ticket, created = open_ticket(
        shop=ctx.shop,
        session_key=ctx.session_key,
        buyer_id=ctx.buyer_id,
        summary=args.summary,
        urgency=args.urgency,
        order=order,
    )
    return ToolResult(facts.ticket_facts(ticket, created=created))
