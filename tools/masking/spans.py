from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

Kind = Literal["phone", "id", "card", "email", "secret", "address"]


class Span(NamedTuple):
    """Where something private stands in a text."""

    start: int
    end: int
    kind: Kind


def replace_spans(text: str, spans: Iterable[Span], stand_in: Callable[[Span], str]) -> str:
    parts: list[str] = []
    position = 0
    for span in spans:
        parts += text[position : span.start], stand_in(span)
        position = span.end
    return "".join(parts) + text[position:]
