from datetime import timedelta

import time_machine
from django.utils import timezone

from conversations import releases
from conversations.rollouts import current_rollout
from tools.models import Actor, ActorKind, Shop
from tools.order_data import OrderData
from tools.orders import upsert_order
from tools.proposals import confirm_proposal
from tools.refunds import approve_refund, receive_goods
from tools.registry import ToolContext, run_tool
from tools.results import ToolCall

STAFF = Actor(ActorKind.STAFF, "sam")


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def line(sku, unit_price, quantity=1, **fields):
    return {"sku": sku, "title": sku, "unit_price": unit_price, "quantity": quantity, **fields}


def order_body(total="100.00", status="delivered", **fields):
    """An order of B1's with one kettle in it, delivered yesterday."""
    body = {
        "buyer_id": "B1",
        "status": status,
        "total": total,
        "placed_at": days_ago(20).isoformat(),
        "lines": [line("K1", total, title="Kettle")],
    }
    if status == "delivered":
        body["delivered_at"] = days_ago(1).isoformat()
    return body | fields


def make_order(order_id="A1", *, shop=None, **fields):
    """Send an order as the shop's system would. Sending it again updates it."""
    data = OrderData.model_validate(order_body(**fields))
    return upsert_order(shop=shop or Shop.live(), order_id=order_id, data=data)[0]


def call_tool(name, /, *, buyer="B1", session="s1", shop=None, **arguments):
    ctx = ToolContext(shop or Shop.live(), buyer, session)
    return run_tool(ctx=ctx, call=ToolCall.of(name, **arguments))


def propose_refund(order_id="A1", **arguments):
    result = call_tool("create_refund", order_id=order_id, reason="Too small.", **arguments)
    assert result.ok, result.data
    return result.proposal


def make_refund(order_id="A1", **arguments):
    """A refund that the buyer asked for and confirmed. The shop must not be read-only."""
    return confirm_proposal(propose_refund(order_id, **arguments)).refund


def make_approved_refund(order_id="A1", **fields):
    """A whole order's refund, with the goods back and nothing left to do but pay."""
    make_order(order_id, **fields)
    refund = make_refund(order_id)
    if refund.status == "in_review":
        approve_refund(refund=refund, actor=STAFF)
    receive_goods(refund=refund, actor=STAFF)
    return refund


def status_of(row):
    row.refresh_from_db()
    return row.status


def draft_release(**changes):
    """The live release, with these changes."""
    live = current_rollout().live
    kept = {name: getattr(live, name) for name in ("prompt", "model", "parameters", "tools")}
    return releases.draft_release(actor=STAFF, **kept | changes)


def later(**delta):
    return time_machine.travel(timezone.now() + timedelta(**delta))
