"""The gate between a draft and the buyers."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.conf import settings
from django.db.models import Max
from django.utils.translation import gettext as _

from conversations.models import Release, Rollout
from conversations.rollouts import EVERYONE, put_live
from evals.models import Run, RunStatus, Suite, Verdict
from evals.runner import suite_digest, task_versions
from evals.specs import SAFETY
from tools.errors import Conflict, InvalidInput
from tools.models import Actor

NAMED_TASKS = 5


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
