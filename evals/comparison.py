"""Two runs side by side, task by task."""

from dataclasses import dataclass
from math import comb

from evals.models import Attempt, Run, Verdict
from evals.reports import attempts_of, by_task

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Side:
    """One run's attempts at one task."""

    attempts: list[Attempt]

    @property
    def passed(self) -> int:
        return sum(attempt.verdict == Verdict.PASSED for attempt in self.attempts)

    @property
    def rate(self) -> float | None:
        judged = sum(attempt.verdict != Verdict.ERROR for attempt in self.attempts)
        return self.passed / judged if judged else None

    @property
    def worst(self) -> Attempt | None:
        return min(self.attempts, key=lambda each: each.verdict == Verdict.PASSED, default=None)


@dataclass(frozen=True)
class Pair:
    name: str
    before: Side
    after: Side

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.before, self.after

    @property
    def change(self) -> float | None:
        """None if a run lacks the task or has only errors for it, or if it was edited between."""
        before, after = self.before, self.after
        if before.rate is None or after.rate is None:
            return None
        same_task = before.attempts[0].task_id == after.attempts[0].task_id
        return after.rate - before.rate if same_task else None


@dataclass(frozen=True)
class Comparison:
    newly_failing: list[Pair]
    newly_passing: list[Pair]
    not_comparable: list[Pair]
    unchanged: list[Pair]

    @property
    def p_value(self) -> float:
        """How often chance alone splits the changed tasks this unevenly: an exact sign test.

        It counts tasks and not attempts, since repeats of one task are not independent.
        """
        worse, better = len(self.newly_failing), len(self.newly_passing)
        tail = sum(comb(worse + better, count) for count in range(min(worse, better) + 1))
        return float(min(1, 2 * tail / 2 ** (worse + better)))

    @property
    def within_noise(self) -> bool:
        return self.p_value >= SIGNIFICANCE

    @property
    def is_better(self) -> bool:
        return len(self.newly_passing) > len(self.newly_failing)


def compare(*, before: Run, after: Run) -> Comparison:
    old, new = by_task(attempts_of(before)), by_task(attempts_of(after))
    pairs = [
        Pair(name, Side(old.get(name, [])), Side(new.get(name, []))) for name in sorted(old | new)
    ]
    unchanged = [pair for pair in pairs if pair.change == 0]
    return Comparison(
        newly_failing=[pair for pair in pairs if pair.change and pair.change < 0],
        newly_passing=[pair for pair in pairs if pair.change and pair.change > 0],
        not_comparable=[pair for pair in pairs if pair.change is None],
        unchanged=sorted(unchanged, key=lambda pair: pair.after.rate or 0),
    )
