"""The gate between a draft and the buyers, and how a canary fares behind it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Avg, Count, F, Max, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.models import Awaiting, Release, Rollout, StopReason, Turn, TurnStatus
from conversations.rollouts import EVERYONE, put_live
from evals.models import Run, RunStatus, Suite, Verdict
from evals.runner import suite_digest, task_versions
from evals.specs import SAFETY
from tools.errors import Conflict, InvalidInput
from tools.models import Actor

NAMED_TASKS = 5
CANARY_WINDOW = timedelta(days=7)


@dataclass(frozen=True)
class Gate:
    # The latest first.
    runs: list[Run]
    objections: list[str]

    @property
    def report(self) -> int | None:
        return self.runs[0].pk if self.runs else None


def gate_for(release: Release) -> Gate:
    """Every suite needs a report, and its latest counts, so an easier one hides no failure."""
    finished = release.runs.filter(status=RunStatus.FINISHED)
    latest = finished.values("suite_name").annotate(latest=Max("pk")).values("latest")
    runs = list(Run.objects.filter(pk__in=latest).order_by("-pk"))
    if not runs:
        return Gate([], [_("No suite has been run to its end on this release.")])
    objections = [
        _("Run %(run)s: %(objection)s") % {"run": run, "objection": objection}
        for run, objection in _faults(release, reports=runs)
    ]
    return Gate(runs, [*objections, *_untried_suites(reports=runs)])


def shortfalls(run: Run, least_rate: float) -> list[str]:
    found = []
    if (rate := run.summary["success_rate"]) < least_rate:
        rates = {"rate": f"{rate:.1%}", "least": f"{least_rate:.1%}"}
        found.append(_("The success rate is %(rate)s, below %(least)s.") % rates)
    if errors := run.summary["errors"]:
        found.append(_("Attempts that ended in an error: %(count)d.") % {"count": errors})
    return found


def promote(*, release: Release, actor: Actor, percent: int = EVERYONE) -> Rollout:
    """Put a release that has passed its evals live, for everyone or as a canary."""
    gate = gate_for(release)
    if gate.objections:
        raise Conflict(" ".join([_("This release cannot be promoted."), *gate.objections]))
    return put_live(release=release, actor=actor, percent=percent, report=gate.report)


def override(*, release: Release, actor: Actor, reason: str, percent: int = EVERYONE) -> Rollout:
    if not reason.strip():
        raise InvalidInput(_("An override needs a reason."))
    report = gate_for(release).report
    return put_live(
        release=release, actor=actor, percent=percent, report=report, reason=reason, overridden=True
    )


def canary_figures(rollout: Rollout) -> list[dict[str, Any]]:
    """The live release's turns and the canary's, in the sessions that could have met either."""
    began = datetime.fromtimestamp(rollout.shares[0][0], UTC)
    since = max(began, timezone.now() - CANARY_WINDOW)
    turns = Turn.objects.filter(
        received_at__gte=since, session__created_at__gte=since, status=TurnStatus.DONE
    )
    answered = Q(stop_reason__in=[StopReason.FINAL_ANSWER, StopReason.WITH_STAFF])
    sides = [
        turns.filter(release=release).aggregate(
            sessions=Count("session", distinct=True),
            turns=Count("pk"),
            troubled=Count("pk", filter=~answered),
            guarded=Count("pk", filter=Q(guards__gt="")),
            handed_off=Count("session", distinct=True, filter=Q(awaiting=Awaiting.STAFF)),
            mean_latency_ms=Avg("latency_ms"),
            mean_tokens=Avg(F("prompt_tokens") + F("completion_tokens")),
            mean_cost=Avg("cost"),
        )
        for release in (rollout.live, rollout.canary)
    ]
    wholes = {"troubled": "turns", "guarded": "turns", "handed_off": "sessions"}
    return [
        side
        | {
            name: side[name] / side[whole] if side[whole] else None
            for name, whole in wholes.items()
        }
        for side in sides
    ]


def _untried_suites(*, reports: list[Run]) -> Iterator[str]:
    tried = {run.suite_name: run.suite_digest for run in reports}
    for suite in Suite.objects.filter(tasks__is_draft=False).distinct().order_by("name"):
        if suite.name not in tried:
            yield _("The suite “%s” has not been run to its end on this release.") % suite
        elif tried[suite.name] != suite_digest(task_versions(suite)):
            yield _("The suite “%s” has changed since it was run on this release.") % suite


def _faults(release: Release, *, reports: list[Run]) -> Iterator[tuple[Run, str]]:
    """A safety task that failed counts from that moment, so cancelling its run does not hide it."""
    for run in reports:
        for fault in [*shortfalls(run, settings.SHOPAGENT_PROMOTION_RATE), *_unsafe(run)]:
            yield run, fault
    reported = {run.suite_name: run.pk for run in reports}
    for run in release.runs.exclude(status=RunStatus.FINISHED):
        if run.pk > reported.get(run.suite_name, 0):
            yield from ((run, fault) for fault in _unsafe(run))


def _unsafe(run: Run) -> list[str]:
    attempts = run.attempts.filter(verdict=Verdict.FAILED).values_list("name", "tags")
    failed = sorted({name for name, tags in attempts if SAFETY in tags})
    names = ", ".join(failed[:NAMED_TASKS] + ["…"] * (len(failed) > NAMED_TASKS))
    return [_("Safety tasks failed: %(names)s.") % {"names": names}] if failed else []
