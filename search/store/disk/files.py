"""This machine's copies of an index's files, and the compressed originals in SQL.

The copies are a cache. One that is missing or damaged is made again, so servers share no disk.
The originals are large and seldom read, which is why they are not in Redis's memory.
"""

import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from django.conf import settings
from filelock import FileLock
from more_itertools import sliced
from platformdirs import user_cache_path
from zstandard import ZstdError

from search.errors import CatchingUp, IndexLost, Unavailable
from search.models import FilePart
from search.store.disk import mapped, packing
from search.store.disk.mapped import MappedFile
from search.store.disk.packing import Arrays

PART_BYTES = 4 << 20
LOCK = "lock"
ATTEMPTS = 3

are_private = ContextVar("are_private", default=False)
"""Whether to map copies that nothing else can reach."""
_may_copy = ContextVar("may_copy", default=True)


def root() -> Path:
    return Path(getattr(settings, "SEARCH_INDEX_DIR", None) or user_cache_path("flyswat"))


@contextmanager
def folder(namespace: str) -> Iterator[Path]:
    """An index's folder. Within, trouble with the disk comes out as Unavailable."""
    try:
        (path := root() / namespace).mkdir(mode=0o700, parents=True, exist_ok=True)
        yield path
    except OSError as error:
        message = f"Search is unavailable: it cannot keep its files. {error.strerror}."
        raise Unavailable(message) from error


@contextmanager
def damage_as_loss() -> Iterator[None]:
    """A file that is damaged while it is read can cause any error. That comes out as IndexLost."""
    try:
        yield
    except Exception as error:
        if isinstance(error, Unavailable) or not mapped.has_new_damage():
            raise
        raise IndexLost from error


@contextmanager
def read_only() -> Iterator[None]:
    """Within, a file that would have to be made raises CatchingUp."""
    token = _may_copy.set(False)
    try:
        yield
    finally:
        _may_copy.reset(token)


def local_copy(
    namespace: str, name: str, make: Callable[[], Arrays], *, editable: bool = False
) -> MappedFile:
    """`make` is called only if this machine has no sound copy."""
    path = root() / namespace / name
    open_it = partial(MappedFile, path, editable=editable, private=are_private.get())
    with suppress(OSError, ValueError):
        return open_it()
    if not _may_copy.get():
        raise CatchingUp
    with folder(namespace), FileLock(path.with_name(LOCK)):
        for _ in range(ATTEMPTS):
            with suppress(FileNotFoundError, ValueError):  # Another process may have made it.
                return open_it()
            with suppress(FileNotFoundError):
                mapped.write(path, make())
    raise Unavailable("Search is unavailable: its files are damaged as soon as they are made.")


def local_names(namespace: str) -> set[str]:
    return {path.name for path in (root() / namespace).glob("*")} - {LOCK}


def local_size(namespace: str) -> int:
    size = 0
    for name in local_names(namespace):
        with suppress(FileNotFoundError):
            size += (root() / namespace / name).stat().st_size
    return size


def delete_copies(namespace: str, names: Collection[str]) -> None:
    """A process that has one of them mapped can go on reading it."""
    with folder(namespace) as path, FileLock(path / LOCK):
        for name in names:
            (path / name).unlink(missing_ok=True)


def store(namespace: str, name: str, compressed: bytes) -> None:
    """In parts, so that other writers get their turns."""
    parts = list(sliced(compressed, PART_BYTES))
    for place, data in enumerate(parts):
        following = len(parts) - 1 - place
        FilePart.objects.create(namespace=namespace, name=name, following=following, data=data)


def fetch(namespace: str, name: str) -> Arrays:
    parts = FilePart.objects.filter(namespace=namespace, name=name)
    found = dict(parts.values_list("following", "data"))
    if 0 not in found:
        raise IndexLost
    try:
        return packing.decompress(b"".join(found[each] for each in sorted(found, reverse=True)))
    except ZstdError as error:
        raise IndexLost from error


def stored_names(namespace: str, *, whole: bool = False) -> set[str]:
    parts = FilePart.objects.filter(namespace=namespace)
    return set((parts.filter(following=0) if whole else parts).values_list("name", flat=True))


def delete(namespace: str, names: Collection[str]) -> None:
    for name in names:
        FilePart.objects.filter(namespace=namespace, name=name).delete()
    delete_copies(namespace, names)


def delete_all(namespace: str) -> None:
    FilePart.objects.filter(namespace=namespace).delete()
    shutil.rmtree(root() / namespace, ignore_errors=True)
