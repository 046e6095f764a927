"""Records as the tools report them: facts with no wording, and nothing about the recipient.

Amounts are decimal strings beside a `currency`. Times are ISO 8601, in the shop's time zone.
"""

from datetime import datetime
from typing import Any

from tools.decisions import Decision
from tools.models import Order, OrderChange, Refund, RefundStatus, Shop, Ticket
from tools.money import decimal_string

Facts = dict[str, Any]

OVERRULED = "search_results_that_do_not_apply"

LATEST_EVENTS = 5


def local_time(moment: datetime, shop: Shop) -> str:
    return moment.astimezone(shop.zone).isoformat(timespec="minutes")


def order_outline(order: Order) -> Facts:
    return {
        "order_id": order.number,
        "status": str(order.status),
        "currency": order.currency,
        "total": decimal_string(order.total, order.currency),
        "placed_at": local_time(order.placed_at, order.shop),
        "delivered_at": order.delivered_at and local_time(order.delivered_at, order.shop),
        "lines": [
            {
                "sku": line["sku"],
                "title": line["title"],
                "quantity": line["quantity"],
                "unit_price": decimal_string(line["unit_price"], order.currency),
                "returnable": line["returnable"],
            }
            for line in order.lines
        ],
        **({"has_refunds": True} if order.reserved or order.refunded_outside else {}),
    }


def order_facts(order: Order) -> Facts:
    facts = order_outline(order) | _nonzero(
        order.currency,
        discount=order.discount,
        shipping_fee=order.shipping_fee,
        tax=order.tax,
        refunded_by_shop=order.refunded_outside,
    )
    facts["shipments"] = shipment_facts(order)
    if order.reserved:
        facts["refunds"] = _refunds(order)
    return facts


def progress_facts(order: Order) -> Facts:
    """What the buyer has asked for on an order, and how far each request has come."""
    return {
        "order_id": order.number,
        "currency": order.currency,
        "refunds": _refunds(order),
        "changes": [change_facts(change) for change in order.changes.order_by("-created_at")],
        **_nonzero(order.currency, refunded_by_shop=order.refunded_outside),
    }


def shipment_facts(order: Order) -> list[Facts]:
    """Each parcel with its latest events, newest first."""
    return [
        {
            "carrier": parcel["carrier"],
            "tracking_number": parcel["tracking_number"],
            "events": [
                {
                    "at": local_time(datetime.fromisoformat(event["at"]), order.shop),
                    "text": event["text"],
                }
                for event in reversed(parcel["events"][-LATEST_EVENTS:])
            ],
        }
        for parcel in order.shipments
    ]


def decision_facts(decision: Decision, order: Order) -> Facts:
    currency = decision.currency
    return {
        "order_id": order.number,
        "amount": decimal_string(decision.amount, currency),
        "currency": currency,
        "items": [
            {
                "sku": item.sku,
                "title": item.title,
                "quantity": item.quantity,
                "value": decimal_string(item.value, currency),
            }
            for item in decision.items
        ],
        **_nonzero(
            currency,
            shipping=decision.shipping,
            already_refunded=decision.already_refunded,
            postage_deducted=decision.postage,
            other_refunds=order.reserved,
        ),
        "keeps_goods": decision.keeps_goods,
        "needs_return": decision.needs_return,
        "buyer_pays_postage": decision.buyer_pays_postage,
        "needs_review": bool(decision.review),
        "not_returnable": decision.left_out,
        "deadline": decision.deadline and decision.deadline.isoformat(),
        "clause": decision.clause,
        **overruling(decision.overrules),
    }


def overruling(passage_ids: list[str]) -> Facts:
    """No reply may explain the decision by these."""
    return {OVERRULED: passage_ids} if passage_ids else {}


def refund_facts(refund: Refund) -> Facts:
    shop = refund.order.shop
    facts = {
        "order_id": refund.order.number,
        "status": str(refund.status),
        "amount": decimal_string(refund.amount, refund.currency),
        "currency": refund.currency,
        "items": [
            {"title": item["title"], "quantity": item["quantity"]}
            for item in refund.decision["items"]
        ],
        "requested_at": local_time(refund.created_at, shop),
        "status_since": local_time(refund.status_since, shop),
    }
    if refund.status == RefundStatus.AWAITING_RETURN:
        facts["send_goods_to"] = shop.return_address
        facts["return_tracking_number"] = refund.return_tracking
    return facts


def change_facts(change: OrderChange) -> Facts:
    return {
        "order_id": change.order.number,
        "kind": str(change.kind),
        "status": str(change.status),
        "requested_at": local_time(change.created_at, change.order.shop),
    }


def ticket_facts(ticket: Ticket, *, created: bool) -> Facts:
    return {"ticket_id": ticket.pk, "already_open": not created}


def _refunds(order: Order) -> list[Facts]:
    return [refund_facts(refund) for refund in order.refunds.order_by("-created_at")]


def _nonzero(currency: str, **amounts: int) -> Facts:
    return {name: decimal_string(minor, currency) for name, minor in amounts.items() if minor}
