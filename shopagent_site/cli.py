"""The `shopagent` command: Django's own, with set-up mistakes told in one line."""

import os
import sys

from django import db
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from shopagent_site.translations import compile_catalogues


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shopagent_site.settings")
    if sys.argv[1:2] in (["demo"], ["serve"]):
        # In the environment, so that settings see it as they load and child processes inherit it.
        os.environ["SHOPAGENT_DEMO"] = "1" if sys.argv[1] == "demo" else "0"
    compile_catalogues()
    try:
        # Django would put off a settings error, and report an unknown command in its place.
        settings.INSTALLED_APPS  # noqa: B018
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")
    except db.Error:
        if problem := _database_problem():
            sys.exit(f"Error: {problem}")
        raise
    except KeyboardInterrupt:
        sys.exit(130)


def _database_problem() -> str | None:
    from django.db.migrations.executor import MigrationExecutor

    db.connection.close()
    try:
        executor = MigrationExecutor(db.connection)
    except db.Error as error:
        name = db.connection.settings_dict["NAME"]
        place = "DATABASE_URL" if db.connection.vendor == "postgresql" else name
        return f"Cannot use the database at {place}: {' '.join(str(error).split())}"
    is_migrating = sys.argv[1] in ("migrate", "serve", "demo")
    if not is_migrating and executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return "The database is not set up for this version. Run `shopagent migrate` first."
    return None
