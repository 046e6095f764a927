"""A buyer's request for their data, or for its erasure."""

import json
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django_q.models import Failure

from conversations.models import Buyer
from conversations.privacy import erasure as conversations_erasure
from conversations.privacy import export as conversations_export
from conversations.privacy.erasure import find_person
from evals import erasure as evals_erasure
from tools import audit
from tools.errors import NotFound
from tools.models import Actor, Shop
from tools.privacy import erasure as tools_erasure
from tools.privacy import export as tools_export
from tools.privacy import sources
from tools.privacy.keeping_out import was_erased
from tools.privacy.person import Person
from tools.shops import lock_shop


def holdings(person: Person) -> dict[str, Any]:
    return {
        "orders": len(person.orders),
        "refunds": person.refunds.count(),
        "sessions": len(person.session_keys),
        "tickets": person.tickets.count(),
        "photos": person.photos.count(),
    }


def known_person(buyer_id: str) -> Person:
    """A mistyped id must not pass for a request that was carried out."""
    person = find_person(buyer_id)
    is_known = (
        any(holdings(person).values())
        or Buyer.objects.filter(buyer_id=buyer_id).exists()
        or was_erased(buyer_id)
    )
    if not is_known:
        raise NotFound(_("Nothing is stored under this buyer id. Check its spelling."))
    return person


def export_buyer(*, buyer_id: str, actor: Actor) -> str:
    """One JSON document, unmasked."""
    person = known_person(buyer_id)
    document = {
        "buyer_id": buyer_id,
        "exported_at": timezone.now(),
        **tools_export.export(person),
        **conversations_export.export(person),
    }
    audit.record(Shop.live(), "buyer_exported", actor=actor, **holdings(person))
    return json.dumps(document, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)


def erase_buyer(*, buyer_id: str, actor: Actor) -> dict[str, int]:
    """Erase a person for good, and return how much was theirs. It is safe to repeat."""
    # What needs their details to be found goes first, so an interrupted erasure can be run again.
    sources.read_queued_payloads(known_person(buyer_id))
    person = find_person(buyer_id)
    sources.erase(person)
    _drop_failed_tasks(person)

    with transaction.atomic():
        person = find_person(buyer_id)
        conversations_erasure.hold_still(person)
        # An import may be storing another order of theirs: wait for it, then look again.
        lock_shop(Shop.live())
        person = person.with_latest_orders()
        counts = holdings(person)
        evals_erasure.erase(person)
        conversations_erasure.erase(person)
        tools_erasure.erase(person)
        audit.record(Shop.live(), "buyer_erased", actor=actor, **counts)
        if connection.vendor == "sqlite":
            transaction.on_commit(connection.empty_log)  # type: ignore[attr-defined]
    return counts


def _drop_failed_tasks(person: Person) -> None:
    """A task takes only ids, but the error that it failed with can quote anything."""
    failures = Failure.objects.only("result").iterator(100)
    theirs = [task.pk for task in failures if person.is_named_in(str(task.result))]
    Failure.objects.filter(pk__in=theirs).delete()
