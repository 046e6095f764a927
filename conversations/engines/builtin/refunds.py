"""Quoting, proposing and following a refund."""

from collections import Counter
from decimal import Decimal

from conversations.engines.builtin import changes
from conversations.engines.builtin.draft import Draft, Refused
from conversations.focus import Request
from conversations.intents import Topic
from conversations.replies import phrases
from conversations.replies.progress import change_text, refund_text
from conversations.replies.proposals import quote_text
from conversations.replies.rendering import lines, plain
from conversations.understanding.currencies import is_foreign
from conversations.understanding.details import reason_given
from conversations.understanding.parts import wanted_part
from conversations.understanding.prefetch import policy_call
from conversations.understanding.products import Unclear, Uncounted, wanted_items
from conversations.understanding.terms import read_terms
from tools.facts import Facts
from tools.models import OrderStatus, ReasonCode, RefundStatus

MAX_REASON = 500
MOST_ITEM_BUTTONS = 6


def propose(draft: Draft, request: Request, order: Facts) -> None:
    number, currency = order["order_id"], order["currency"]
    part = wanted_part(request.said, order_id=number, total=Decimal(order["total"]))
    if order["status"] == OrderStatus.PAID and part:
        draft.say("no_part_before_shipping", order=number)
        draft.button(request.but(topic=Topic.CANCEL_ORDER))
        draft.wants_person = True
        return
    if order["status"] == OrderStatus.PAID:
        draft.preface.append(draft.word("cancel_instead", order=number))
        changes.cancel(draft, request, order)
        return
    if _wants_an_exchange(request):
        draft.say("no_exchange")
        draft.cite(policy_call(request))
        draft.button(request.adding("refund"))
        draft.wants_person = True
        return
    arguments: Facts = {"reason": reason_given(request.said)[0][:MAX_REASON]}
    if part:
        if part.amount and not is_foreign(part.amount, said=request.words, currency=currency):
            arguments |= {"amount": str(part.amount), "reason_code": ReasonCode.OTHER}
        else:
            question = "other_currency" if part.amount else "which_amount"
            draft.say(question, order=number, currency=currency)
            draft.ask_for("amount", request)
            return
    _price(draft, request, order, "create_refund", arguments)


def cancel_or_return(draft: Draft, request: Request, order: Facts) -> None:
    """Not wanting an order cancels it, unless the buyer has the goods: then it is a return."""
    if order["status"] == OrderStatus.DELIVERED and not read_terms(request.words).has("stop"):
        draft.subject = request.but(topic=Topic.REFUND)
        propose(draft, draft.subject, order)
    else:
        changes.cancel(draft, request, order)


def quote(draft: Draft, request: Request, order: Facts) -> None:
    if not (quoted := _price(draft, request, order, "quote_refund", {})):
        return
    draft.add(quote_text(quoted, draft.shop, draft.language))
    draft.add(phrases.passage(quoted["clause"], draft.language))
    draft.say("offer_to_go_on")
    topic = Topic.CANCEL_ORDER if "by_cancelling" in quoted else Topic.REFUND
    draft.propose_next(request.but(topic=topic))


def report_progress(draft: Draft, request: Request, progress: Facts) -> None:
    number = progress["order_id"]
    latest_of_each_kind = {change["kind"]: change for change in reversed(progress["changes"])}
    for change in latest_of_each_kind.values():
        draft.add(change_text(change, draft.language))
    for refund in progress["refunds"]:
        draft.add(refund_text(refund, draft.language))
    if by_shop := progress.get("refunded_by_shop"):
        amount = phrases.amount(by_shop, progress["currency"], draft.language)
        draft.say("refunded_by_shop", order=number, amount=amount)
    elif not progress["refunds"]:
        draft.say("no_refunds", order=number)
        draft.button(request.but(topic=Topic.REFUND, said=(draft.word("refund_button"),)))


def withdraw(draft: Draft, request: Request, order: Facts) -> None:
    draft.call("withdraw_refund", order_id=order["order_id"])


def record_tracking(draft: Draft, request: Request, order: Facts) -> None:
    number = order["order_id"]
    if draft.done("return_tracking_number"):
        return
    statuses = [refund["status"] for refund in order.get("refunds", [])]
    if request.tracking_number:
        draft.call("add_return_tracking", order_id=number, tracking_number=request.tracking_number)
    elif RefundStatus.AWAITING_RETURN in statuses:
        draft.say("ask_tracking", order=number)
        draft.ask_for("tracking_number", request)
    else:
        report_progress(draft, request, draft.call("refund_status", order_id=number))


def _wants_an_exchange(request: Request) -> bool:
    terms = read_terms(request.words)
    return terms.affirms("exchange") and not (terms.affirms("refund") or terms.affirms("return"))


def _price(
    draft: Draft, request: Request, order: Facts, tool: str, arguments: Facts
) -> Facts | None:
    """Call a pricing tool for the goods and the reason that the buyer gave, or ask which goods."""
    try:
        wanted = wanted_items(request.said, order["lines"])
    except Unclear as unclear:
        if "amount" in arguments:
            wanted = {}
        elif isinstance(unclear, Uncounted):
            draft.say("how_many", order=order["order_id"], items=_listed(draft, unclear.line))
            draft.ask_for("items", request)
            return None
        else:
            _ask_which_items(draft, request, order)
            return None
    arguments = {"order_id": order["order_id"], **arguments}
    if code := reason_given(request.said)[1]:
        arguments["reason_code"] = code
    try:
        return draft.call(tool, **arguments, **_items(wanted, order["lines"]))
    except Refused as refused:
        # "The bowls" means those that are left, if some have gone back already.
        left = refused.result.data.get("available", [])
        if any(wanted.values()) or not wanted.keys() & {line["sku"] for line in left}:
            raise
        return draft.call(tool, **arguments, **_items(wanted, left))


def _items(wanted: dict[str, int | None], available: list[Facts]) -> Facts:
    """The `items` argument, which is left out for everything."""
    held: Counter[str] = Counter()
    for line in available:
        held[line["sku"]] += line["quantity"]
    counts = {sku: count or held[sku] for sku, count in wanted.items() if sku in held}
    if not counts or counts == held:
        return {}
    return {"items": [{"sku": sku, "quantity": count} for sku, count in counts.items()]}


def _listed(draft: Draft, *goods: Facts) -> str:
    return lines(f"- {plain(phrases.goods([line], draft.language))}" for line in goods)


def _ask_which_items(draft: Draft, request: Request, order: Facts) -> None:
    draft.say("which_items", order=order["order_id"], items=_listed(draft, *order["lines"]))
    draft.ask_for("items", request)
    for line in order["lines"][:MOST_ITEM_BUTTONS]:
        label = draft.word("item_button", title=line["title"])
        draft.buttons[label] = request.adding(line["title"])
    draft.buttons[draft.word("everything_button")] = request.adding("everything")
