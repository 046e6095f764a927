"""Laying out line and bar charts. `{% chart %}` draws them as inline SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

GRID_STEPS = 4
MAX_LABELS = 7


@dataclass(frozen=True)
class Series:
    name: str
    # One for each of the chart's labels. None leaves a gap.
    values: Sequence[float | None]
    # "good", "warn", "bad" or "info". Without one, it has the theme's colour.
    tone: str = ""


@dataclass(frozen=True)
class Mark:
    """One value. Lengths are percentages of the plot, so text keeps its size at any width."""

    x: float
    y: float
    height: float
    title: str
    link: str


@dataclass(frozen=True)
class Chart:
    kind: Literal["line", "bar"]
    title: str
    labels: Sequence[str]
    # Bars are stacked.
    series: Sequence[Series]
    format: Callable[[float], str] = "{:,g}".format
    # The top of the scale. Without it, a round number above the highest value.
    top: float | None = None
    # Where each label's marks lead.
    links: Sequence[str] = ()

    @property
    def bar_width(self) -> float:
        return round(min(70 / len(self.labels), 8), 2)

    def grid(self) -> list[tuple[float, str]]:
        top = self._top()
        return [
            (100 - 100 * step / GRID_STEPS, self.format(top * step / GRID_STEPS))
            for step in range(GRID_STEPS + 1)
        ]

    def ticks(self) -> list[tuple[float, str]]:
        """As many labels as fit, always with the last."""
        count = len(self.labels)
        shown = range(count - 1, -1, -math.ceil(count / MAX_LABELS))
        return [(self._x(index), self.labels[index]) for index in shown]

    def layers(self) -> list[tuple[Series, list[Mark], list[tuple[Mark, Mark]]]]:
        """Each series with its marks, and the pairs of them that a line joins."""
        top, floors = self._top(), [0.0] * len(self.labels)
        layers = []
        for series in self.series:
            marks: list[Mark | None] = []
            for index, value in enumerate(series.values):
                marks.append(
                    None if value is None else self._mark(series, index, value, floors[index], top)
                )
                if self.kind == "bar":
                    floors[index] += value or 0
            joined = [(start, end) for start, end in pairwise(marks) if start and end]
            layers.append((series, [mark for mark in marks if mark], joined))
        return layers

    def _mark(self, series: Series, index: int, value: float, floor: float, top: float) -> Mark:
        shift = self.bar_width / 2 if self.kind == "bar" else 0
        return Mark(
            x=round(self._x(index) - shift, 2),
            y=round(100 - 100 * (floor + value) / top, 2),
            height=round(100 * value / top, 2),
            title=f"{self.labels[index]} · {series.name}: {self.format(value)}",
            link=self.links[index] if self.links else "",
        )

    def _x(self, index: int) -> float:
        return round(100 * (index + 0.5) / len(self.labels), 2)

    def _top(self) -> float:
        if self.top:
            return self.top
        combine = sum if self.kind == "bar" else max
        columns = zip(*(series.values for series in self.series), strict=True)
        highest = max((combine([value or 0 for value in column]) for column in columns), default=0)
        least_step = (highest or GRID_STEPS) / GRID_STEPS
        if highest >= 1:
            # Counts get no fractions on their scale.
            least_step = math.ceil(least_step)
        unit = 10 ** math.floor(math.log10(least_step))
        return GRID_STEPS * next(unit * n for n in (1, 2, 3, 5, 10) if unit * n >= least_step)
