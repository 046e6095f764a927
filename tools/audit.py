from typing import Any

from tools import bodies, outbox
from tools.models import Actor, AuditEntry, OrderChange, Refund, Shop, Ticket

SUBJECT_FIELDS = {Refund: "refund", OrderChange: "change", Ticket: "ticket"}
FIRST_ACTIONS = ("opened", "requested")
# A note is for colleagues, and a reply goes out as a message.
UNPUBLISHED = ("noted", "replied")


def record(
    subject: Refund | OrderChange | Ticket | Shop,
    action: str,
    *,
    actor: Actor,
    old_status: str = "",
    note: str = "",
    **details: Any,
) -> AuditEntry:
    """Write the audit entry for a change that has just been made, in the same transaction."""
    if isinstance(subject, Shop):
        shop, about = subject, {}
    else:
        shop = subject.shop
        about = {
            SUBJECT_FIELDS[type(subject)]: subject,
            "session_key": subject.session_key,
            "new_status": subject.status,
        }
        if outbox.is_listening(shop.pk) and action not in UNPUBLISHED:
            _publish(subject, action, actor, old_status)
    return AuditEntry.objects.create(
        shop=shop,
        action=action,
        old_status=old_status,
        actor_kind=actor.kind,
        actor_name=actor.name,
        note=note,
        details=details,
        created_at=shop.now(),
        **about,
    )


def _publish(
    subject: Refund | OrderChange | Ticket, action: str, actor: Actor, old_status: str
) -> None:
    if isinstance(subject, Ticket):
        body, buyer_id, order_key = bodies.ticket_body(subject), subject.buyer_id, ""
    elif isinstance(subject, Refund):
        body, buyer_id, order_key = bodies.refund_body(subject), subject.buyer_id, subject.order.key
    else:
        order = subject.order
        body, buyer_id, order_key = bodies.change_body(subject), order.buyer_id, order.key
    verb = "created" if action in FIRST_ACTIONS else "updated"
    outbox.publish(
        f"{SUBJECT_FIELDS[type(subject)]}.{verb}",
        body | {"action": action, "previous_status": old_status or None, "by": actor.kind},
        buyer_id=buyer_id,
        session_key=subject.session_key,
        order_key=order_key,
    )
