"""Lets a higher app add a card to the page of an order, a refund, a ticket or the like."""

from collections.abc import Callable
from typing import Any

from django.template import Context

# Takes the page's context and its record. Returns HTML, or "" if it has nothing to show.
Panel = Callable[[Context, Any], str]

PANELS: list[Panel] = []


def panel(draw: Panel) -> Panel:
    PANELS.append(draw)
    return draw
