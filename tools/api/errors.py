"""One shape for every refusal: JSON with `code` and `detail`."""

from typing import Any

import pydantic
from django.core.exceptions import RequestDataTooBig
from rest_framework import exceptions, views
from rest_framework.response import Response

from tools.errors import Conflict, InvalidInput, NotEligible, NotFound, ShopError
from tools.validation import describe

STATUSES = {InvalidInput: 400, NotFound: 404, Conflict: 409, NotEligible: 409}


def refusal(code: str, detail: object, status: int) -> Response:
    return Response({"code": code, "detail": str(detail)}, status=status)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, ShopError):
        return refusal(error.code, error, STATUSES[type(error)])
    if isinstance(error, pydantic.ValidationError):
        return refusal(InvalidInput.code, describe(error), 400)
    if isinstance(error, RequestDataTooBig):
        return refusal("too_large", "The request's body is too large.", 413)

    response = views.exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        response.data = {"code": InvalidInput.code, "detail": _flatten(error.detail)}
    else:
        detail = response.data["detail"]
        response.data = {"code": detail.code, "detail": str(detail)}
    return response


def _flatten(detail: Any) -> str:
    if isinstance(detail, dict):
        return "; ".join(f"{field}: {_flatten(faults)}" for field, faults in detail.items())
    if isinstance(detail, list):
        return " ".join(map(_flatten, detail))
    return str(detail)
