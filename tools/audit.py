from typing import Any

from tools.models import Actor, AuditEntry, OrderChange, Refund, Shop, Ticket

SUBJECT_FIELDS = {Refund: "refund", OrderChange: "change", Ticket: "ticket"}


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
