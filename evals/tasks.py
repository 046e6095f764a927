"""Background tasks. Each takes ids, and is safe to run twice."""

import time

from evals import runner
from evals.models import Run
from evals.sandbox import close_expired_sandboxes
from evals.spot_checks import renew_sample
from tools.models import Shop

# Then the run goes to the back of the queue, so imports and other runs get their turn.
SLICE_SECONDS = 10


def advance_run(run_id: int, baton: int) -> None:
    run = Run.objects.filter(pk=run_id, baton=baton).select_related("release").first()
    until = time.monotonic() + SLICE_SECONDS
    while run and runner.advance(run):
        if time.monotonic() >= until:
            runner.queue(run)
            return


def sweep() -> None:
    runner.resume_stalled_runs()
    close_expired_sandboxes()


def sample_turns() -> None:
    renew_sample(Shop.live())
