"""Whether a reply uses the facts that were fetched for it, judged by its words alone."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from conversations.models import Message
from evals.matching import says

STATUS_WORDS = {
    "unpaid": ("unpaid|been paid|awaiting payment", "未付款|未支付|待付款|没有付款|没付款"),
    "paid": ("paid|shipped|dispatch", "已付款|已支付|发货|已退款"),
    "shipped": ("shipped|on its way|in transit", "已发货|已经发货|运输中|在路上"),
    "delivered": ("delivered", "签收|送达"),
    "cancelled": ("cancelled|canceled", "已取消|已经取消"),
    "in_review": ("review", "审核"),
    "awaiting_return": ("send", "寄回"),
}
NOTHING_FOUND = re.compile(
    r"(?:not|n['’]t|unable to) (?:\w+ )?(?:find|found|see|cover|have)"
    r"|\bno (?:\w+ )?(?:order|refund)|(?:sign|log)(?:ged|ed)? in|登录"
    r"|[找查]不到|[没未]有?(?:能?[找查]|相关|退款|订单)|暂无|不存在",
    re.IGNORECASE,
)
# Most replies could say these without having looked: the buyer gave the order's number.
NO_EVIDENCE = {"order_id", "currency", "document", "heading"}
SHORTEST_EVIDENCE = 2
MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?=T|$)")


def reply_uses(reply: Message, facts: dict[str, Any]) -> bool:
    """With no facts, using them is saying that nothing was found."""
    if passages := facts.get("passages"):
        return bool({each["id"] for each in passages} & {each["id"] for each in reply.citations})
    if evidence := list(_evidence(facts)):
        return says(reply.text, "|".join(evidence))
    return bool(NOTHING_FOUND.search(reply.text))


def _evidence(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _evidence(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _evidence(item, name)
    elif not isinstance(value, str) or name in NO_EVIDENCE or len(value) < SHORTEST_EVIDENCE:
        return
    elif name == "status":
        yield from STATUS_WORDS.get(value, [value])
    elif (moment := MOMENT.match(value)) and name.endswith(("at", "since", "deadline")):
        day = date.fromisoformat(moment[0])
        yield from (str(day), f"{day.month}月{day.day}日", f"{day.day} {day:%b}")
        yield from (f"{day:%b} {day.day}", f"{day:%B} {day.day}")
    else:
        yield value
