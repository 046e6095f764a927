"""The real settings, on a throwaway data folder and with nothing taken from the developer's own."""

import atexit
import os
import shutil
import tempfile
from contextlib import chdir

from shopagent_site.translations import compile_catalogues

compile_catalogues()

scratch = tempfile.mkdtemp(prefix="shopagent-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)

for name in [name for name in os.environ if name.startswith(("AGENT_", "SHOPAGENT_"))]:
    del os.environ[name]
os.environ["SHOPAGENT_DATA_DIR"] = scratch
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

with chdir(scratch):
    from shopagent_site.settings import *  # noqa: F403
    from shopagent_site.settings import DATABASES

# SQLite gets a file, as in production, so that threads and workers can share it.
DATABASES["default"]["TEST"] = {
    "NAME": f"shopagent_test_{os.getpid()}"
    if os.environ["DATABASE_URL"]
    else f"{scratch}/shopagent.sqlite3"
}
# Never, so that query counts do not depend on the clock and no test inherits another's edits.
STAFF_EDITS_CHECK_SECONDS = float("inf")
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# PostgreSQL cannot drop the test database while an idle thread still holds a connection to it.
DATABASES["default"]["CONN_MAX_AGE"] = 0
