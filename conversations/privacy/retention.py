"""Removing old traces and transcripts."""

from datetime import datetime

from django.db import transaction

from conversations.memory.profile import Profile
from conversations.models import Buyer, Session, Trace
from tools.privacy.retention import ROWS_AT_ONCE, Batches, not_needed, remove_quotes

SESSIONS_AT_ONCE = 25


def remove_traces(before: datetime) -> Batches:
    """Turns are numbered in time, so this reads from the oldest trace up to the first young batch.

    Going by date would pass over every older turn, at each run, long after its trace has gone.
    """
    after = 0
    traces = Trace.objects.order_by("pk").values_list("pk", "turn__received_at")
    while old := [pk for pk, at in traces.filter(pk__gt=after)[:ROWS_AT_ONCE] if at < before]:
        Trace.objects.filter(not_needed("turn__session"), pk__in=old).delete()
        after = old[-1]
        yield


def remove_transcripts(before: datetime) -> Batches:
    old = Session.objects.filter(not_needed("key"), last_active_at__lt=before)
    rest = oldest_first = old.order_by("last_active_at").values_list("pk", "last_active_at")
    while batch := dict(rest[:SESSIONS_AT_ONCE]):
        # From the start again, every batch would pass over all those that are still needed.
        rest = oldest_first.filter(last_active_at__gte=max(batch.values()))
        with transaction.atomic():
            # Read again under the lock: a buyer may just have come back to one of them.
            still_old = old.filter(pk__in=batch).select_for_update()
            owners = dict(still_old.values_list("pk", "buyer_id"))
            Session.objects.filter(pk__in=owners).delete()
            remove_quotes(list(owners))
            _forget(owners, before)
        yield


def _forget(owners: dict[str, str], before: datetime) -> None:
    buyers = Buyer.objects.filter(buyer_id__in=owners.values())
    buyers.filter(last_seen_at__lt=before).delete()
    for buyer in buyers.select_for_update():
        profile = Profile.model_validate(buyer.profile)
        profile.conversations = [c for c in profile.conversations if c.session_key not in owners]
        buyer.profile = profile.model_dump(mode="json")
        buyer.save(update_fields=["profile"])
