"""A consistent copy of each kind of database, and loading it into an empty one."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.core.management import CommandError
from django.db import connection


class SQLite:
    member = "shopagent.sqlite3"

    def dump(self, target: Path) -> None:
        # On a connection of its own this is one long read, for which no writer waits.
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=20)) as live:
            live.execute("VACUUM INTO ?", [str(target)])

    def load(self, source: Path, *, then: str) -> None:
        """All or nothing, with the statement `then` applied before any row can be seen."""
        with (
            closing(sqlite3.connect(source)) as copy,
            closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=20)) as live,
        ):
            copy.executescript(then)
            copy.backup(live)


class PostgreSQL:
    member = "shopagent.sql"

    def dump(self, target: Path) -> None:
        _run("pg_dump", "--no-owner", "--no-privileges", "--encoding=UTF8", f"--file={target}")

    def load(self, source: Path, *, then: str) -> None:
        _run(
            "psql",
            *("--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", f"--file={source}"),
            f"--command=RESET search_path; {then}",
        )


DUMPS: dict[str, SQLite | PostgreSQL] = {"sqlite": SQLite(), "postgresql": PostgreSQL()}


def _run(program: str, *arguments: str) -> None:
    from psycopg.conninfo import make_conninfo

    parameters = connection.get_connection_params()
    # Arguments are visible to every user of the machine, and the environment is not.
    password = parameters.pop("password", None)
    address = make_conninfo(
        **{name: str(value) for name, value in parameters.items() if isinstance(value, str | int)}
    )
    try:
        subprocess.run(
            [program, "--no-password", f"--dbname={address}", *arguments],
            env=os.environ | ({"PGPASSWORD": password} if password else {}),
            capture_output=True,
            text=True,
            check=True,
        )
    except FileNotFoundError:
        raise CommandError(f"{program} is missing. Install PostgreSQL's client tools.") from None
    except subprocess.CalledProcessError as error:
        raise CommandError(f"{program} failed: {' '.join(error.stderr.split())}") from None
