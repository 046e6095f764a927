"""A request that the agent may not carry out, in words for the staff who will."""

from typing import Any

from django.utils import translation
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from tools.models import Order, ReasonCode

REQUESTS = {
    "create_refund": _("The buyer asks for a refund on order %(order)s."),
    "cancel_order": _("The buyer asks to cancel order %(order)s."),
    "change_address": _("The buyer asks for a new address on order %(order)s."),
    "withdraw_refund": _("The buyer asks to withdraw their refund request on order %(order)s."),
}
DETAILS = {
    "reason_code": _("Reason"),
    "reason": _("In their words"),
    "items": _("Goods"),
    "amount": _("Amount"),
    "address": _("Address"),
}


def summarise(*, tool: str, arguments: dict[str, Any], order: Order | None, language: str) -> str:
    """A shop's own tools, and their arguments, go by their names."""
    with translation.override("zh-hans" if language == "zh" else "en"):
        details = dict(arguments)
        if order and tool in REQUESTS:
            del details["order_id"]
            details |= _in_words(details, order)
            request = REQUESTS[tool] % {"order": order.number}
        else:
            request = _spelt_out(tool)
        return "\n".join([request, *(_line(*detail) for detail in details.items())])


def _in_words(details: dict[str, Any], order: Order) -> dict[str, Any]:
    titles = {line["sku"]: line["title"] for line in order.lines}
    worded: dict[str, Any] = {}
    if code := details.get("reason_code"):
        worded["reason_code"] = ReasonCode(code).label
    if items := details.get("items"):
        worded["items"] = ", ".join(
            f"{titles.get(item['sku'], item['sku'])} × {item['quantity']}" for item in items
        )
    if amount := details.get("amount"):
        worded["amount"] = f"{amount} {order.currency}"
    return worded


def _line(name: str, value: object) -> str:
    label = DETAILS.get(name) or _spelt_out(name)
    return _("%(label)s: %(value)s") % {"label": label, "value": value}


def _spelt_out(name: str) -> str:
    return capfirst(name.replace("_", " "))
