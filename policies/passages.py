from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Passage:
    document: str
    number: int
    headings: list[str]
    text: str

    @property
    def id(self) -> str:
        return f"{self.document}#{self.number}"

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    @property
    def text_with_heading(self) -> str:
        return f"{self.heading}\n{self.text}".strip()


# What makes a passage "the same one" after an edit, surest first.
LIKENESSES: list[Callable[[list[str], str], Hashable]] = [
    lambda headings, text: (*headings, text),
    lambda headings, text: text,
    lambda headings, text: tuple(headings[-1:]),
    lambda headings, text: text[:30],
]


def number_passages(
    document: str, pieces: Sequence[tuple[list[str], str]], *, before: Sequence[Passage]
) -> list[Passage]:
    """Number from 1, except that a passage keeps the number that it had before an edit."""
    numbers: dict[int, int] = {}
    for likeness in LIKENESSES:
        taken = set(numbers.values())
        free: dict[Hashable, deque[int]] = defaultdict(deque)
        for old in before:
            if old.number not in taken:
                free[likeness(old.headings, old.text)].append(old.number)
        for position, piece in enumerate(pieces):
            if position not in numbers and (alike := free[likeness(*piece)]):
                numbers[position] = alike.popleft()
    highest = max((old.number for old in before), default=0)
    unnumbered = [position for position in range(len(pieces)) if position not in numbers]
    numbers |= {position: number for number, position in enumerate(unnumbered, highest + 1)}
    return [Passage(document, numbers[position], *piece) for position, piece in enumerate(pieces)]
