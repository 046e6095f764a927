"""The drill from start to report."""

import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException

import psutil
from django.db import connection

from benchmarks.drill import audit
from benchmarks.drill.faults import Faults
from benchmarks.drill.traffic import Traffic, model_reply
from tests.servers import Installation, wait_until
from tools.keys import create_api_key
from tools.models import Refund, RefundStatus, Scope, Shop
from tools.models.audit import SYSTEM
from tools.shops import set_mode

SHORT_FAULTS = 10
# Room for a slow machine, yet less than django-q2's own `retry`.
MOST_RECOVERY_SECONDS = 400


def run(options, folder, variables, *, model, gateway, volume, postgresql):
    """Returns the exit status."""
    model.always(model_reply)
    with Installation(folder) as installation:
        servers = [installation.start("serve", **variables) for _ in range(2 if postgresql else 1)]
        with closing(connection):
            set_mode(shop=Shop.live(), mode="auto", actor=SYSTEM)
            _key, secret = create_api_key(name="drill", scopes=Scope.values, actor=SYSTEM)
        faults = Faults(
            servers=servers,
            model=model,
            gateway=gateway,
            volume=volume,
            postgresql=postgresql,
            seed=options.seed,
        )
        began, wanted = time.monotonic(), SHORT_FAULTS if options.short else options.faults
        with Traffic(ports=[s.port for s in servers], api_key=secret, seed=options.seed) as traffic:
            # Until then the queue is still starting, and there is no money in flight to lose.
            wait_until(lambda: gateway.payments)
            faults.inflict(wanted, traffic)
        calm = time.monotonic()
        print(f"{options.database}: {faults.struck.total()} faults in {calm - began:.0f} s")
        for kind, count in sorted(faults.struck.items()):
            print(f"  {count:3} {kind}", flush=True)

        left = _recover(servers, traffic, hurry=options.short)
        found = audit.findings(traffic, gateway)
        found |= {f"still {name}": [str(count)] for name, count in left.items()}
        if faults.struck.total() < wanted:
            found["too few faults struck"] = [str(faults.struck.total())]
        _report(traffic, gateway)
        connection.close()
    if survivors := _working_in(folder):
        found["a process outlived its server"] = survivors

    for promise, records in found.items():
        print(f"FAILED: {promise} ({len(records)}): {', '.join(records[:5])}")
    print("The audit failed." if found else "The audit passed.")
    return int(bool(found))


def _recover(servers, traffic, *, hurry):
    """Wait until nothing is left to do. Returns what still is when the time runs out."""
    began, last_seen = time.monotonic(), {}
    while True:
        waiting = {
            "waiting buyers": int(not traffic.has_ended()),
            "servers with a part missing": sum(not _is_whole(server) for server in servers),
        }
        left = {name: count for name, count in waiting.items() if count} | audit.unfinished()
        last_seen |= dict.fromkeys(left, time.monotonic() - began)
        if not left or time.monotonic() - began > MOST_RECOVERY_SECONDS:
            for name, seconds in last_seen.items():
                print(f"  The last of the {name}: {seconds:.0f} s after the last fault")
            return left
        if hurry:
            audit.skip_the_waiting()
        time.sleep(2 if hurry else 1)


def _is_whole(server):
    with suppress(OSError, HTTPException):
        with closing(HTTPConnection("127.0.0.1", server.port, timeout=10)) as site:
            site.request("GET", "/healthz")
            is_up = site.getresponse().status == 200
        # granian and its two workers; a cluster's guard, pusher, monitor and two workers.
        web, queues = server.descendants("shopagent_site.web"), server.descendants("qcluster")
        return is_up and len(web) == 3 and len(queues) >= 5
    return False


def _working_in(folder):
    """Every process of a server has its folder, even one that has lost its parent."""
    time.sleep(0.5)
    processes = psutil.process_iter(["cwd", "cmdline"])
    return [" ".join(p.info["cmdline"]) for p in processes if p.info["cwd"] == str(folder)]


def _report(traffic, gateway):
    answers = ", ".join(f"{count} × {status}" for status, count in traffic.answers.most_common())
    paid = Refund.objects.filter(status=RefundStatus.PAID).count()
    print(f"Answers: {answers}. The slowest 503 took {traffic.slowest_refusal:.1f} s")
    print(f"Acknowledged: {len(set(traffic.messages))} messages, {len(traffic.refunds)} refunds")
    print(f"Paid: {paid} refunds, in {len(gateway.requests)} calls to the gateway")
