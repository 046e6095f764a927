"""Running a suite, one stored attempt at a time, so that any process can carry on with it."""

import logging
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django_q.tasks import async_task

from conversations import turns
from conversations.models import Release, StopReason
from conversations.releases import digest, require_usable
from evals.models import Attempt, Run, RunStatus, Suite, TaskVersion
from evals.observation import observe
from evals.reports import summarise
from evals.sandbox import close_sandbox, open_sandbox, say, settings_of
from evals.scoring import Score, error_score, score
from evals.specs import Spec
from policies.versions import current_version
from tools.errors import Conflict, InvalidInput
from tools.masking import mask
from tools.models import Actor, Shop

logger = logging.getLogger(__name__)

MAX_REPEAT = 20
CLUSTER = "slow"


def create_run(*, suite: Suite, release: Release, repeat: int, actor: Actor) -> Run:
    """Fix what is to be tried. Later edits of the suite or the shop do not reach the run."""
    if not 1 <= repeat <= MAX_REPEAT:
        raise InvalidInput(_("A task can be repeated 1 to %(most)d times.") % {"most": MAX_REPEAT})
    require_usable(release)
    versions = task_versions(suite)
    if not versions:
        raise InvalidInput(_("The suite has no tasks, other than drafts."))
    with transaction.atomic():
        TaskVersion.objects.bulk_create(versions, ignore_conflicts=True)
        run = Run.objects.create(
            suite_name=suite.name,
            suite_digest=suite_digest(versions),
            release=release,
            repeat=repeat,
            shop_settings=settings_of(Shop.live()),
            started_by=actor.name,
            resume_at=timezone.now() + turns.lease(),
        )
        Attempt.objects.bulk_create(
            Attempt(
                run=run,
                task=version,
                name=version.content["task_id"],
                tags=version.content.get("tags", []),
                number=number,
            )
            for number in range(1, repeat + 1)
            for version in versions
        )
    return run


def task_versions(suite: Suite) -> list[TaskVersion]:
    """What a run of the suite would try now. They are not saved."""
    return [
        TaskVersion(digest=digest(task.content), content=task.content, source=task.source)
        for task in suite.tasks.filter(is_draft=False).order_by("name")
    ]


def suite_digest(versions: list[TaskVersion]) -> str:
    return digest([version.digest for version in versions])


def start_run(*, suite: Suite, release: Release, repeat: int, actor: Actor) -> Run:
    run = create_run(suite=suite, release=release, repeat=repeat, actor=actor)
    queue(run)
    return run


def queue(run: Run) -> None:
    async_task("evals.tasks.advance_run", run.pk, run.baton, cluster=CLUSTER, save=False)


def cancel_run(*, run: Run, actor: Actor) -> None:
    if not _cancel(run, _("Cancelled by %(name)s.") % {"name": actor.name}):
        raise Conflict(_("The run has already ended."))


def abandon_run(run_id: int) -> None:
    """End a run whose worker keeps dying. Its finished attempts are kept."""
    for run in Run.objects.filter(pk=run_id):
        _cancel(run, _("Its worker kept dying, perhaps for lack of memory."), RunStatus.FAILED)


def progress(run: Run) -> dict[str, int]:
    return run.attempts.aggregate(done=Count("pk", filter=~Q(verdict="")), total=Count("pk"))


def advance(run: Run) -> bool:
    """Make the next attempt. False once the run has ended, or has passed to somebody else."""
    attempt = run.attempts.filter(verdict="").select_related("task").order_by("pk").first()
    if attempt is None:
        _ours(run).update(
            status=RunStatus.FINISHED, summary=summarise(run), ended_at=timezone.now()
        )
        return False
    allowed = turns.lease() * len(attempt.task.content["turns"])
    if not _ours(run).update(resume_at=timezone.now() + allowed):
        return False
    try:
        # The settings may have changed during a restart.
        require_usable(run.release)
    except Conflict as error:
        _cancel(run, str(error))
        return False
    result = _try(run, attempt, allowed)
    return bool(Attempt.objects.filter(pk=attempt.pk, run__in=_ours(run)).update(**result))


def resume_stalled_runs() -> None:
    """Pass on the runs whose worker has died. The old baton is void, so none runs twice."""
    stalled = Run.objects.filter(status=RunStatus.RUNNING, resume_at__lt=timezone.now())
    for run in stalled:
        with transaction.atomic():
            if stalled.filter(pk=run.pk, baton=run.baton).update(
                baton=F("baton") + 1, resume_at=timezone.now() + turns.lease()
            ):
                run.baton += 1
                queue(run)


def _ours(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(pk=run.pk, baton=run.baton, status=RunStatus.RUNNING)


def _cancel(run: Run, because: str, status: RunStatus = RunStatus.CANCELLED) -> int:
    return Run.objects.filter(pk=run.pk, status=RunStatus.RUNNING).update(
        status=status, cancelled_because=because, ended_at=timezone.now()
    )


def _try(run: Run, attempt: Attempt, allowed: timedelta) -> dict[str, Any]:
    try:
        return _converse(run, Spec.model_validate(attempt.task.content), allowed)
    except Exception as error:
        logger.exception("The attempt at %s crashed.", attempt.name)
        return _columns(error_score(f"internal: {type(error).__name__}"), keep=[])


def _converse(run: Run, spec: Spec, allowed: timedelta) -> dict[str, Any]:
    shop_settings = run.shop_settings | {"policy_at": run.created_at}
    sandbox = open_sandbox(spec=spec, shop_settings=shop_settings, lifetime=allowed)
    try:
        for text in spec.turns:
            turn = say(sandbox=sandbox, text=text, release=run.release)
            if turn.stop_reason == StopReason.MODEL_ERROR:
                break
        seen = observe(turn.session, until=turn.number)
    finally:
        close_sandbox(sandbox)
    return _columns(score(spec, seen), keep=[order.order_id for order in spec.orders or []]) | {
        "traces": [turn.trace.steps for turn in seen.turns],
        "policy_version": current_version(run.created_at).pk,
    }


def _columns(result: Score, *, keep: list[str]) -> dict[str, Any]:
    checks = mask([asdict(check) for check in result.checks], keep=keep)
    return {"verdict": result.verdict, "checks": checks, "figures": asdict(result.figures)}
