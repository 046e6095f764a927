"""Each route's purpose, with the models that its view validates and the shapes that it answers.

Paths, methods, who may call and the refusals that follow from those are read from the views.
"""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from conversations.api.chat import ChatBody, MessageFilter
from conversations.api.ratings import RatingBody
from conversations.api.tickets import TicketFilter
from policies.api import SearchQuerySerializer
from shopagent_site.openapi import responses as out
from tools.api.changes import ChangeFilter
from tools.api.orders import OrdersBody
from tools.api.refunds import ActionBody, ApprovalBody, RefundFilter
from tools.api.stock import StockBody
from tools.inbound import CONNECTORS
from tools.models import Platform
from tools.order_data import OrderData


@dataclass(frozen=True)
class Operation:
    """A body is a type, which is sent as JSON, or the media types of anything else."""

    name: str
    summary: str
    answers: dict[int, Any]
    body: Any = None
    query: tuple[Any, ...] = ()
    # In place of an `Authorization` header.
    signature_header: str = ""
    refusals: tuple[int, ...] = ()
    notes: str = ""


class Paging(BaseModel):
    cursor: str | None = Field(None, description="As in the previous page's `next`.")


class NamedBuyer(BaseModel):
    buyer_id: str | None = Field(None, description="With an API key, whose this is.")


class OrderBody(OrderData):
    """A field that is left out keeps its stored value."""

    order_id: str | None = Field(None, description="If given, the same as in the URL.")


class NumberedOrder(OrderData):
    order_id: str | int


class NumberedOrders(OrdersBody):
    orders: list[NumberedOrder] = OrdersBody.model_fields["orders"]  # type: ignore[assignment]


def _on_refund(action: str, summary: str, body: Any = ActionBody) -> dict[str, Operation]:
    operation = Operation(f"refund_{action}", summary, {200: out.Refund}, body, refusals=(409,))
    return {f"POST /api/refunds/{{refund_id}}/{action}": operation}


def _on_change(action: str, summary: str) -> dict[str, Operation]:
    answers = {200: out.Change}
    operation = Operation(f"change_{action}", summary, answers, ActionBody, refusals=(409,))
    return {f"POST /api/changes/{{change_id}}/{action}": operation}


OPERATIONS = {
    "POST /api/chat": Operation(
        "chat",
        "Send a buyer's message, and get the reply",
        {200: out.Reply, 202: out.Accepted},
        ChatBody,
        refusals=(404, 429, 503),
        notes="A resend with the same `message_id` gets the stored reply, and nothing runs twice. "
        "With `background`, the answer is 202 and the reply arrives in the session's messages.",
    ),
    "POST /api/chat/stream": Operation(
        "chat_stream",
        "The same, as Server-Sent Events",
        {200: ("text/event-stream",), 202: out.Accepted},
        ChatBody,
        refusals=(404, 429, 503),
        notes="The events are `tool_start` `{name}`, `tool_end` `{name, ok}`, `text` `{delta}`, "
        "`reset` (discard the text so far) and `final`, whose data is a `Reply`. The "
        "`ShopAgent-Session` header has the session's id, percent-encoded.",
    ),
    "GET /api/sessions/{session_id}/messages": Operation(
        "list_messages",
        "A session's messages, with staff's replies and news of refunds",
        {200: out.Page[out.Message]},
        query=(MessageFilter,),
    ),
    "POST /api/sessions/{session_id}/photos": Operation(
        "send_photo",
        "Attach a photo of up to 15 MB",
        {201: out.Message},
        ("image/jpeg", "image/png", "image/webp"),
        query=(NamedBuyer,),
    ),
    "POST /api/sessions/{session_id}/ratings": Operation(
        "rate_reply", "Rate a reply, or take the rating back", {200: out.Rated}, RatingBody
    ),
    "GET /api/photos/{photo_id}": Operation(
        "get_photo", "A buyer's own photo", {200: ("image/jpeg",)}, query=(NamedBuyer,)
    ),
    "GET /api/policies/search": Operation(
        "search_policies",
        "The passages that answer a question, best first, three at most",
        {200: out.Page[out.Passage]},
        query=(SearchQuerySerializer,),
        refusals=(429,),
    ),
    "GET /api/orders/{order_id}": Operation("get_order", "An order as stored", {200: out.Order}),
    "PUT /api/orders/{order_id}": Operation(
        "put_order",
        "Create or update an order",
        {200: out.Order, 201: out.Order},
        OrderBody,
        notes="A body whose `updated_at` is older than the stored one changes nothing.",
    ),
    "PUT /api/orders": Operation(
        "put_orders",
        "Create or update many orders",
        {200: out.OrdersStored},
        NumberedOrders,
        notes="A faulty order is listed in `errors`, and the others are stored.",
    ),
    "PUT /api/stock": Operation(
        "put_stock", "Set these items' stock; others stay", {200: out.StockStored}, StockBody
    ),
    "GET /api/refunds": Operation(
        "list_refunds",
        "Refunds, oldest first",
        {200: out.Page[out.Refund]},
        query=(RefundFilter, Paging),
        refusals=(404,),
    ),
    **_on_refund("approve", "Approve a refund, or with a note a lower amount", ApprovalBody),
    **_on_refund("reject", "Reject a refund; the buyer reads the note"),
    **_on_refund("receive", "Record that the goods are back"),
    **_on_refund("paid", "Record that the buyer has the money"),
    **_on_refund("check", "Have the gateway asked again now", None),
    "GET /api/changes": Operation(
        "list_changes",
        "Cancellations and new addresses, oldest first",
        {200: out.Page[out.Change]},
        query=(ChangeFilter, Paging),
        refusals=(404,),
    ),
    **_on_change("apply", "Report that the shop has made the change"),
    **_on_change("reject", "Report that the shop cannot make the change"),
    "GET /api/tickets": Operation(
        "list_tickets",
        "Tickets, masked, oldest first",
        {200: out.Page[out.Ticket]},
        query=(TicketFilter, Paging),
        refusals=(404,),
    ),
    "GET /api/traces/{trace_id}": Operation(
        "get_trace", "A turn's steps, masked", {200: out.Trace}
    ),
    "POST /api/webhooks/stripe": Operation(
        "stripe_event",
        "Stripe's refund events",
        {200: out.StripeEventSeen},
        dict[str, Any],
        signature_header="Stripe-Signature",
        refusals=(404,),
    ),
    **{
        f"POST /api/webhooks/{platform}": Operation(
            f"{platform}_event",
            f"{platform.label}'s order webhooks",
            {200: out.Delivered},
            dict[str, Any],
            signature_header=CONNECTORS[platform].SIGNATURE_HEADER,
            refusals=(401, 404),
        )
        for platform in Platform
    },
    "GET /metrics": Operation("metrics", "Prometheus metrics", {200: ("text/plain",)}),
    "GET /healthz": Operation(
        "health", "Whether the shop can serve", {200: out.Health, 503: out.Health}
    ),
}
