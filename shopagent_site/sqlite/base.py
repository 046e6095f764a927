"""Django's SQLite backend, with every transaction and every lone write taking its turn."""

import re
from collections.abc import Callable
from typing import Any

from django.db.backends.sqlite3 import base

from shopagent_site.sqlite.write_queue import WriteQueue, queue_for

READ = re.compile(r"\s*(SELECT|PRAGMA|EXPLAIN)\b", re.IGNORECASE)


class QueuedCursor(base.SQLiteCursorWrapper):
    db: "DatabaseWrapper"

    def execute(self, query: str, params: Any = None) -> Any:
        if READ.match(query):
            return super().execute(query, params)
        return self._write(super().execute, query, params)

    def executemany(self, query: str, param_list: Any) -> Any:
        return self._write(super().executemany, query, param_list)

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
    _queue: WriteQueue | None = None

    def take_turn(self) -> None:
        self._queue = queue_for(str(self.settings_dict["NAME"]))
        if self._queue.holder is not self:
            self._queue.enter(self, self.settings_dict["OPTIONS"]["timeout"])

    def end_turn_if_done(self) -> None:
        if self._queue and self._queue.holder is self and not self.connection.in_transaction:
            self._queue.leave()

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
