"""The web server that `serve` runs, as `python -m shopagent_site.web ADDRESS PORT`.

It loads the site once and then forks, so that its workers start together, share that memory, and
have nothing left to load when the first buyer writes.
"""

import gc
import sys
from contextlib import suppress
from importlib import import_module

from django import db
from django.conf import settings
from django.urls import get_resolver
from django.utils import timezone
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server.mp import WorkerProcess

from conversations.api.capacity import TURNS_AT_ONCE

# The spare ones serve everything but turns. Threads are made on demand, so idle ones cost nothing.
THREADS_PER_PROCESS = TURNS_AT_ONCE + 128
# Idle ones count too, and past it not even a refusal is sent.
CONNECTIONS_PER_PROCESS = 4096


def main(address: str, port: int) -> None:
    gc.disable()
    import_module("shopagent_site.wsgi")
    _warm_up()
    if sys.platform == "linux":
        # granian has no option for this. Elsewhere, system libraries do not survive a fork.
        WorkerProcess._spawn_method = "fork"
    # Otherwise each worker's garbage collector would write to, and so copy, every shared page.
    gc.freeze()
    # Waiting turns outlive the young collections, so those are made rare, and full ones are not.
    gc.set_threshold(10_000, 1, 1)
    gc.enable()
    Granian(
        "shopagent_site.wsgi:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=settings.SHOPAGENT_WEB_PROCESSES,
        blocking_threads=THREADS_PER_PROCESS,
        backpressure=CONNECTIONS_PER_PROCESS,
        respawn_failed_workers=True,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING,
    ).serve()


def _warm_up() -> None:
    """Nothing here may leave a thread running: it would not survive the fork."""
    from conversations.intents import learner
    from conversations.widget import live_settings
    from policies.ranking.thesaurus import shipped_thesaurus
    from policies.retrieval import corpus_of
    from policies.versions import current_version

    get_resolver().url_patterns  # noqa: B018
    learner.prepare()
    if settings.AGENT_MODEL:
        import_module("conversations.engines.llm.engine")
    shipped_thesaurus()
    # `serve` migrates meanwhile, and closes our standard input when the database is ready.
    sys.stdin.read()
    # With the database down, the server must still start, to say so at /healthz.
    with suppress(db.Error):
        live_settings.current()
        corpus_of(current_version(timezone.now()))
    # No open connection may cross the fork.
    db.connection.close()
    db.connection.close_pool()  # type: ignore[attr-defined]


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
