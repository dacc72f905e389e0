"""What SQL remembers about each index. It commits and rolls back with the rows themselves."""

from django.db import models
from django.utils.crypto import get_random_string


def new_installation() -> str:
    return get_random_string(10)


class Task(models.TextChoices):
    REBUILD = "rebuild"
    IMPORT = "import"


class IndexState(models.Model):
    name = models.CharField(primary_key=True, max_length=100)
    # A part of the index's namespace, so that installations can share a Redis.
    installation = models.CharField(max_length=10, default=new_installation)
    # Where the live build is, the schema that it was built for, and how many rows it had then.
    namespace = models.CharField(max_length=10, blank=True)
    generation = models.CharField(max_length=10, blank=True)
    signature = models.CharField(max_length=16, blank=True)
    size = models.PositiveBigIntegerField(default=0)
    # The last write to Redis whose pending changes were deleted. A Redis without it is behind.
    revision = models.CharField(max_length=40, blank=True)
    # Searches wait for the pending changes up to this id: a writer gave up, or they are many.
    awaited = models.PositiveBigIntegerField(default=0)
    # Changes whenever the fields that are defined at run time do.
    fields_version = models.CharField(max_length=10, blank=True)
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
    # What may differ, with commas between. Blank means anything.
    paths = models.TextField(blank=True)
    # The live index has it. It is kept for the one that a rebuild is making.
    held = models.BooleanField(default=False)
    # The rebuild that began after this was committed, and so includes it.
    covered_by = models.CharField(max_length=10, blank=True)

    class Meta:
        indexes = (models.Index(fields=("name", "held", "id"), name="search_pending"),)

    def __str__(self) -> str:
        return f"{self.name} {self.key}"


class Embedding(models.Model):
    """The model's vector for a text. It outlasts restarts and rebuilds."""

    # A hash of the index's name, the model and the text.
    digest = models.BigIntegerField(primary_key=True)
    name = models.CharField(max_length=100)
    vector = models.BinaryField()

    def __str__(self) -> str:
        return f"{self.name} {self.digest}"


class FilePart(models.Model):
    """Part of a compressed file of an index, from which each machine makes its own copy."""

    namespace = models.CharField(max_length=10)
    name = models.CharField(max_length=100)
    following = models.PositiveIntegerField()  # How many parts come after this one.
    data = models.BinaryField()

    class Meta:
        indexes = (models.Index(fields=("namespace", "name"), name="search_file"),)

    def __str__(self) -> str:
        return self.name
