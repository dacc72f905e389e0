"""Tells a full disk from other failures of the database or of a temporary file."""

import errno
import sqlite3

from django.db import IntegrityError

POSTGRESQL_DISK_FULL = "53100"


def explain(error: BaseException | None) -> str:
    """What to tell the person whose request failed."""
    if isinstance(error, IntegrityError):
        return "Someone else has just changed or deleted something that this needs. Try again."
    # The first error counts: rolling back after a full disk can fail in words of its own.
    while error:
        if (
            getattr(error, "sqlstate", None) == POSTGRESQL_DISK_FULL
            or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
            or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        ):
            return "The server’s disk is full. Tell its administrator, and then try again."
        error = error.__context__
    return "The server cannot reach or write to its storage. Try again shortly."
