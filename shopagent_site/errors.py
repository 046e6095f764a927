"""The answers to requests that go wrong: JSON under /api, and a page anywhere else."""

import sys

from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _

from shopagent_site.pages import notice
from tools.database import OUTAGES

RETRY_AFTER_SECONDS = 5


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        detail = _(
            "ShopAgent does not answer to this host name. "
            "Set SHOPAGENT_PUBLIC_URL, or add the name to SHOPAGENT_ALLOWED_HOSTS."
        )
        return _error(request, 400, "bad_host", _("Bad request"), detail)
    if isinstance(exception, RequestDataTooBig):
        return _error(request, 413, "too_large", _("Bad request"), _("The request is too large."))
    return _error(request, 400, "bad_request", _("Bad request"), _("The request is malformed."))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = _("Your account is not allowed to do this.")
    return _error(request, 403, "permission_denied", _("Not allowed"), detail)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = _("There is nothing at this address.")
    if _is_api(request) and request.path.endswith("/"):
        detail = _("There is nothing at this address. API routes have no trailing slash.")
    return _error(request, 404, "not_found", _("Not found"), detail)


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OUTAGES):
        detail = _("The database is down, full or too busy. Please try again in a moment.")
        response = _error(request, 503, "unavailable", _("Temporarily unavailable"), detail)
        response["Retry-After"] = RETRY_AFTER_SECONDS
        return response
    detail = _("The cause is in the server's log. Please try again in a moment.")
    return _error(request, 500, "server_error", _("Something went wrong"), detail)


def _is_api(request: HttpRequest) -> bool:
    return f"{request.path_info}/".startswith("/api/")


def _error(request: HttpRequest, status: int, code: str, title: str, detail: str) -> HttpResponse:
    if _is_api(request):
        return JsonResponse({"code": code, "detail": detail}, status=status)
    return notice(request, status, title, detail)
