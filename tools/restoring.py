"""Making a ledger from a backup safe. It knows nothing of what was paid after it was taken."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from tools import audit, ledger
from tools.models import Actor, DiscrepancyKind, Mode, Refund, RefundStatus, Shop
from tools.models.refunds import NEXT_STATUSES, UNSETTLED
from tools.shops import lock_shop, set_mode


@transaction.atomic
def distrust_ledger(*, taken_at: datetime, actor: Actor) -> int:
    """Put a person before every payment that could be a second one. Returns how many are held.

    A refund that was open may have been paid since, so it waits behind a discrepancy. One that was
    opened later is missing altogether, so no order from before now is refunded automatically.
    """
    shop = set_mode(shop=lock_shop(Shop.live()), mode=Mode.READ_ONLY, actor=actor)
    shop.restored_at = timezone.now()
    shop.save(update_fields=["restored_at"])
    audit.record(shop, "restored", actor=actor, backup=taken_at)
    open_refunds = list(Refund.objects.filter(status__in=UNSETTLED))
    for refund in open_refunds:
        with ledger.locked(refund, *UNSETTLED):
            refund.discrepancies.get_or_create(
                kind=DiscrepancyKind.RESTORED,
                resolved_at=None,
                defaults={"shop": shop, "created_at": shop.restored_at},
            )
            if RefundStatus.IN_REVIEW in NEXT_STATUSES[refund.status]:
                ledger.move(refund, RefundStatus.IN_REVIEW, action="restored", actor=actor)
    return len(open_refunds)
