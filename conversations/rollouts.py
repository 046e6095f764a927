"""Which release buyers meet: the live one, a canary beside it, and the way back.

A process follows the latest entry made under its own settings. So while a new model is deployed
machine by machine, old and new processes do not keep overruling each other.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from uuid import UUID
from zlib import crc32

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.models import Release, Rollout, RolloutKind, Session
from conversations.releases import configured_content, configured_release, require_usable, revise
from tools.errors import Conflict, InvalidInput
from tools.models import Actor, Shop
from tools.prepared import Prepared
from tools.shops import lock_shop

EVERYONE = 100
PROVIDER_FIELDS = ("base_url", "model", "parameters")


def release_for(session: Session) -> Release:
    """A session's side depends on the share at its start, so a new share moves no session."""
    rollout = current_rollout()
    if rollout.canary is None:
        return rollout.live
    started = session.created_at.timestamp()
    percent = next((share for since, share in reversed(rollout.shares) if since <= started), 0)
    lot = crc32(f"{rollout.canary_id}:{session.key}".encode()) % EVERYONE
    return rollout.canary if lot < percent else rollout.live


def current_rollout() -> Rollout:
    """It is shared between threads: read it, never change it."""
    return _recorded() or record_settings()


def live_release() -> Release:
    """The release that these settings put live, without making that an entry of the history."""
    rollout = _recorded()
    return rollout.live if rollout else _under_new_settings(_latest(), configured_release())


@transaction.atomic
def record_settings() -> Rollout:
    """Make a change of the model's settings, the shipped prompt or the tools a new release."""
    lock_shop(Shop.live())
    latest, configured = _latest(), configured_release()
    if latest and latest.configured == configured:
        return latest
    live = _under_new_settings(latest, configured)
    return Rollout.objects.create(
        kind=RolloutKind.CONFIGURED,
        configured=configured,
        live=live,
        fallback=latest and _fallback(latest, live),
    )


def put_live(*, release: Release, actor: Actor, percent: int = EVERYONE, **grounds: Any) -> Rollout:
    """Give a release every session or, as a canary, a share of the new ones."""
    if not 0 < percent <= EVERYONE:
        raise InvalidInput(_("The share must be from 1 to 100 per cent."))
    require_usable(release)
    with _changing() as now:
        if release == now.live:
            raise Conflict(_("%(release)s is already live.") % {"release": release})
        if percent == EVERYONE:
            return _append(now, RolloutKind.PROMOTED, actor, live=release, fallback=now, **grounds)
        if now.canary and now.canary != release:
            raise Conflict(
                _("%(release)s is the canary. Promote it or roll it back first.")
                % {"release": now.canary}
            )
        shares = [*now.shares, [timezone.now().timestamp(), percent]]
        return _append(now, RolloutKind.CANARY, actor, canary=release, shares=shares, **grounds)


def roll_back(*, actor: Actor, reason: str = "") -> Rollout:
    """End the canary or, with none, go back one release. Doing it again goes further back."""
    with _changing() as now:
        if now.canary:
            return _append(now, RolloutKind.CANARY_ENDED, actor, reason=reason)
        if now.fallback is None:
            raise Conflict(_("There is no earlier release to go back to."))
        earlier = revise(now.fallback.live)
        require_usable(earlier)
        return _append(
            now,
            RolloutKind.ROLLED_BACK,
            actor,
            live=earlier,
            fallback=now.fallback.fallback,
            reason=reason,
        )


def _recorded() -> Rollout | None:
    row = _latest_stamp.first(configured_content()["fingerprint"])
    return _load(row[0]) if row else None


@Prepared
def _latest_stamp(fingerprint: str) -> QuerySet[Rollout, tuple[UUID]]:
    made_under = Rollout.objects.filter(configured__fingerprint=fingerprint)
    return made_under.order_by("-pk").values_list("stamp")[:1]


@lru_cache(maxsize=1)
def _load(stamp: UUID) -> Rollout:
    return Rollout.objects.select_related("live", "canary").get(stamp=stamp)


def _latest() -> Rollout | None:
    return Rollout.objects.order_by("pk").last()


def _under_new_settings(latest: Rollout | None, new: Release) -> Release:
    """Take what has changed in the settings, and keep staff's own prompt and choice of tools."""
    if latest is None:
        return new
    old, live = latest.configured, latest.live
    withheld = set(old.tools) - set(live.tools)
    changes: dict[str, Any] = {"tools": set(new.tools) - withheld}
    was_shipped = Rollout.objects.filter(configured__prompt=live.prompt).exists()
    if old.prompt == new.prompt or not was_shipped:
        changes["prompt"] = live.prompt
    if all(getattr(old, name) == getattr(new, name) for name in PROVIDER_FIELDS):
        changes |= {name: getattr(live, name) for name in PROVIDER_FIELDS}
    return revise(new, **changes)


def _fallback(latest: Rollout, live: Release) -> Rollout | None:
    return latest.fallback if latest.live == live else latest


@contextmanager
def _changing() -> Iterator[Rollout]:
    with transaction.atomic():
        lock_shop(Shop.live())
        yield current_rollout()


def _append(now: Rollout, kind: RolloutKind, actor: Actor, **fields: Any) -> Rollout:
    kept = {"live": now.live, "fallback": now.fallback, "configured": now.configured}
    return Rollout.objects.create(kind=kind, actor_name=actor.name, **kept | fields)
