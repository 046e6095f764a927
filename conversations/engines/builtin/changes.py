"""Cancelling an order, and sending it elsewhere."""

from conversations.engines.builtin.draft import Draft
from conversations.focus import Request
from conversations.replies.proposals import refusal_text
from conversations.understanding.products import mentions
from conversations.understanding.terms import read_terms
from tools.changes import NOT_SHIPPED
from tools.facts import Facts
from tools.models import OrderStatus


def cancel(draft: Draft, request: Request, order: Facts) -> None:
    if 0 < len(mentions(read_terms(request.words), order["lines"])) < len(order["lines"]):
        draft.preface.append(draft.word("cancel_is_whole"))
    draft.call("cancel_order", order_id=order["order_id"])


def change_address(draft: Draft, request: Request, order: Facts) -> None:
    number, status = order["order_id"], order["status"]
    if request.address:
        draft.call("change_address", order_id=number, address=request.address)
    elif status in NOT_SHIPPED:
        draft.say("ask_address", order=number)
        draft.ask_for("address", request)
    else:
        # Nobody should type out an address only to be refused.
        reason = "already_cancelled" if status == OrderStatus.CANCELLED else "already_shipped"
        refusal = {"reason": reason, "status": status}
        draft.add(refusal_text(refusal, number, draft.shop, draft.language))
        draft.wants_person |= status == OrderStatus.SHIPPED
