import logging
from collections.abc import Callable

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone

from conversations.rollouts import live_release
from shopagent_site.monitoring import heartbeat
from shopagent_site.monitoring.storage import Storage, storage
from tools.models import Mode, Shop
from tools.registry import TOOLS

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponse]


def health_check(get_response: Handler) -> Handler:
    """Answers /healthz ahead of the host and HTTPS checks, since probes come by bare address."""

    def middleware(request: HttpRequest) -> HttpResponse:
        return _health() if request.path_info == "/healthz" else get_response(request)

    return middleware


def _health() -> HttpResponse:
    mode: str | None
    try:
        mode, beat, model = Shop.live().mode, heartbeat.last_beat(), live_release().model
        room: Storage | None = storage()
    except DatabaseError as error:
        logger.error("The health check cannot read the database: %s", error)
        mode, beat, model, room = None, None, settings.AGENT_MODEL, None
    can_serve = room in (Storage.OK, Storage.LOW)
    report = {
        "status": "ok" if can_serve else "unavailable",
        "tools": list(TOOLS),
        "mode": mode,
        "write_enabled": mode in (Mode.REVIEW, Mode.AUTO),
        "engine": "llm" if model else "builtin",
        "worker": "running" if heartbeat.is_recent(beat) else "stopped",
        "storage": room,
    }
    return JsonResponse(
        report, status=200 if can_serve else 503, headers={"Cache-Control": "no-store"}
    )


def shop_time_zone(get_response: Handler) -> Handler:
    """Staff read and enter every time in the shop's own zone."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/admin/"):
            return get_response(request)
        with timezone.override(Shop.live().zone):
            return get_response(request)

    return middleware
