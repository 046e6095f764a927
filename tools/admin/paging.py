"""Tabs, searches and pages whose cost does not grow with the table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db.models import Model, Q, QuerySet

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

PAGE_SIZE = 50
MAX_COUNT = 999
MAX_MATCHES = 500
SHORT_ID_LENGTH = 8


@dataclass(frozen=True)
class Tab:
    name: str
    label: "StrOrPromise"
    ordering: Sequence[str]
    empty: "StrOrPromise"
    where: Q = field(default_factory=Q)
    # A queue is work that waits for somebody, so its size is shown.
    is_queue: bool = False
    waits_for_others: bool = False
    bulk: Sequence[str] = ()


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    previous: int | None
    next: int | None


def whole_number(text: str) -> int | None:
    """A number from a query string, if it is one that a database can hold."""
    return int(text) if text.isdecimal() and len(text) < 10 else None


def page_of(rows: QuerySet[Any], number: int) -> Page:
    """One extra row tells whether another page follows, so nothing is counted."""
    start = (number - 1) * PAGE_SIZE
    found = list(rows[start : start + PAGE_SIZE + 1])
    return Page(
        rows=found[:PAGE_SIZE],
        previous=number - 1 or None,
        next=number + 1 if len(found) > PAGE_SIZE else None,
    )


def queue_size(rows: QuerySet[Any]) -> int:
    return rows.order_by()[:MAX_COUNT].count()


def matching(model: type[Model], conditions: Iterable[Q]) -> Q:
    """Look each condition up by its own index. Joined by OR, they would scan the table."""
    found: set[Any] = set()
    for condition in conditions:
        rows = model._base_manager.filter(condition).order_by("-pk")
        found.update(rows.values_list("pk", flat=True)[:MAX_MATCHES])
    return Q(pk__in=found)


def uuid_starting(field_name: str, term: str) -> Q:
    """Match a whole id, or the short form that pages show."""
    digits = term.replace("-", "")
    try:
        span = UUID(digits.ljust(32, "0")), UUID(digits.ljust(32, "f"))
    except ValueError:
        return Q(pk__in=[])
    return Q(**{f"{field_name}__range": span}) if len(digits) >= SHORT_ID_LENGTH else Q(pk__in=[])
