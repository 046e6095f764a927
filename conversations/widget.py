"""How the widget looks, and which sites' pages may use it."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from corsheaders.middleware import ACCESS_CONTROL_ALLOW_ORIGIN, CorsMiddleware
from django.db import transaction
from django.db.models import Manager
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from conversations.models import WidgetSettings
from conversations.staff_edits import Watch
from tools import audit
from tools.errors import InvalidInput
from tools.models import Actor, Shop
from tools.shops import lock_shop

USUAL_PORTS = {"http": 80, "https": 443}


def stored_settings() -> WidgetSettings:
    return WidgetSettings.objects.first() or WidgetSettings()


@transaction.atomic
def update_widget(*, actor: Actor, **changes: Any) -> None:
    shop, widget = lock_shop(Shop.live()), stored_settings()
    changed = {name: value for name, value in changes.items() if getattr(widget, name) != value}
    if changed:
        for name, value in changed.items():
            setattr(widget, name, value)
        widget.save()
        audit.record(shop, "widget_changed", actor=actor, **changed)


def origin_of(address: str) -> str:
    """A page's address, cut and spelt as a browser gives it in the `Origin` header."""
    with suppress(ValueError):
        url = urlsplit(address if "://" in address else f"https://{address}")
        host = (url.hostname or "").encode("idna").decode()
        if url.scheme in USUAL_PORTS and re.fullmatch(r"[a-z0-9_.-]+|[0-9a-f:]+", host):
            port = "" if url.port in (None, USUAL_PORTS[url.scheme]) else f":{url.port}"
            return f"{url.scheme}://{f'[{host}]' if ':' in host else host}{port}"
    raise InvalidInput(
        _("“%(address)s” is not a site's address. Write it like https://shop.example.")
        % {"address": address}
    )


class LiveSettings:
    def __init__(self) -> None:
        self.row = WidgetSettings()
        self.watch = Watch("conversations.WidgetSettings", stamp="edited_at", reload=self.reload)

    def current(self) -> WidgetSettings:
        self.watch.check()
        return self.row

    def reload(self, rows: Manager[WidgetSettings]) -> None:
        self.row = stored_settings()


live_settings = LiveSettings()


@require_safe
def appearance(request: HttpRequest) -> JsonResponse:
    """Read by the widget as it starts, so that a change needs no new snippet."""
    widget = live_settings.current()
    return JsonResponse(
        {"color": widget.color, "greetings": {"en": widget.greeting_en, "zh": widget.greeting_zh}},
        headers={"Cache-Control": "max-age=60", ACCESS_CONTROL_ALLOW_ORIGIN: "*"},
    )


class AllowedSitesMiddleware(CorsMiddleware):
    """The settings allow every origin, and this takes that back from those that are not listed."""

    def add_response_headers(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        is_public = ACCESS_CONTROL_ALLOW_ORIGIN in response
        super().add_response_headers(request, response)
        if not is_public and ACCESS_CONTROL_ALLOW_ORIGIN in response:
            origins = live_settings.current().origins
            if origins and request.headers["Origin"] not in origins:
                del response[ACCESS_CONTROL_ALLOW_ORIGIN]
        return response
