"""Setting aside a task that keeps killing its worker, by running out of memory for example.

Starts are counted, and not deaths, because the process that would note a death may die too.
A task that was only waiting in the dead queue has not started, and so is never blamed.
"""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django_q.utils import get_func_repr

from evals import runner
from shopagent_site.models import SetAsideTask
from tools import uploads

logger = logging.getLogger(__name__)

# django-q2's package: `func`, `args` and so on. `starts` is added here.
Task = dict[str, Any]

MOST_STARTS = 5
# Then one more start is allowed, and the sweeps bring back whatever is still unfinished.
PAUSE = timedelta(minutes=10)
REMEMBERED_FOR = timedelta(days=1)
# Staff started these and are watching them, so they end as failed. Each takes its row's id.
ENDINGS: dict[str, tuple[Callable[[int], None], str]] = {
    "tools.tasks.process_upload": (uploads.abandon_upload, "admin:tools_orderimport_change"),
    "evals.tasks.advance_run": (runner.abandon_run, "admin:evals_run_change"),
}


def call_of(task: Task) -> str:
    """The same for every task that does this work, whichever sweep queued it."""
    return f"{get_func_repr(task.get('func'))}({', '.join(map(str, task.get('args', ())))})"[:200]


def with_one_more_start(task: Task) -> Task:
    return task | {"starts": task.get("starts", 0) + 1}


def with_no_starts(task: Task) -> Task:
    return task | {"starts": 0}


def admit(task: Task) -> bool:
    """False if the task must be dropped, because it is set aside or has to be now."""
    earlier = SetAsideTask.objects.filter(call=call_of(task)).first()
    if earlier and timezone.now() < earlier.at + PAUSE:
        return False
    if task.get("starts", 0) < (1 if earlier else MOST_STARTS):
        return True
    _set_aside(task)
    return False


def forgive(call: str) -> None:
    """For a task that has run to its end."""
    # Read first: there is hardly ever a row, and a delete would wait for SQLite's write lock.
    for earlier in SetAsideTask.objects.filter(call=call):
        earlier.delete()


def forget_old() -> None:
    SetAsideTask.objects.filter(at__lt=timezone.now() - REMEMBERED_FOR).delete()


@transaction.atomic
def _set_aside(task: Task) -> None:
    function, path = get_func_repr(task["func"]), reverse("admin:index")
    if function in ENDINGS:
        abandon, page = ENDINGS[function]
        abandon(task["args"][0])
        path = reverse(page, args=task["args"][:1])
    SetAsideTask.objects.update_or_create(
        call=call_of(task), defaults={"path": path, "at": timezone.now()}
    )
    logger.error("%s keeps killing its worker, and is set aside.", call_of(task))
