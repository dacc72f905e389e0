"""What SQL says of an index at one moment. Every search and every sync starts by asking."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from django.db import connection
from xxhash import xxh32_hexdigest

from search.errors import IndexLost
from search.models import IndexState
from search.schema import Index
from search.store.disk import files
from search.store.reader import Reader
from search.store.redis import feed
from search.store.redis.keys import Keys

LARGE_WRITE = 100
"""Changes. So many take long enough to index that a list would visibly disagree with its rows."""
_PENDING = "FROM search_pendingchange WHERE name = state.name AND held = %s"
_STATUS = f"""
    SELECT installation || {{identity}}, generation, signature, size, revision, awaited,
        fields_version, rebuild_wanted, job, task,
        (SELECT MIN(id) {_PENDING}), (SELECT MAX(id) {_PENDING})
    FROM search_indexstate state WHERE name = %s
"""
_POSTGRES_IDENTITY = """
    tableoid || ' ' || (SELECT oid FROM pg_database WHERE datname = current_database())
"""


class Status(NamedTuple):
    """An `IndexState`, with the ids of the index's first and last pending changes."""

    namespace: str = ""
    """Starts the index's keys, and names its folder. A copy of the database gets another."""
    generation: str = ""
    signature: str = ""
    size: int = 0
    revision: str = ""
    awaited: int = 0
    fields_version: str = ""
    rebuild_wanted: bool = False
    job: str = ""
    task: str = ""
    first_pending: int | None = None
    last_pending: int | None = None

    @classmethod
    def of(cls, index: Index) -> Status:
        """This also gives the index the run-time fields of that moment."""
        # Every keystroke asks, and the ORM would take longer than the search.
        with connection.cursor() as cursor:
            cursor.execute(
                _STATUS.format(identity=_database_identity()), (False, False, index.name)
            )
            identity, *others = cursor.fetchone() or [""]
        status = cls(xxh32_hexdigest(identity.encode()), *others)
        if index.runtime_fields and index.fields_version != status.fields_version:
            index.define(index.runtime_fields(), index.renamed_values())
            index.fields_version = status.fields_version
            Reader.forget(index)  # It has put values in the order of their choices.
        return status

    @property
    def keys(self) -> Keys:
        return Keys(self.namespace, self.generation)

    def is_pending(self, up_to: int | None) -> bool:
        """Whether the change with this id, or an earlier one, has yet to be indexed."""
        return self.first_pending is not None and self.first_pending <= (up_to or 0)

    @property
    def is_awaited(self) -> bool:
        """Whether searches must wait for the pending changes, even with their writer at work."""
        backlog = (self.last_pending or 0) - (self.first_pending or 0)
        return backlog >= LARGE_WRITE or self.is_pending(up_to=self.awaited)

    def is_in_redis(self) -> bool:
        return feed.has(self.keys, self.revision)

    def require_built(self, index: Index) -> Status:
        if self.signature != index.signature:
            raise IndexLost
        return self


def _database_identity() -> str:
    """SQL for a value that `pg_dump` and `cp` do not copy."""
    if connection.vendor == "postgresql":
        return _POSTGRES_IDENTITY
    file = Path(connection.settings_dict["NAME"])
    return str(file.stat().st_ino if file.exists() else 0)


def create_state(index: Index) -> None:
    """Upkeep calls it, since a search writes nothing."""
    IndexState.objects.get_or_create(name=index.name)


def current(index: Index) -> tuple[Status, Reader]:
    """With a reader that has every write in Redis, confirmed in SQL or not."""

    @files.damage_as_loss()
    def attempt() -> tuple[Status, Reader]:
        status = Status.of(index).require_built(index)
        reader = Reader.of(index, status.keys)
        reader.refresh(status.revision)
        return status, reader

    try:
        return attempt()
    except IndexLost:
        if not Status.of(index).is_in_redis():
            raise
        Reader.forget(index)  # The fault is the reader's own, or a rebuild has just finished.
        return attempt()
