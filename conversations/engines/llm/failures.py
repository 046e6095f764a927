"""The ways in which a call to the model fails, and what each means for the next one."""

import math
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import StrEnum
from typing import Any

from django.utils import timezone


class Cause(StrEnum):
    CONNECTION = "connection"
    TIMEOUT = "timeout"
    SERVER = "server"
    RATE_LIMIT = "rate_limit"
    BILLING = "billing"
    KEY = "key"
    NOT_FOUND = "not_found"
    REJECTED = "rejected"
    MALFORMED = "malformed"
    ENDED_EARLY = "ended_early"
    CUT_OFF = "cut_off"
    FILTERED = "filtered"


MAY_PASS = {Cause.CONNECTION, Cause.SERVER, Cause.RATE_LIMIT, Cause.MALFORMED, Cause.ENDED_EARLY}
# One buyer's message can bring these about, so they must not shut the model off for everybody.
OF_ONE_REQUEST = {Cause.REJECTED, Cause.CUT_OFF, Cause.FILTERED}
NEEDS_STAFF = {Cause.BILLING, Cause.KEY, Cause.NOT_FOUND}

BILLING_CODES = {
    "Arrearage",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
}
STATUS_CAUSES = {
    401: Cause.KEY,
    402: Cause.BILLING,
    403: Cause.KEY,
    404: Cause.NOT_FOUND,
    405: Cause.NOT_FOUND,
    408: Cause.SERVER,
    409: Cause.SERVER,
    429: Cause.RATE_LIMIT,
}


class ModelFailure(Exception):
    def __init__(self, cause: Cause, message: str, *, retry_after: float = 0) -> None:
        super().__init__(message)
        self.cause = cause
        self.message = message
        self.retry_after = retry_after


def refusal(
    status: int, headers: Mapping[str, str], body: Any, *, quota_clears: bool
) -> ModelFailure:
    """Read an HTTP error. Its body may be an object, a list of them (Gemini), or any text."""
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error", error)
    fields = error if isinstance(error, dict) else {"message": error}
    codes = {str(fields.get("type")), str(fields.get("code"))}
    if codes & BILLING_CODES or ("insufficient_quota" in codes and not quota_clears):
        cause = Cause.BILLING
    elif status < 400:
        # A redirect is not followed: the buyer's words go to the configured address alone.
        cause = Cause.NOT_FOUND
    else:
        cause = STATUS_CAUSES.get(status, Cause.SERVER if status >= 500 else Cause.REJECTED)
    message = f"HTTP {status}: {fields.get('message') or error or ''}".rstrip(": ")
    return ModelFailure(cause, message, retry_after=_retry_after(headers))


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) / per_second):
                return seconds
    with suppress(ValueError, TypeError, OverflowError):
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
        return (moment - timezone.now()).total_seconds()
    return 0
