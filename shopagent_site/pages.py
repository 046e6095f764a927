"""Pages that stand outside the admin."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from unfold.settings import get_config


def home(request: HttpRequest) -> HttpResponse:
    return redirect("/demo/" if settings.SHOPAGENT_DEMO else "admin:index")


def plain_page(
    request: HttpRequest, template: str, status: int = 200, **context: Any
) -> HttpResponse:
    """Render in the admin's look without the database, which may be the thing that failed."""
    config = get_config()
    frame = {name.lower(): config[name] for name in ("SITE_TITLE", "SITE_FAVICONS", "COLORS")}
    return render(request, template, frame | context, status=status)


def notice(request: HttpRequest, status: int, title: object, text: object) -> HttpResponse:
    return plain_page(request, "site/notice.html", status, title=title, text=text)
