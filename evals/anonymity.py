"""Replacing personal details with stand-ins, so that a task still runs and names nobody."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from conversations.language import language_of
from evals.specs import Spec
from tools.masking import find_private
from tools.masking.spans import replace_spans

STAND_INS = {
    "name": {"zh": "某某", "en": "Alex Example"},
    "address": {"zh": "示例省示例市样板路 1 号", "en": "1 Sample Road, Example City"},
    "phone": {"zh": "13800000000", "en": "+1 202 555 0100"},
    "email": {"en": "buyer@example.com"},
    "card": {"en": "4111 1111 1111 1111"},
    "id": {"en": "[id]"},
    "secret": {"en": "[secret]"},
}
SHORTEST_NAME = 2
# Whatever these hold is the shop's own, or an identifier that the task depends on.
UNTOUCHED = {"task_id", "order_id", "sku", "tracking_number", "expect_citations", "buyer_id"}


def anonymise(spec: Spec) -> Spec:
    content = spec.content()
    orders = content.get("orders", [])
    stand_ins = StandIns(orders, language=language_of(spec.turns[0], so_far="") or "en")
    buyers: dict[str, str] = defaultdict(lambda: f"buyer-{len(buyers)}", {"": ""})
    for record in [content, *orders]:
        if "buyer_id" in record:
            record["buyer_id"] = buyers[record["buyer_id"]]
    for order in orders:
        order.pop("payment_reference", None)
        order.pop("email", None)
        if recipient := order.get("recipient"):
            order["recipient"] = {kind: stand_ins.of(kind) for kind in recipient}
    return Spec.model_validate(stand_ins.applied_to(content))


class StandIns:
    def __init__(self, orders: Iterable[dict[str, Any]], *, language: str) -> None:
        self._language = language
        self._spared: set[str] = set()
        # No pattern finds a name, but the orders say what to look for.
        self._known: dict[str, str] = {}
        for order in orders:
            self._spared.add(order["order_id"])
            self._spared |= {each.get("tracking_number", "") for each in order.get("shipments", [])}
            for kind, detail in order.get("recipient", {}).items():
                if len(detail) >= SHORTEST_NAME:
                    self._known[detail.lower()] = kind
        longest_first = sorted(self._known, key=len, reverse=True)
        either = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._pattern = re.compile(f"(?<![a-z0-9])(?:{either})(?![a-z0-9])", re.IGNORECASE)

    def of(self, kind: str) -> str:
        return STAND_INS[kind].get(self._language, STAND_INS[kind]["en"])

    def applied_to(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.applied_to(item) for item in value]
        if isinstance(value, dict):
            return {
                name: item if name in UNTOUCHED else self.applied_to(item)
                for name, item in value.items()
            }
        return self._in_text(value) if isinstance(value, str) else value

    def _in_text(self, text: str) -> str:
        text = self._pattern.sub(lambda it: self.of(self._known.get(it[0].lower(), "name")), text)
        # A stand-in is left as it is, so that anonymising twice changes nothing.
        spans = [
            span
            for span in find_private(text, keep=self._spared)
            if text[span.start : span.end] not in self.of(span.kind)
        ]
        return replace_spans(text, spans, lambda span: self.of(span.kind))
