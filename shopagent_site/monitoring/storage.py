"""Whether the database has room to grow."""

import shutil
from enum import StrEnum

from django.conf import settings
from django.db import OperationalError, connection, transaction

FULL_BELOW = 2**20
LOW_BELOW, LOW_SHARE = 2**30, 0.1
DISK_FULL = "53100"


class Storage(StrEnum):
    OK = "ok"
    LOW = "low"
    FULL = "full"


def storage() -> Storage:
    if connection.vendor == "postgresql":
        return _of_postgresql()
    volume = shutil.disk_usage(settings.DATA_DIR)
    if volume.free < FULL_BELOW:
        return Storage.FULL
    return Storage.LOW if volume.free < min(LOW_BELOW, volume.total * LOW_SHARE) else Storage.OK


def _of_postgresql() -> Storage:
    """It does not tell its free space, so it is made to spill a few pages to a temporary file."""
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL work_mem = '64kB'")
            cursor.execute("SELECT count(*) FROM generate_series(1, 5000)")
            transaction.set_rollback(True)
    except OperationalError as error:
        if getattr(error.__cause__, "sqlstate", None) == DISK_FULL:
            return Storage.FULL
        raise
    return Storage.OK
