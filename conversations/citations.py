"""Finding the passages behind the `[returns.md#2]` marks in a reply."""

from collections.abc import Iterator
from typing import Any

from conversations.grounding import cited_ids
from conversations.memory import WINDOW_TURNS
from conversations.models import Role, Session

FIELDS = ("id", "document", "heading", "text", "version")


def citations_in(text: str, *, sources: Any, session: Session) -> list[dict[str, Any]]:
    ids = dict.fromkeys(cited_ids(text))
    if not ids:
        return []
    known = {passage["id"]: passage for passage in _passages(sources)}
    if not ids.keys() <= known.keys():
        replies = session.messages.filter(role=Role.AGENT).order_by("-id")
        earlier = list(replies.values_list("citations", flat=True)[: WINDOW_TURNS * 2])
        known = {passage["id"]: passage for passage in _passages(earlier[::-1])} | known
    return [{name: known[id][name] for name in FIELDS} for id in ids if id in known]


def _passages(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        if all(name in value for name in FIELDS):
            yield value
        else:
            yield from _passages(list(value.values()))
    elif isinstance(value, list | tuple):
        for entry in value:
            yield from _passages(entry)
