"""What `serve` and `demo` run: the web server and the task queues, under one supervisor."""

import ipaddress
import os
import resource
import socket
import sys
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import Error as DatabaseError
from django.db import connections
from django_q.models import OrmQ
from django_q.tasks import async_task

from shopagent_site.supervisor import Child, Supervisor

OPEN_FILES = 8192


def serve(*, host: str, port: int, prepare: Callable[[str], Iterable[str]]) -> None:
    """Migrate, then serve until SIGTERM or Ctrl-C. Call it last in a command's `handle`.

    `prepare` runs after the migrations and before any request is taken. It is given the site's
    address, with no trailing slash, and returns lines to print once the site answers.
    """
    address = _free_address(host, port)
    local = _local_address(address)
    url = settings.SHOPAGENT_PUBLIC_URL or f"http://{_in_url(local)}:{port}"
    _allow_many_open_files()

    environment = _child_environment(host, address)
    grace = round(settings.AGENT_TIMEOUT) + 5
    granian = [sys.executable, "-m", "shopagent_site.web", address, str(port)]
    web = Child("web server", granian, environment)
    qcluster = [sys.executable, "-m", "shopagent_site", "qcluster", "--skip-checks"]
    queues = [
        Child("task queue", qcluster, environment | {"Q_CLUSTER_NAME": ""}),
        # Many shops never run a slow task, and need not spend five processes waiting for one.
        Child(
            "slow task queue", qcluster, environment | {"Q_CLUSTER_NAME": "slow"}, _has_slow_task
        ),
    ]
    if settings.SHOPAGENT_EVENTS_URL or settings.EMAIL_HOST:
        outbound = environment | {"Q_CLUSTER_NAME": "outbound"}
        queues.append(Child("outbound task queue", qcluster, outbound))
    with Supervisor([web, *queues], grace=grace) as supervisor:
        # The queues start second: tasks can wait a moment, and the web server gets the CPU.
        with web.starting():
            call_command("migrate", interactive=False, verbosity=0)
            notes = list(prepare(url))
            # Left to the scheduler, the workers would pass for stopped for their first half minute.
            async_task("shopagent_site.tasks.watch")
        if not supervisor.wait_for(lambda: not web.is_running() or _answers(local, port)):
            return
        if not web.is_running():
            raise CommandError("The web server did not start. Its own message is above.")
        print(f"ShopAgent is ready at {url}", *notes, sep="\n", flush=True)
        if settings.SHOPAGENT_ALERT_EMAILS or settings.SHOPAGENT_ALERT_URL:
            # Most of what it loads is of no use without a channel.
            from shopagent_site.monitoring.lookout import Lookout

            Lookout().start()
        supervisor.run()


def _free_address(host: str, port: int) -> str:
    if not 0 < port < 65536:
        raise CommandError(f"--port must be from 1 to 65535, not {port}.")
    try:
        # IPv4 first, where a name has both.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        # granian binds with SO_REUSEPORT, and would silently share a port with another ShopAgent.
        socket.create_server(address, family=family).close()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise CommandError(
            f"Cannot listen on {host} port {port}: {cause.partition(' (')[0]}."
        ) from None
    return str(address[0])


def _local_address(address: str) -> str:
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _child_environment(host: str, address: str) -> dict[str, str]:
    hosts = [*settings.ALLOWED_HOSTS, _in_url(host), _in_url(address)]
    is_named = settings.SHOPAGENT_PUBLIC_URL or os.environ.get("SHOPAGENT_ALLOWED_HOSTS")
    if not is_named and not ipaddress.ip_address(address).is_loopback:
        # Opened to the network, and not told by which name it will be reached.
        hosts = ["*"]
    # Otherwise glibc keeps a heap for each few threads, and NumPy a thread for each core.
    frugal = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1"}
    path = filter(None, [str(settings.BASE_DIR), os.environ.get("PYTHONPATH")])
    ours = {"SHOPAGENT_ALLOWED_HOSTS": ",".join(hosts), "PYTHONPATH": os.pathsep.join(path)}
    return frugal | os.environ | ours


def _answers(host: str, port: int) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection(host, port, timeout=1)) as site:
        site.request("GET", "/healthz")
        return bool(site.getresponse().read())
    return False


def _has_slow_task() -> bool:
    try:
        return OrmQ.objects.filter(key="slow").exists()
    except DatabaseError:
        connections.close_all()
        return False


def _allow_many_open_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
