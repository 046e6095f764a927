"""django-q2's database broker, made to lose no task and no time to a crash or an outage.

django-q2 locks a task for `retry` seconds, which must outlast the slowest one, so a task whose
worker has died waits that long. Here the lock is short, and a living cluster keeps renewing it.
"""

import logging
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django import db
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from shopagent_site import crashes
from tools.database import OUTAGES

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

LEASE = timedelta(seconds=30)
RETRY_SECONDS = 1.0
# Past this age a task is left to the sweeps, so that a lasting error cannot fill the queue.
REPEATED_FOR = timedelta(minutes=10)
# All that django-q2 keeps of an error is its traceback.
OUTAGE = re.compile(rf"^django\.db\.utils\.({'|'.join(e.__name__ for e in OUTAGES)}):", re.M)


@dataclass
class Receipt:
    """Travels with a task to its worker, and comes back to `acknowledge`."""

    task_id: int
    call: str
    deliver_again: bool = False


class LeasingBroker(ORM):
    def __init__(self, list_key: str | None = None) -> None:
        super().__init__(list_key)
        self._lock = threading.Lock()
        self._renewer: threading.Thread | None = None
        self._taken_at: dict[int, datetime] = {}
        self._locked_until: dict[int, datetime] = {}

    def dequeue(self) -> list[tuple[Receipt, str]]:
        if self._renewer is None:
            self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)
            self._renewer.start()
        taken = _patiently(self._take)
        if not taken:
            time.sleep(Conf.POLL)
        return taken

    def acknowledge(self, receipt: Receipt) -> None:
        _patiently(lambda: self._settle(receipt))

    fail = acknowledge

    def renew(self) -> None:
        """A task that is lost inside a living cluster is given up after `retry` seconds."""
        with self._lock:
            now = timezone.now()
            for pk, until in list(self._locked_until.items()):
                in_time = now < self._taken_at[pk] + timedelta(seconds=Conf.RETRY)
                if not (in_time and self._lease(pk, until)):
                    del self._taken_at[pk], self._locked_until[pk]

    def _take(self) -> list[tuple[Receipt, str]]:
        with self._lock:
            now = timezone.now()
            due = self.get_connection().filter(key=self.list_key, lock__lt=now)
            for task in due.order_by("pk")[:1]:
                if not crashes.admit(task.task):
                    task.delete()
                elif self._lease(task.pk, task.lock):
                    self._taken_at[task.pk] = now
                    return [(Receipt(task.pk, crashes.call_of(task.task)), task.payload)]
        return []

    def _lease(self, pk: int, lock_as_read: datetime) -> bool:
        until = timezone.now() + LEASE
        if won := self.get_connection().filter(pk=pk, lock=lock_as_read).update(lock=until):
            self._locked_until[pk] = until
        return bool(won)

    def _settle(self, receipt: Receipt) -> None:
        task = self.get_connection().filter(pk=receipt.task_id)
        if receipt.deliver_again:
            _rewrite(receipt, crashes.with_no_starts)
            # A lock that it did not set also tells the renewer to let go.
            task.update(lock=timezone.now() + LEASE / 6)
        else:
            crashes.forgive(receipt.call)
            task.delete()

    def _keep_renewing(self) -> None:
        while True:
            time.sleep(LEASE.total_seconds() / 3)
            _patiently(self.renew)


def count_start(task: dict[str, Any], **signal: Any) -> None:
    """Note in the queue that a worker has begun a task, in case that is the last it does."""
    _patiently(lambda: _rewrite(task["ack_id"], crashes.with_one_more_start))


def repeat_after_outage(task: dict[str, Any], **signal: Any) -> None:
    """Keep a task that failed only because the database was down or full."""
    is_recent = task["stopped"] - task["started"] < REPEATED_FOR
    if not task["success"] and is_recent and OUTAGE.search(task["result"]):
        task["ack_id"].deliver_again = True


def _rewrite(receipt: Receipt, change: Callable[[crashes.Task], crashes.Task]) -> None:
    queued = OrmQ.objects.filter(pk=receipt.task_id)
    for row in queued:
        queued.update(payload=SignedPackage.dumps(change(row.task)))


def _patiently(work: Callable[[], Result]) -> Result:
    """Wait for the database, however long it takes, and say so once."""
    told = False
    while True:
        try:
            return work()
        except db.Error as error:
            if not told:
                logger.error("The task queue is waiting for the database: %s", error)
            told = True
            db.connection.close()
            time.sleep(RETRY_SECONDS)
