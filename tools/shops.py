"""The shop's own settings, and the lock under which refunds are granted."""

from decimal import Decimal
from typing import Any
from zoneinfo import available_timezones

from django.db import transaction
from django.utils.translation import gettext as _

from tools import audit, money
from tools.errors import InvalidInput
from tools.models import Actor, Mode, Proposal, ProposalStatus, Shop

LIMITS = ("order_limit", "buyer_daily_limit", "daily_limit")


def lock_shop(shop: Shop) -> Shop:
    """Read the shop afresh, and make other grants and mode changes wait for this transaction.

    Locks are always taken in this order: the shop, then the order.
    """
    return Shop.objects.select_for_update(no_key=True).get(pk=shop.pk)


@transaction.atomic
def update_shop(*, shop: Shop, actor: Actor, **changes: Any) -> Shop:
    """Change settings. Limits are given in major units, and keep their figure in a new currency."""
    shop = lock_shop(shop)
    if "time_zone" in changes and changes["time_zone"] not in available_timezones():
        raise InvalidInput(_("Unknown time zone: %(time_zone)s.") % changes)
    currency = changes["currency"] = money.known_currency(changes.get("currency", shop.currency))
    for name in LIMITS:
        kept = round(money.to_decimal(getattr(shop, name), shop.currency), money.decimals(currency))
        changes[name] = money.to_minor(changes.get(name, kept), currency)

    changed: dict[str, Any] = {
        name: [getattr(shop, name), value]
        for name, value in changes.items()
        if getattr(shop, name) != value
    }
    if not changed:
        return shop
    for name in changed:
        setattr(shop, name, changes[name])
    shop.save(update_fields=changed)
    audit.record(shop, "settings_changed", actor=actor, **changed)
    if shop.mode == Mode.READ_ONLY:
        Proposal.objects.of(shop).filter(status=ProposalStatus.OPEN).update(
            status=ProposalStatus.VOID
        )
    return shop


def set_mode(*, shop: Shop, mode: str, actor: Actor, limit: Decimal | str | None = None) -> Shop:
    limits = {} if limit is None else {"order_limit": limit}
    return update_shop(shop=shop, actor=actor, mode=Mode(mode), **limits)
