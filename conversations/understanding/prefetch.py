"""The reads that a message plainly needs, made before any engine is asked."""

from collections.abc import Iterator

from conversations.focus import Request
from conversations.intents import Intent, Topic
from conversations.understanding.reading import Reading, is_about_an_order, lacks_order
from conversations.understanding.terms import read_terms
from tools.results import ToolCall

LISTED_ORDERS = 10
GRIEVANCES = ("quality", "wrong_item", "not_received", "exchange")


def prefetch_calls(text: str, reading: Reading) -> list[ToolCall]:
    whole = Request(topic=reading.topic, said=(text,), order_ids=reading.order_ids)
    calls = (call for each in reading.requests or [whole] for call in _reads(each, reading))
    return list(dict.fromkeys(calls))


def policy_call(request: Request) -> ToolCall:
    return ToolCall.of("query_policy", question=request.said[0])


def list_call() -> ToolCall:
    return ToolCall.of("list_orders", limit=LISTED_ORDERS)


def may_be_policy(request: Request, reading: Reading) -> bool:
    if not request.said:
        return False
    if request.topic in (Topic.POLICY, Topic.OTHER):
        return True
    if reading.follows_up or request.candidates:
        return False
    if Intent.POLICY in reading.doubts and reading.intent != Intent.SMALLTALK:
        return True
    if not lacks_order(request):
        return False
    # "I want a refund" and "where is my order?" share words with many passages, and ask none.
    terms = read_terms(request.said[0])
    if request.topic in (Topic.NOT_RECEIVED, Topic.REFUND_QUOTE) and not terms.has("how_much"):
        return True
    if request.topic == Topic.REFUND_STATUS:
        return terms.has("when", "paid_to")
    return terms.has("how") or any(map(terms.affirms, GRIEVANCES))


def _reads(request: Request, reading: Reading) -> Iterator[ToolCall]:
    if is_about_an_order(request):
        tool = "refund_status" if request.topic == Topic.REFUND_STATUS else "get_order"
        yield from (ToolCall.of(tool, order_id=order_id) for order_id in request.order_ids)
    if may_be_policy(request, reading):
        yield policy_call(request)
    if request.topic == Topic.LIST_ORDERS and not reading.doubts:
        yield list_call()
