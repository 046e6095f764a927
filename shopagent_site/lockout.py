"""What django-axes needs to know to lock out those who guess passwords."""

import ipaddress
from typing import Any, cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from shopagent_site.pages import notice


def client_address(request: HttpRequest) -> str | None:
    """The address that the API's rate limits see, which heeds SHOPAGENT_PROXIES."""
    try:
        return str(ipaddress.ip_address(BaseThrottle().get_ident(cast(Request, request))))
    except ValueError:
        return request.META.get("REMOTE_ADDR")


def locked_out(request: HttpRequest, *details: Any) -> HttpResponse:
    minutes = settings.AXES_COOLOFF_TIME.seconds // 60
    text = _("Wait %(minutes)s minutes, then try again.") % {"minutes": minutes}
    return notice(request, 429, _("Too many wrong passwords"), text)
