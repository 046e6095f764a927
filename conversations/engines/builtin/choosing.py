"""Getting to the order that the buyer means, without ever guessing."""

from conversations.engines.builtin.draft import UNASKED_FROM, Draft, Refused
from conversations.engines.builtin.refusals import ask_to_sign_in
from conversations.focus import Request
from conversations.intents import Topic
from conversations.replies import phrases
from conversations.replies.rendering import lines
from conversations.understanding.follow_ups import POINTING
from conversations.understanding.prefetch import list_call, may_be_policy, policy_call
from conversations.understanding.products import is_product_code
from conversations.understanding.terms import read_terms
from tools.changes import NOT_SHIPPED
from tools.facts import Facts
from tools.models import OrderStatus, RefundStatus
from tools.results import ErrorCode, ToolCall

MOST_CHOICES = 5
PAID_FOR = (OrderStatus.PAID, OrderStatus.SHIPPED, OrderStatus.DELIVERED)
FITTING_STATUSES = {
    Topic.TRACK_SHIPPING: PAID_FOR,
    Topic.NOT_RECEIVED: PAID_FOR,
    Topic.REFUND: PAID_FOR,
    Topic.REFUND_QUOTE: PAID_FOR,
    Topic.CANCEL_ORDER: NOT_SHIPPED,
    Topic.CHANGE_ADDRESS: NOT_SHIPPED,
}
ABOUT_A_REFUND = (Topic.REFUND_STATUS, Topic.WITHDRAW_REFUND, Topic.RETURN_TRACKING)


def ask_which_order(draft: Draft, request: Request) -> Request:
    """Ask, after any passage that fits. The request comes back with an order if none is needed."""
    if draft.asked == "order":
        return request
    if may_be_policy(request, draft.reading):
        least = 0 if request.topic == Topic.NOT_RECEIVED else UNASKED_FROM
        draft.cite(policy_call(request), least=least)
    if draft.situation.ctx.is_anonymous:
        ask_to_sign_in(draft, request)
        return request
    recent = draft.facts(list_call())
    if not recent["orders"]:
        draft.say("no_orders")
        draft.wants_person = True
        return request
    fitting = [order for order in recent["orders"] if _fits(order, request)]
    if request.topic == Topic.REFUND_STATUS and not request.candidates:
        if len(fitting) == 1:
            return request.but(order_ids=(fitting[0]["order_id"],))
        if not fitting:
            draft.say("no_refunds_at_all")
            draft.ask_for("order", request)
            return request
    _offer_orders(draft, request, fitting or recent["orders"], recent)
    return request


def find_orders(draft: Draft, request: Request) -> list[Facts]:
    """The orders that the request names. One that is not found is never replaced by another."""
    tool = "refund_status" if request.topic == Topic.REFUND_STATUS else "get_order"
    seen = draft.results([ToolCall.of(tool, order_id=number) for number in request.order_ids])
    orders = [each.result.data for each in seen if each.result.ok]
    goods = [line for order in orders for line in order.get("lines", [])]
    for number, each in zip(request.order_ids, seen, strict=True):
        if each.result.ok or is_product_code(number, goods):
            continue
        if each.result.error != ErrorCode.NOT_FOUND:
            raise Refused(each)
        if orders:
            draft.say("order_not_found", order=number)
        else:
            _not_found(draft, request, number)
            break
    return orders


def show_orders(draft: Draft, request: Request, orders: list[Facts]) -> str:
    """Number the orders, each with a button. "The last one" is then also the latest."""
    rows = []
    for place, order in enumerate(reversed(orders), 1):
        number = order["order_id"]
        draft.listed.append(number)
        draft.buttons[number] = request.but(order_ids=(number,), candidates=())
        row = draft.word(
            "order_line",
            order=number,
            items=phrases.goods(order["lines"], draft.language, most=2),
            amount=phrases.amount(order["total"], order["currency"], draft.language),
            status=draft.word(f"status_{order['status']}"),
        )
        rows.append(f"{place}. {row}" if len(orders) > 1 else row)
    return lines(rows)


def _fits(order: Facts, request: Request) -> bool:
    if request.candidates:
        return order["order_id"] in request.candidates
    if request.topic in ABOUT_A_REFUND:
        return "has_refunds" in order
    if request.topic == Topic.CANCEL_ORDER and not read_terms(request.words).has("stop"):
        # Goods that are merely not wanted may have arrived already.
        return order["status"] != OrderStatus.CANCELLED
    return order["status"] in FITTING_STATUSES.get(request.topic, OrderStatus.values)


def _offer_orders(draft: Draft, request: Request, orders: list[Facts], recent: Facts) -> None:
    request = request.but(order_ids=())
    shown = orders[:MOST_CHOICES]
    listing = show_orders(draft, request, shown)
    question = draft.word("which_order" if len(shown) > 1 else "this_order", orders=listing)
    incomplete = recent["more"] or len(shown) < len(recent["orders"])
    draft.add(lines([question, draft.word("other_order") if incomplete else ""]))
    draft.ask_for("order", request)
    if len(shown) == 1 and not draft.failed:
        draft.offer = draft.buttons[shown[0]["order_id"]]


def _not_found(draft: Draft, request: Request, number: str) -> None:
    if _may_be_return_tracking(draft, request, number):
        return
    draft.say("order_not_found", order=number)
    draft.failed = True
    draft.ask_for("order", request.but(order_ids=()))
    recent = draft.result(list_call()).data
    if fitting := [order for order in recent.get("orders", []) if _fits(order, request)]:
        listing = show_orders(draft, request.but(order_ids=()), fitting[:MOST_CHOICES])
        draft.say("your_orders", orders=listing)


def _may_be_return_tracking(draft: Draft, request: Request, number: str) -> bool:
    """A bare number, while goods are awaited, is likelier a parcel's than a mistyped order's."""
    current = draft.situation.focus.order_id
    terms = read_terms(draft.situation.question)
    if not current or len(number) < 8 or not (terms.has("tracking") or terms.only(*POINTING)):
        return False
    refunds = draft.result(ToolCall.of("refund_status", order_id=current)).data.get("refunds", [])
    if all(refund["status"] != RefundStatus.AWAITING_RETURN for refund in refunds):
        return False
    draft.say("maybe_tracking", number=number, order=current)
    draft.unsure = True
    draft.propose_next(
        request.but(topic=Topic.RETURN_TRACKING, order_ids=(current,), tracking_number=number)
    )
    return True
