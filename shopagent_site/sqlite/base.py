"""Django's SQLite backend, with every transaction and every lone write taking its turn.

A commit is on disk before it returns, as with `synchronous=FULL`. But FULL syncs while it holds the
write lock, which caps the whole site at one commit for each sync. Here a writer gives up its turn
first and then syncs the log itself, so writers that finish together share one wait for the disk.
"""

import logging
import os
import re
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any, ClassVar

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from shopagent_site.sqlite.pool import Pool
from shopagent_site.sqlite.write_queue import WriteQueue, queue_for
from tools.pacing import pausing

logger = logging.getLogger(__name__)

READ = re.compile(r"\s*(SELECT|PRAGMA|EXPLAIN)\b", re.IGNORECASE)
# Any write empties every other connection's cache, so each gets only 256 KB.
# Without `secure_delete`, which only some builds turn on, erased text would stay in free pages.
# A checkpoint syncs twice under the write lock, and by default one would come every 30 turns.
PRAGMAS = (
    "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA cache_size=-256; "
    "PRAGMA secure_delete=ON; PRAGMA wal_autocheckpoint=4096"
)
WAIT_FOR_READERS, PAUSE_FOR_READERS = 0.05, 0.5


class QueuedCursor(base.SQLiteCursorWrapper):
    db: "DatabaseWrapper"

    def execute(self, query: str, params: Any = None) -> Any:
        if READ.match(query):
            return super().execute(query, params)
        return self._write(super().execute, query, params)

    def executemany(self, query: str, param_list: Any) -> Any:
        return self._write(super().executemany, query, param_list)

    def convert_query(self, query: str, *, param_names: list[str] | None = None) -> str:
        if param_names is None and "%%" not in query:
            # The base class's regular expression is slow on the ORM's long statements.
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self.db.end_turn_if_done()

    def _write(self, run: Callable[[str, Any], Any], query: str, params: Any) -> Any:
        self.db.take_turn()
        rows_are_waiting = False
        try:
            run(query, params)
            # INSERT ... RETURNING commits only once its rows are read, so close() ends that turn.
            rows_are_waiting = self.description is not None
        finally:
            if not rows_are_waiting:
                self.db.end_turn_if_done()
        return self


class DatabaseWrapper(base.DatabaseWrapper):
    _pools: ClassVar[dict[str, Pool]] = {}
    _queue: WriteQueue | None = None

    def get_connection_params(self) -> dict[str, Any]:
        params = super().get_connection_params()
        self.transaction_mode, self.init_commands = "IMMEDIATE", PRAGMAS.split(";")
        params.pop("pool", None)
        return params

    @property
    def pool(self) -> Pool | None:
        """Set up and used as the PostgreSQL backend's is."""
        name, options = self.settings_dict["NAME"], self.settings_dict["OPTIONS"].get("pool")
        if not options:
            return None
        return self._pools.get(name) or self._pools.setdefault(name, Pool(options["max_size"]))

    def close_pool(self) -> None:
        if pool := self._pools.pop(self.settings_dict["NAME"], None):
            pool.close()

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connect = partial(super().get_new_connection, conn_params)
        return self.pool.take(connect) if self.pool else connect()

    def _close(self) -> None:
        if not (self.pool and self.connection):
            return super()._close()  # type: ignore[misc]
        connection, self.connection = self.connection, None
        return self.pool.give_back(connection)

    def take_turn(self) -> None:
        self._queue = queue_for(str(self.settings_dict["NAME"]))
        if self._queue.holder is not self:
            self._queue.enter(self, self.settings_dict["OPTIONS"]["timeout"])

    def end_turn_if_done(self) -> None:
        if self._queue and self._queue.holder is self and not self.connection.in_transaction:
            self._queue.leave()
            self._sync_log()

    def empty_log(self) -> None:
        """The log holds old versions of pages, with whatever has been erased from them since."""
        deadline = time.monotonic() + self.settings_dict["OPTIONS"]["timeout"]
        while not self._truncate_log():
            if time.monotonic() >= deadline:
                logger.warning("A long read kept the database's log from being emptied.")
                return
            time.sleep(PAUSE_FOR_READERS)

    def _truncate_log(self) -> bool:
        """No writer gets a turn while this waits for readers, and a backup reads for minutes."""
        self.ensure_connection()
        name = self.settings_dict["NAME"]
        with closing(sqlite3.connect(name, timeout=WAIT_FOR_READERS)) as impatient:
            self.take_turn()
            try:
                busy, *_pages = impatient.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            finally:
                self.end_turn_if_done()
        return not busy

    def _sync_log(self) -> None:
        # SQLite keeps its locks on other files, so closing this one cannot drop them.
        try:
            log = os.open(f"{self.settings_dict['NAME']}-wal", os.O_RDONLY)
            try:
                with pausing():
                    os.fsync(log)
            finally:
                os.close(log)
        except OSError as error:
            raise OperationalError(f"The commit may not have reached the disk: {error}") from error

    def create_cursor(self, name: str | None = None) -> QueuedCursor:
        cursor = self.connection.cursor(factory=QueuedCursor)
        cursor.db = self
        return cursor

    def commit(self) -> None:
        try:
            super().commit()
        finally:
            self.end_turn_if_done()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self.end_turn_if_done()

    def close(self) -> None:
        # Closing would roll back too, but a closed connection cannot be asked if it is done.
        if self._queue and self._queue.holder is self:
            self.connection.rollback()
            self.end_turn_if_done()
        super().close()
