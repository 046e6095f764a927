"""What the admin's own views share: a permission check, a form's round trip and a download."""

from collections.abc import Callable, Iterable
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from tools.errors import ShopError


def require(request: HttpRequest, *permissions: str) -> None:
    if not request.user.has_perms(permissions):
        raise PermissionDenied


def bound(form: type[forms.Form], request: HttpRequest, **initial: Any) -> forms.Form:
    data, files = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    return form(data, files, initial=initial, label_suffix="")


def submit(form: forms.Form, act: Callable[..., HttpResponse]) -> HttpResponse | None:
    """Act on a valid form's data. None if the form is to be shown, with any refusal on it."""
    if form.is_valid():
        try:
            return act(**form.cleaned_data)
        except ShopError as error:
            form.add_error(None, str(error))
    return None


def download(name: str, content_type: str, parts: Iterable[str]) -> HttpResponse:
    return HttpResponse(
        "".join(parts),
        content_type=f"{content_type}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
