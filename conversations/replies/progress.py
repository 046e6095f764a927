"""How far a refund or an order change has come, when the buyer asks and when it moves."""

from conversations.replies import phrases
from conversations.replies.rendering import lines, say, sentences
from tools.facts import Facts
from tools.models import AuditEntry, Refund, RefundStatus
from tools.money import decimal_string

# Events that say it all, and events that introduce the refund's new status.
WHOLE_NEWS = ("held", "lapsed", "not_cancelled", "payment_reversed")
LEADING_NEWS = ("opened", "approved_less", "received")
# Staff write these notes for the buyer. Any other note is the shop's own business.
EXPLAINED = ("rejected", "approved_less")


def refund_text(refund: Facts, language: str) -> str:
    amount = phrases.amount(refund["amount"], refund["currency"], language)
    status = say(f"refund_{refund['status']}", language, order=refund["order_id"], amount=amount)
    if refund["status"] != RefundStatus.AWAITING_RETURN:
        return status
    if number := refund.get("return_tracking_number"):
        next_step = say("goods_on_their_way", language, tracking_number=number)
    elif address := refund["send_goods_to"]:
        next_step = say("send_goods", language, address=address)
    else:
        next_step = say("send_goods_no_address", language)
    return sentences(language, status, next_step)


def change_text(change: Facts, language: str) -> str:
    return say(f"{change['kind']}_{change['status']}", language, order=change["order_id"])


def news_text(entry: AuditEntry, language: str) -> str:
    """Describe the entry as it was written: the refund may have moved on since."""
    reason = say("staff_reason", language, reason=entry.note) if entry.action in EXPLAINED else ""
    if entry.refund:
        return _refund_news(entry, entry.refund, reason, language)
    assert entry.change
    status = "overtaken" if entry.action == "overtaken" else entry.new_status
    change = {"kind": entry.change.kind, "status": status, "order_id": entry.change.order.number}
    return lines([change_text(change, language), reason])


def _refund_news(entry: AuditEntry, refund: Refund, reason: str, language: str) -> str:
    currency, order = refund.currency, refund.order
    amount = decimal_string(entry.details.get("amount", refund.amount), currency)
    taken_back = (entry.old_status, entry.new_status) == (RefundStatus.PAID, RefundStatus.FAILED)
    event = "payment_reversed" if taken_back else entry.action
    if event in WHOLE_NEWS:
        shown = phrases.amount(amount, currency, language)
        return say(f"news_{event}", language, order=order.number, amount=shown)

    then = {
        "order_id": order.number,
        "status": entry.new_status,
        "amount": amount,
        "currency": currency,
        "send_goods_to": entry.shop.return_address,
    }
    if event not in LEADING_NEWS:
        return lines([refund_text(then, language), reason])
    asked = phrases.amount(decimal_string(refund.requested_amount, currency), currency, language)
    lead = say(f"news_{event}", language, requested=asked)
    return lines([lead, reason, refund_text(then, language)])
