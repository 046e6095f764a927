"""How many turns one web process runs at once.

A turn holds a thread while the model thinks. Without a limit, a slow model would take every thread,
and leave none for the admin, the health check or the shop's own calls.
"""

from threading import BoundedSemaphore

from django.utils.translation import gettext_lazy as _
from rest_framework.exceptions import APIException

TURNS_AT_ONCE = 512

_places = BoundedSemaphore(TURNS_AT_ONCE)


class Busy(APIException):
    status_code = 503
    default_code = "busy"
    default_detail = _("The server is busy, and has not stored this message. Send it again soon.")
    # DRF sends it as `Retry-After`.
    wait = 2


def take_place() -> None:
    if not _places.acquire(blocking=False):
        raise Busy


def leave_place() -> None:
    _places.release()
