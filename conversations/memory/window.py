"""The recent turns that an engine is shown."""

from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import QuerySet

from conversations.models import Message, Turn
from tools.prepared import Prepared

WINDOW_TURNS = 6
WINDOW_CHARACTERS = 6000


class Said(NamedTuple):
    turn_number: int
    role: str
    text: str
    vendor_fields: dict[str, Any]


def recent_history(turn: Turn) -> list[Said]:
    """The latest whole turns before this one that fit the window, oldest first."""
    if turn.number == 1:
        return []
    rows = _said(turn.session_id, turn.number - WINDOW_TURNS, turn.number)
    history: list[Said] = []
    room = WINDOW_CHARACTERS
    for _number, group in groupby(map(Said._make, rows), key=lambda said: said.turn_number):
        whole_turn = list(group)
        room -= sum(len(said.text) for said in whole_turn)
        if room < 0:
            break
        history += whole_turn
    return history[::-1]


@Prepared
def _said(session_key: str, first: int, until: int) -> QuerySet[Message, tuple[Any, ...]]:
    messages = Message.objects.filter(
        session=session_key, turn_number__gte=first, turn_number__lt=until, photo=None
    )
    return messages.order_by("-turn_number", "-id").values_list(*Said._fields)
