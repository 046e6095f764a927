"""The backup file: a ZIP of the database's dump, and a manifest with the secrets."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from django_q.conf import Conf
from pydantic import AwareDatetime, BaseModel, ValidationError

from shopagent_site import environment
from shopagent_site.backups.dumps import DUMPS
from shopagent_site.secrets import replace_secret
from tools.models import Mode, Shop

MANIFEST = "manifest.json"
# Part of the load itself, so that a restore which is cut short leaves nothing that can pay.
STOP_PAYING = f"UPDATE {Shop._meta.db_table} SET mode = '{Mode.READ_ONLY}'"


class Manifest(BaseModel):
    taken_at: AwareDatetime
    database: Literal["sqlite", "postgresql"]
    migrations: set[tuple[str, str]]
    secrets: dict[Literal["django", "buyer"], str]


def write_backup(target: Path) -> None:
    """The file appears whole or not at all, readable by its owner only."""
    if target.exists():
        raise CommandError(f"{target} exists already. Name a new file.")
    Shop.live()
    manifest = Manifest.model_validate(
        {
            "taken_at": timezone.now(),
            "database": connection.vendor,
            "migrations": set(MigrationLoader(connection).applied_migrations),
            "secrets": {"django": settings.SECRET_KEY, "buyer": settings.SHOPAGENT_BUYER_SECRET},
        }
    )
    database = DUMPS[connection.vendor]
    with _scratch(target.parent, failure=f"Cannot write {target}") as folder:
        dump, draft = folder / database.member, folder / "backup.zip"
        database.dump(dump)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(MANIFEST, manifest.model_dump_json())
                archive.write(dump, database.member)
            file.flush()
            os.fsync(file)
        draft.rename(target)


def restore_backup(source: Path, *, read_only: bool) -> Manifest:
    """Fill an empty database, put the secrets back and migrate."""
    if connection.introspection.table_names():
        raise CommandError(
            f"The database {connection.settings_dict['NAME']} is not empty, and is never "
            "overwritten. Point SHOPAGENT_DATA_DIR at a new folder, or DATABASE_URL at a new "
            "database."
        )
    database = DUMPS[connection.vendor]
    with _scratch(settings.DATA_DIR, failure=f"Cannot restore {source}") as folder:
        try:
            with ZipFile(source) as archive:
                manifest = Manifest.model_validate_json(archive.read(MANIFEST))
                _require_usable(manifest)
                dump = Path(archive.extract(database.member, folder))
        except (BadZipFile, EOFError, KeyError, ValidationError, zlib.error):
            raise CommandError(f"{source} is damaged, or is not a ShopAgent backup.") from None
        connection.close()
        database.load(dump, then=STOP_PAYING if read_only else "")
        for name, secret in manifest.secrets.items():
            replace_secret(settings.DATA_DIR, name, secret)
    # Tasks that this process queues must be signed with the key that the workers will have.
    Conf.SECRET_KEY = environment.secret("SHOPAGENT_SECRET_KEY") or manifest.secrets["django"]
    call_command("migrate", interactive=False, verbosity=0)
    return manifest


def _require_usable(manifest: Manifest) -> None:
    if manifest.database != connection.vendor:
        remedy = "Unset" if manifest.database == "sqlite" else "Set"
        raise CommandError(
            f"This backup is of a {manifest.database} database. {remedy} DATABASE_URL."
        )
    if manifest.migrations - set(MigrationLoader(None).disk_migrations):
        raise CommandError("This backup is from a newer version of ShopAgent. Upgrade first.")


@contextmanager
def _scratch(parent: Path, *, failure: str) -> Iterator[Path]:
    """A private folder on the disk where its contents are going."""
    try:
        with TemporaryDirectory(prefix=".shopagent-", dir=parent) as folder:
            yield Path(folder).resolve()
    except (OSError, sqlite3.Error) as error:
        raise CommandError(f"{failure}: {getattr(error, 'strerror', None) or error}.") from None
