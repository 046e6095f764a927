from datetime import datetime
from functools import lru_cache
from uuid import uuid4

from django.db import connection
from django.utils import timezone

from policies.models import BEGINNING, PolicyVersion, SynonymGroup
from policies.ranking.thesaurus import shipped_groups
from policies.rules import Rules


def current_version(now: datetime) -> PolicyVersion:
    """The version in force. It is shared between threads: read it, never change it."""
    return _in_force(_timeline(), now)


def version_for_order(*, placed_at: datetime, now: datetime) -> PolicyVersion:
    """The version that the buyer agreed to, or the current one if no text was published then."""
    timeline = _timeline()
    placed_at = min(placed_at, now)
    return _in_force(timeline, placed_at if _had_text(timeline, placed_at) else now)


def create_first_version(*, using: str) -> None:
    """Default rules, no text, and the shipped synonyms, which are the shop's to edit from then."""
    versions = PolicyVersion.objects.using(using)
    if not versions.exists():
        SynonymGroup.objects.using(using).bulk_create(
            SynonymGroup(phrases=group.phrases, broad=group.broad) for group in shipped_groups()
        )
        versions.create(effective_at=BEGINNING, rule_values=Rules().model_dump(mode="json"))


def announce_change() -> None:
    """Make every process drop what it has cached, from its next query."""
    PolicyVersion.objects.update(revision=uuid4())


def _in_force(timeline: list[PolicyVersion], moment: datetime) -> PolicyVersion:
    # A moment before the shop had any text sees today's policy.
    if not _had_text(timeline, moment):
        moment = max(moment, timezone.now())
    return next(version for version in timeline if version.effective_at <= moment)


def _had_text(timeline: list[PolicyVersion], moment: datetime) -> bool:
    return any(version.has_text and version.effective_at <= moment for version in timeline)


def _timeline() -> list[PolicyVersion]:
    # Every turn runs this query, and the ORM would take ten times as long to build it.
    with connection.cursor() as cursor:
        cursor.execute("SELECT revision FROM policies_policyversion ORDER BY id DESC LIMIT 1")
        return _load_timeline(cursor.fetchone())


@lru_cache(maxsize=1)
def _load_timeline(revision: object) -> list[PolicyVersion]:
    return list(PolicyVersion.objects.all())
