"""Django's SQLite backend, with checkpoints that never overlap a write.

Before 3.51.3, SQLite can lose commits or corrupt the file if one connection starts the write-ahead
log afresh just as another starts a checkpoint: https://sqlite.org/wal.html#walresetbug. Its
automatic checkpoints let that happen, and most systems still have such a version.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base, features

LOG_BYTES = 4 * 2**20


class DatabaseFeatures(features.DatabaseFeatures):
    # Django would check this in a transaction, so a thread's first read could wait for a writer.
    supports_json_field = True


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        connection = super().get_new_connection(conn_params)
        connection.execute("PRAGMA wal_autocheckpoint=0")
        # The log's file is cut to this when it starts afresh, so a larger one needs a checkpoint.
        connection.execute(f"PRAGMA journal_size_limit={LOG_BYTES}")
        return connection

    def commit(self) -> None:
        super().commit()
        # The commit stands. If another connection is writing by now, its commit will try again.
        with suppress(OSError, sqlite3.Error):
            if Path(f"{self.settings_dict['NAME']}-wal").stat().st_size > LOG_BYTES:
                self._checkpoint()

    def _checkpoint(self) -> None:
        """A second connection holds the write lock, since no transaction can run a checkpoint."""
        with closing(sqlite3.connect(self.settings_dict["NAME"], timeout=0)) as lock:
            lock.execute("BEGIN IMMEDIATE")
            self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
