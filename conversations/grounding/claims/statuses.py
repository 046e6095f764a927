"""Which tool results make a claim about an order's state, or a product's, true."""

from conversations.grounding.context import Context
from conversations.grounding.facts import Subject
from conversations.grounding.figures.dates import deadlines, is_out_for_delivery
from conversations.grounding.figures.reading import Key
from conversations.grounding.wording import cue

ORDER_STATUSES: dict[str, set[str]] = {
    "unpaid": {"unpaid"},
    "order_paid": {"paid", "shipped", "delivered"},
    "unshipped": {"paid", "unpaid"},
    "shipped": {"shipped", "delivered"},
    "in_transit": {"shipped"},
    "out_for_delivery": set(),
    "delivered": {"delivered"},
    "arrived": {"delivered"},
}
STATUS_CLAIMS = {*ORDER_STATUSES, "in_stock", "out_of_stock", "eligible", "too_late"}
_DELIVERY_EVENT = cue("delivered, signed for, 已签收, 已送达, 已妥投, 签收人")


def status_holds(context: Context, name: str, order: Key | None) -> bool | None:
    """Whether a claim is true of an order, or of any if none is given. None if nothing says."""
    facts = context.facts
    if name in ("in_stock", "out_of_stock"):
        return any((n > 0) == (name == "in_stock") for n in facts.stock) if facts.stock else None
    if name in ("eligible", "too_late"):
        return _eligibility_holds(context, name, order)
    # A refusal may give the status without naming the order.
    subjects = [s for s in facts.about(order) or [facts.general] if s.status]
    return any(_has_status(subject, name) for subject in subjects) if subjects else None


def status_is_certain(context: Context, name: str, order: Key | None) -> bool:
    """Whether it would be false to deny a claim."""
    if name == "in_stock":
        return min(context.facts.stock, default=0) > 0
    # "It has not arrived" is the buyer's to say, whatever the carrier reports.
    statuses = ORDER_STATUSES.get(name) if name != "arrived" else None
    subjects = context.facts.about(order)
    return bool(statuses and subjects and all(s.status in statuses for s in subjects))


def _has_status(subject: Subject, name: str) -> bool:
    if subject.status in ORDER_STATUSES[name]:
        return True
    # Tracking events may be ahead of the order's status, and tell of one parcel among several.
    if name == "out_for_delivery":
        return subject.status == "shipped" and is_out_for_delivery(subject)
    if name in ("delivered", "arrived"):
        return any(_DELIVERY_EVENT.search(text.lower()) for text in subject.texts.get("text", []))
    return name == "order_paid" and subject.status == "cancelled"


def _eligibility_holds(context: Context, name: str, order: Key | None) -> bool:
    """True unless the results contradict it: the rules themselves are not run here."""
    subjects = context.facts.subjects([order] if order else [])
    ends = deadlines(context, subjects)
    if name == "too_late":
        return not ends or min(ends) < context.evidence.today
    return not ends or max(ends) >= context.evidence.today
