"""Write down which rows changed, in the transaction that changes them, and index them after it."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction

from search import upkeep
from search.errors import Unavailable
from search.schema import Index

logger = logging.getLogger(__name__)
# A cascade records its rows one at a time, and the ORM would take most of that time.
_INSERT = """
    INSERT INTO search_pendingchange (name, key, paths, held, covered_by)
    VALUES (%s, %s, %s, %s, '')
"""


def record(index: Index, pks: Iterable[Any], paths: Iterable[str] = ()) -> None:
    """With no paths, anything about the rows may have changed."""
    canonical = index.model._meta.pk.to_python  # A UUID has several spellings.
    if keys := [str(canonical(pk)) for pk in dict.fromkeys(pks) if pk is not None]:
        joined = ",".join(sorted(paths))
        with transaction.atomic(savepoint=False), connection.cursor() as cursor:
            cursor.executemany(_INSERT, [(index.name, key, joined, False) for key in keys])
            if not is_uncommitted(index):
                transaction.on_commit(_AfterCommit(index))


def is_uncommitted(index: Index) -> bool:
    """Whether the open transaction, if there is one, has changed any of the index's rows."""
    return any(callback == _AfterCommit(index) for _, callback, _ in connection.run_on_commit)


@dataclass
class _AfterCommit:
    """The changes are safe in SQL by now, so nothing that goes wrong here may fail the save."""

    index: Index

    def __call__(self) -> None:
        try:
            upkeep.after_commit(self.index)
        except Unavailable:
            pass
        except Exception:
            logger.exception("Changes to %s are left waiting.", self.index.name)
