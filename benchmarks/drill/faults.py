"""What goes wrong. Each fault returns whether it struck, and only those that did are counted."""

import random
import resource
import signal
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress

import psutil
from django.db import connection

from benchmarks.drill.traffic import model_reply
from tests.model_server import HANGS, HANGS_UP, delta, error, events, http

MODEL_FAULTS = [
    error(500),
    error(429),
    HANGS,
    HANGS_UP,
    http(200, b"<html>"),
    events(delta(content="Your"), end=False),
]
GATEWAY_FAULTS = ["never_arrives", "reply_lost", "http_500", "html"]
WAIT_FOR_A_CALL = 2


class Faults:
    def __init__(self, *, servers, model, gateway, volume, postgresql, seed):
        self.servers, self.model, self.gateway = servers, model, gateway
        self.volume, self.postgresql = volume, postgresql
        self.random, self.struck = random.Random(seed), Counter()
        # Those that cost a restart are rarer, or the servers would hardly ever be up.
        self.weights = {
            self.kill_a_web_worker: 6,
            self.kill_the_web_server: 1,
            self.kill_a_queue_process: 2,
            self.kill_the_queue_during_a_payout: 1,
            self.fail_the_model: 4,
            self.fail_the_gateway: 4,
        }
        if volume.is_mounted or not postgresql:
            self.weights[self.fill_the_volume] = 2
        if postgresql:
            self.weights[self.restart_postgresql] = 2

    def inflict(self, count, traffic):
        """One of each kind, then any. The seed fixes their order, though not what each one hits."""
        kinds = list(self.weights)
        plan = self.random.sample(kinds, len(kinds))
        plan += self.random.choices(kinds, list(self.weights.values()), k=4 * count)
        for fault in plan:
            time.sleep(self.random.uniform(0.3, 1.2))
            traffic.wait_for_an_answer()
            self.struck[fault.__name__.replace("_", " ")] += fault()
            if self.struck.total() >= count:
                return

    def kill_a_web_worker(self):
        return self._kill_one(self._processes("shopagent_site.web", leaves=True))

    def kill_the_web_server(self):
        return self._kill_one(self._processes("shopagent_site.web", leaves=False))

    def kill_a_queue_process(self):
        return self._kill_one(self.random.choice(self.servers).descendants("qcluster"))

    def kill_the_queue_during_a_payout(self):
        """The gateway has paid, and the worker never hears of it."""
        killed = threading.Event()

        def kill_the_caller():
            self.gateway.meanwhile = lambda: None
            port = int(self.gateway.url.rpartition(":")[2])
            for worker in (p for server in self.servers for p in server.descendants("qcluster")):
                with suppress(psutil.Error):
                    if any(c.raddr and c.raddr.port == port for c in worker.net_connections()):
                        worker.kill()
                        killed.set()

        self.gateway.meanwhile = kill_the_caller
        killed.wait(WAIT_FOR_A_CALL)
        self.gateway.meanwhile = lambda: None
        return killed.is_set()

    def fail_the_model(self):
        failure, called = self.random.choice(MODEL_FAULTS), threading.Event()
        self.model.always(lambda request: called.set() or failure)
        if called.wait(WAIT_FOR_A_CALL):
            time.sleep(0.5)
        self.model.always(model_reply)
        return called.is_set()

    def fail_the_gateway(self):
        self.gateway.script.append(self.random.choice(GATEWAY_FAULTS))
        deadline = time.monotonic() + WAIT_FOR_A_CALL
        while self.gateway.script and time.monotonic() < deadline:
            time.sleep(0.05)
        struck = not self.gateway.script
        self.gateway.script.clear()
        return struck

    def fill_the_volume(self):
        if not self.postgresql:
            # Otherwise the writes of a few seconds would fit in the room that the log has already.
            with closing(connection):
                connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with self.volume.full() if self.volume.is_mounted else self._no_file_may_grow():
            time.sleep(self.random.uniform(1, 3))
        if self.postgresql:
            self.postgresql.revive()
        return True

    def restart_postgresql(self):
        self.postgresql.stop(self.random.choice([signal.SIGINT, signal.SIGQUIT]))
        time.sleep(self.random.choice([0, 1, 6]))
        self.postgresql.start()
        return True

    @contextmanager
    def _no_file_may_grow(self):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        self._limit_files((1, usual[1]))
        try:
            yield
        finally:
            self._limit_files(usual)

    def _limit_files(self, limits):
        for process in (each for server in self.servers for each in server.descendants()):
            with suppress(psutil.NoSuchProcess):
                process.rlimit(resource.RLIMIT_FSIZE, limits)

    def _processes(self, word, *, leaves):
        server, found = self.random.choice(self.servers), []
        for process in server.descendants(word):
            with suppress(psutil.Error):
                found += [process] * ((process.ppid() != server.process.pid) == leaves)
        return found

    def _kill_one(self, processes):
        with suppress(IndexError, psutil.NoSuchProcess):
            processes[int(self.random.random() * len(processes))].kill()
            return True
        return False
