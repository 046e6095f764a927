"""django-q2's cluster, which here ends as a whole when one of its processes is killed.

They pass tasks through pipes under shared locks, and an idle worker holds one. If it is killed,
the lock is never released: django-q2 replaces the worker, and no task ever runs again. `serve`
starts a new cluster instead.
"""

import gc
import logging
import os
import signal
import threading
import uuid
from multiprocessing import Process
from typing import Any

from django.core.management import BaseCommand
from django_q.cluster import Sentinel
from django_q.signals import post_execute_in_worker, pre_execute

from shopagent_site.broker import count_start, repeat_after_outage

logger = logging.getLogger(__name__)


class Cluster(Sentinel):
    def __init__(self) -> None:
        # A killed process could leave a multiprocessing event locked, and these need not be shared.
        super().__init__(threading.Event(), threading.Event(), uuid.uuid4(), start=False)
        signal.signal(signal.SIGTERM, self._request_stop)
        signal.signal(signal.SIGINT, self._request_stop)
        # The guard's own round of the workers takes their locks, so it may never get to look.
        signal.signal(signal.SIGCHLD, self._end_if_broken)
        os.register_at_fork(after_in_child=_leave_signals_to_the_parent)

    def reincarnate(self, process: Process) -> None:
        self._end_if_broken()
        super().reincarnate(process)

    def _end_if_broken(self, *signal_details: object) -> None:
        processes = list(filter(None, [*self.pool, self.monitor, self.pusher]))
        if status := next((each.exitcode for each in processes if each.exitcode), None):
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            logger.error("A process of the task queue ended with status %s.", status)
            for process in processes:
                process.kill()
            os._exit(1)

    def _request_stop(self, *signal_details: object) -> None:
        # The handler may have interrupted this very thread inside the event's lock.
        threading.Thread(target=self.stop_event.set).start()


def _leave_signals_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)


class Command(BaseCommand):
    help = "Run the task queue that Q_CLUSTER_NAME names. `serve` does this for you."

    def handle(self, **options: Any) -> None:
        pre_execute.connect(count_start)
        post_execute_in_worker.connect(repeat_after_outage)
        # Otherwise each worker's garbage collector would write to, and so copy, every shared page.
        gc.freeze()
        Cluster().start()
