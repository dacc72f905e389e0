"""What SQL remembers about each index. It commits and rolls back with the rows themselves."""

from __future__ import annotations

from typing import NamedTuple

from django.db import connection, models
from django.utils.crypto import get_random_string

from search.errors import IndexLost
from search.schema import Index
from search.store.keys import Keys


def new_installation() -> str:
    return get_random_string(10)


class Task(models.TextChoices):
    REBUILD = "rebuild"
    IMPORT = "import"


class IndexState(models.Model):
    name = models.CharField(primary_key=True, max_length=100)
    # Starts every Redis key, so that installations can share a server.
    installation = models.CharField(max_length=10, default=new_installation)
    # Which build is live, the schema that it was built for, and how many rows it had then.
    generation = models.CharField(max_length=10, blank=True)
    signature = models.CharField(max_length=16, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    # The last write to Redis whose pending changes were deleted. A Redis without it is behind.
    stamp = models.CharField(max_length=40, blank=True)
    rebuild_wanted = models.BooleanField(default=False)
    job = models.CharField(max_length=10, blank=True)
    task = models.CharField(max_length=10, choices=Task, blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)

    class Meta:
        verbose_name = "index"
        verbose_name_plural = "indexes"

    def __str__(self) -> str:
        return self.name


class PendingChange(models.Model):
    """A row that may differ from what Redis has of it."""

    name = models.CharField(max_length=100)
    key = models.TextField()
    # Searches do not wait for it: it is the running job's to deal with.
    held = models.BooleanField(default=False)
    # The rebuild that began after this was committed, and so includes it.
    covered_by = models.CharField(max_length=10, blank=True)

    class Meta:
        indexes = (models.Index(fields=("name", "held", "id"), name="search_pending"),)

    def __str__(self) -> str:
        return f"{self.name} {self.key}"


class Status(NamedTuple):
    """An index's state and the ids of its first and last pending changes, at one moment."""

    installation: str
    generation: str
    signature: str
    size: int
    stamp: str
    job: str
    task: str
    first_pending: int | None
    last_pending: int | None

    @classmethod
    def of(cls, index: Index, *, held: bool = False) -> Status:
        # Every keystroke asks, and the ORM would take longer than the search.
        with connection.cursor() as cursor:
            cursor.execute(_STATUS, (held, held, index.name))
            if row := cursor.fetchone():
                return cls(*row)
        IndexState.objects.get_or_create(name=index.name)
        return cls.of(index, held=held)

    @property
    def keys(self) -> Keys:
        return Keys(self.installation, self.generation)

    def require_built(self, index: Index) -> Status:
        if self.signature != index.signature:
            raise IndexLost
        return self


_PENDING = "FROM search_pendingchange WHERE name = state.name AND held = %s"
_STATUS = f"""
    SELECT installation, generation, signature, size, stamp, job, task,
        (SELECT MIN(id) {_PENDING}), (SELECT MAX(id) {_PENDING})
    FROM search_indexstate state WHERE name = %s
"""
