"""Build a new generation of an index beside the live one, then switch to it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from django.db import transaction
from more_itertools import chunked, constrained_batches

from search.errors import CatchingUp, Unavailable
from search.indexing import analysis, documents, inversion, jobs, sync, updates, workers
from search.indexing.analysis import RowTexts
from search.indexing.status import Status
from search.models import PendingChange, Task
from search.store.columns import LENGTHS, Columns
from search.store.disk import files
from search.store.reader import Reader
from search.store.redis import connection, loader, terms
from search.store.redis.keys import Keys
from search.store.redis.layout import Layout
from search.store.segments.segment import MOST_ROWS, SegmentInfo
from search.store.segments.texts import Texts
from search.text.lexicon import Lexicon, is_spelt

BATCH = 1_000
# The bytes of text in a segment bound a rebuild's memory. Each segment costs a phrase some time.
SEGMENT_A_ROW = 330
SMALLEST_SEGMENT = 8_000_000
LARGEST_SEGMENT = 40_000_000
PREFIX_COST = 2
"""A prefix has a set if gathering its words costs more than this many of the largest SETs."""
WORDS_AT_ONCE = 40_000
FEW_WORDS = 10_000


def rebuild(job: jobs.Job) -> None:
    connection.check_server()
    index = job.index
    pending = PendingChange.objects.filter(name=index.name)
    with transaction.atomic():  # A sync locks the state first too, so the two cannot deadlock.
        job.state.update(task=Task.REBUILD, rebuild_wanted=False)
        pending.update(covered_by=job.keys.generation)
    _leave_former_namespace(job)
    if job.state.exclude(signature=index.signature).exclude(generation="").update(generation=""):
        sweep(job)  # Nothing can read an outdated index, and the new one may need its memory.
    try:
        with files.folder(job.keys.namespace) as folder:
            reader = _Build(job, folder, is_urgent=not Status.of(index).is_in_redis()).run()
        reader.save()
        with transaction.atomic():
            if not job.state.update(
                generation=job.keys.generation,
                signature=index.signature,
                size=reader.columns.size,
                revision=reader.revision,
                task="",
            ):
                raise CatchingUp
            pending.filter(covered_by=job.keys.generation).delete()
            jobs.release_changes(index)
            sync.await_pending(index)
    finally:
        with suppress(Unavailable):
            sweep(job)


def sweep(job: jobs.Job) -> None:
    """Delete what older generations and unfinished rebuilds have left."""

    def in_use() -> set[str]:
        status = Status.of(job.index)
        return {status.generation} | ({status.job} - {job.keys.generation})

    namespace = job.keys.namespace
    names = files.stored_names(namespace) | files.local_names(namespace)
    kept = {*in_use(), "edit"}
    files.delete(namespace, [name for name in names if name.partition("-")[0] not in kept])
    loader.sweep(job.keys, in_use)


def _leave_former_namespace(job: jobs.Job) -> None:
    """This database is a copy. The original may still be using the keys that it had."""
    for name in job.state.exclude(namespace=job.keys.namespace).values_list("namespace", flat=True):
        if name:
            files.delete_all(name)
            if not connection.has_listener((former := Keys(name, "")).upkeep):
                loader.sweep(former, in_use=set)
        job.state.update(namespace=job.keys.namespace, signature="")


class _Build:
    """Reads SQL while workers turn its texts into segments. Then merges those into Redis's sets."""

    def __init__(self, job: jobs.Job, folder: Path, *, is_urgent: bool) -> None:
        self._job, self._index, self._folder = job, job.index, folder
        self._keys = documents.all_keys(job.index)
        self._layout = Layout(len(self._keys))
        self._columns = Columns(job.index, self._layout.capacity)
        self._prefixes: set[str] = set()
        # While there is no index to search, it must not give way to other programs.
        self._niceness = 0 if is_urgent else workers.NICENESS
        self._total = len(self._keys) * 3 // 2  # Storing the sets takes half as long as reading.

    def run(self) -> Reader:
        keys, columns, built = self._job.keys, self._columns, []
        self._job.report(0, self._total)
        for info, compressed in workers.run(self._segments(), self._folder, self._niceness):
            files.store(keys.namespace, info.name, compressed)
            built.append(info)
        texts = Texts(keys, built)
        for segment, _ in texts.segments():
            columns[LENGTHS][segment.rows] = segment.lengths().sum(axis=0)
        lexicon = Lexicon.of({})
        with loader.Loader(keys, self._layout) as store:
            for field, term, rows in inversion.lookup_sets(columns):
                store.add(term, rows, dense=field is None or field in self._index.broad)
            words = map(dict, chunked(self._store_words(store, texts), WORDS_AT_ONCE))
            calls = ((partial(Lexicon.of, some), len(some) > FEW_WORDS) for some in words)
            lexicon.extend(list(workers.run(calls, self._folder, self._niceness)))
            revision = store.finish()
        layout = Layout(self._layout.size, frozenset(self._prefixes))
        return Reader(keys, revision, layout, columns, lexicon, texts)

    def _segments(self) -> Iterator[tuple[Callable[[], tuple[SegmentInfo, bytes]], bool]]:
        size = min(max(len(self._keys) * SEGMENT_A_ROW, SMALLEST_SEGMENT), LARGEST_SEGMENT)
        pieces = constrained_batches(self._read(), size, MOST_ROWS, analysis.volume, strict=False)
        for number, rows in enumerate(pieces):
            path = self._folder / f"{self._job.keys.generation}-texts-{number}"
            call = partial(analysis.analyse_to_file, rows, len(self._index.texts), path)
            yield call, analysis.is_heavy(rows)

    def _read(self) -> Iterator[RowTexts]:
        index, columns, fields = self._index, self._columns, self._index.valued
        columns.fields = dict(index.signatures)
        for some in map(documents.Run, chunked(self._keys, BATCH)):
            values = documents.read_values(index, some, fields)
            rows = range(columns.size, columns.size + len(values))
            columns.apply(updates.change_of(rows, values, fields))
            if index.texts:
                texts = documents.read_texts(index, some, index.texts)
                yield from zip(
                    rows, (dict(enumerate(texts.pop(key, ()))) for key in values), strict=True
                )
            self._job.report(columns.size, self._total)

    def _store_words(self, store: loader.Loader, texts: Texts) -> Iterator[tuple[str, int]]:
        """Gives those for the lexicon, each with its size, as it goes."""
        least = PREFIX_COST * self._layout.largest_set
        merged = inversion.Inversion(texts, self._layout, lambda _, cost: cost > least)
        for term, rows in merged.sets(self._report_share):
            if term.startswith("*"):
                self._prefixes.add(term[1:])
                store.add(term, rows)
                continue
            store.file(term, rows)
            if term.startswith(terms.WORD) and is_spelt(word := term[len(terms.WORD) :]):
                yield word, len(rows)

    def _report_share(self, share: float) -> None:
        read = len(self._keys)
        self._job.report(read + int((self._total - read) * share), self._total)
