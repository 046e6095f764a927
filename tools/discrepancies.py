"""Showing staff what disagrees."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tools import audit
from tools.errors import Conflict, InvalidInput
from tools.models import Actor, Discrepancy, DiscrepancyKind, Payout, Refund

ONLY_WAITING = (DiscrepancyKind.UNSETTLED, DiscrepancyKind.SLOW, DiscrepancyKind.GATEWAY_GONE)


def flag(refund: Refund, kind: DiscrepancyKind, payout: Payout | None = None) -> None:
    """Raise a matter once. When staff have resolved it, it stays resolved."""
    refund.discrepancies.get_or_create(
        kind=kind, payout=payout, defaults={"shop": refund.shop, "created_at": timezone.now()}
    )


def may_be_paid_already(among: QuerySet[Discrepancy]) -> bool:
    """True while money that the ledger counts as unpaid may in fact have left."""
    kinds = (DiscrepancyKind.PAID_AFTER_ALL, DiscrepancyKind.RESTORED)
    return among.filter(kind__in=kinds, resolved_at=None).exists()


def clear_waiting_discrepancies(payout: Payout) -> None:
    waiting = payout.discrepancies.filter(kind__in=ONLY_WAITING, resolved_at=None)
    waiting.update(resolved_at=timezone.now())


@transaction.atomic
def resolve_discrepancy(*, discrepancy: Discrepancy, actor: Actor, note: str) -> None:
    if not note.strip():
        raise InvalidInput(_("Say what you found, and what you did about it."))
    unresolved = Discrepancy.objects.filter(pk=discrepancy.pk, resolved_at=None)
    if not unresolved.update(resolved_at=timezone.now()):
        raise Conflict(_("This has already been resolved."))
    audit.record(
        discrepancy.refund, "discrepancy_resolved", actor=actor, note=note, kind=discrepancy.kind
    )
