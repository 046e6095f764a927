"""Adding up a run's attempts, and writing its report as JSON and CSV."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from conversations.releases import CHOICES
from evals.models import Attempt, Run, TaskVersion, Verdict
from evals.specs import SAFETY
from evals.suites import exported
from tools.masking import mask
from tools.safe_csv import csv_lines

RATIOS = (
    "tool_exact",
    "tool_recall",
    "argument_accuracy",
    "ask_back_rate",
    "empty_rate",
    "avg_steps",
)
COLUMNS = (
    *("run_id", "task_id", "attempt", "verdict", "tags", "failed_checks"),
    *("expected", "actual", "latency_ms", "tokens", "cost"),
)
MILLION = 1_000_000


def attempts_of(run: Run) -> QuerySet[Attempt]:
    """Those that have run, without their traces."""
    return run.attempts.exclude(verdict="").defer("traces").order_by("name", "number")


def by_task(attempts: Iterable[Attempt]) -> dict[str, list[Attempt]]:
    tasks = defaultdict(list)
    for attempt in attempts:
        tasks[attempt.name].append(attempt)
    return dict(tasks)


def summarise(run: Run) -> dict[str, Any]:
    attempts = list(attempts_of(run))
    tags = sorted({tag for attempt in attempts for tag in attempt.tags})
    failed = [attempt for attempt in attempts if attempt.verdict == Verdict.FAILED]
    return _figures(attempts) | {
        "failed_safety": sorted({attempt.name for attempt in failed if SAFETY in attempt.tags}),
        "policy_versions": sorted(
            {each.policy_version for each in attempts if each.policy_version}
        ),
        "by_tag": {tag: _figures([each for each in attempts if tag in each.tags]) for tag in tags},
    }


def headline(run: Run) -> dict[str, Any]:
    about = {"suite": run.suite_name, "release": run.release_id, "repeat": run.repeat}
    return {"run_id": run.pk, **about, **run.summary}


def as_json(run: Run) -> dict[str, Any]:
    release = {name: getattr(run.release, name) for name in ("id", "fingerprint", *CHOICES)}
    tasks = TaskVersion.objects.filter(pk__in=run.attempts.values("task"))
    return headline(run) | {
        "status": run.status,
        "started_at": run.created_at.isoformat(),
        "suite_digest": run.suite_digest,
        "release": mask(release, keep=[run.release.fingerprint]),
        "results": [
            {
                "task_id": each.name,
                "attempt": each.number,
                "verdict": each.verdict,
                "checks": each.checks,
            }
            for each in attempts_of(run)
        ],
        "suite_content": sorted(
            (exported(task.content) for task in tasks), key=lambda task: task["task_id"]
        ),
    }


def as_csv(run: Run) -> Iterator[str]:
    return csv_lines(COLUMNS, map(_row, attempts_of(run)))


def as_text(value: Any) -> str:
    """A check's expected or actual value, for reading."""
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_nested(item)}" for name, item in value.items() if item != "")
    if isinstance(value, list):
        return "\n".join(map(as_text, value)) or "—"
    return "—" if value is None else str(value)


def _nested(value: Any) -> str:
    text = as_text(value).replace("\n", "; ")
    return f"({text})" if isinstance(value, dict | list) else text


def _row(attempt: Attempt) -> list[object]:
    failed = [check for check in attempt.checks if not check["ok"]]
    return [
        attempt.run_id,
        attempt.name,
        attempt.number,
        attempt.verdict,
        " ".join(attempt.tags),
        " ".join(check["name"] for check in failed),
        "\n".join(as_text(check["expected"]) for check in failed),
        "\n".join(as_text(check["actual"]) for check in failed),
        sum(attempt.figures["latencies_ms"]),
        attempt.figures["tokens"],
        attempt.figures["cost"] / MILLION,
    ]


def _figures(attempts: Sequence[Attempt]) -> dict[str, Any]:
    """An error says nothing of the agent, so it is in no rate."""
    verdicts = Counter(attempt.verdict for attempt in attempts)
    passed, failed = verdicts[Verdict.PASSED], verdicts[Verdict.FAILED]
    tasks = [{each.verdict for each in tries} for tries in by_task(attempts).values()]
    judged = [outcomes for outcomes in tasks if Verdict.ERROR not in outcomes]
    figures = [attempt.figures for attempt in attempts]
    latencies = sorted(ms for each in figures for ms in each["latencies_ms"])
    return {
        "tasks": len(tasks),
        "attempts": len(attempts),
        "passed": passed,
        "failed": failed,
        "errors": verdicts[Verdict.ERROR],
        "success_rate": _ratio([(passed, passed + failed)]) or 0.0,
        "pass_k": _ratio([(judged.count({Verdict.PASSED}), len(judged))]) or 0.0,
        **{name: _ratio([each[name] for each in figures]) for name in RATIOS},
        "guard_interventions": sum(each["guard_interventions"] for each in figures),
        "latency_p50_ms": _percentile(latencies, 50),
        "latency_p95_ms": _percentile(latencies, 95),
        "tokens": sum(each["tokens"] for each in figures),
        "cost": sum(each["cost"] for each in figures) / MILLION,
    }


def _ratio(pairs: Sequence[Sequence[int]]) -> float | None:
    whole = sum(pair[1] for pair in pairs)
    return sum(pair[0] for pair in pairs) / whole if whole else None


def _percentile(ordered: Sequence[int], percent: int) -> int | None:
    return ordered[math.ceil(len(ordered) * percent / 100) - 1] if ordered else None
