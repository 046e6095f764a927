"""Replacing personal details with stand-ins, so that a task still runs and names nobody."""

import re
from collections import defaultdict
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


def anonymise(spec: Spec, *, wording: bool = True) -> Spec:
    """Always in the orders and, with `wording`, in the messages and expectations too."""
    content = spec.content()
    orders = content.get("orders", [])
    stand_ins = StandIns(spec)
    buyers: dict[str, str] = defaultdict(lambda: f"buyer-{len(buyers)}", {"": ""})
    for record in [content, *orders]:
        if "buyer_id" in record:
            record["buyer_id"] = buyers[record["buyer_id"]]
    for order in orders:
        order.pop("payment_reference", None)
        order.pop("email", None)
        if recipient := order.get("recipient"):
            order["recipient"] = {kind: stand_ins.of(kind) for kind in recipient}
    changed = stand_ins.applied_to(content if wording else {"orders": orders})
    return Spec.model_validate(content | changed)


class StandIns:
    def __init__(self, spec: Spec) -> None:
        self._language = language_of(spec.turns[0], so_far="") or "en"
        orders = spec.orders or []
        self._spared = {order.order_id for order in orders}
        self._spared |= {parcel.tracking_number for order in orders for parcel in order.shipments}
        # No pattern finds a name, or a part of an address, but the task says what to look for.
        details = [detail for order in orders for detail in order.recipient]
        details += [
            ("address", str(each.get("address", ""))) for each in spec.expect_arguments.values()
        ]
        self._known = {
            detail.lower(): kind
            for kind, detail in details
            if len(detail) >= SHORTEST_NAME and detail not in self.of(kind)
        }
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
