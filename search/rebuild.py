"""Build a new generation of an index beside the live one, then switch to it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import transaction
from more_itertools import chunked

from search import documents, jobs
from search.documents import Document
from search.errors import CatchingUp, Unavailable
from search.indexing import survey
from search.indexing.inversion import Inversion
from search.models import PendingChange, Status
from search.results.columns import Columns
from search.schema import Index
from search.store import connection, loader
from search.store.records import Record
from search.text.lexicon import Lexicon

BATCH = 1_000


def rebuild(job: jobs.Job) -> None:
    connection.check_server()
    index = job.index
    pending = PendingChange.objects.filter(name=index.name)
    with transaction.atomic():  # A sync locks the state first too, so the two cannot deadlock.
        job.state.update(rebuild_wanted=False)
        pending.update(covered_by=job.keys.generation)
    try:
        with _without_collection():
            size, stamp = _build(job)
        with transaction.atomic():
            live = {"generation": job.keys.generation, "signature": index.signature}
            if not job.state.update(**live, size=size, stamp=stamp):
                raise CatchingUp
            pending.filter(covered_by=job.keys.generation).delete()
            jobs.release_changes(index)
    finally:
        with suppress(Unavailable):
            sweep(job)


def sweep(job: jobs.Job) -> None:
    """Delete what older generations and unfinished rebuilds left in Redis."""

    def in_use() -> set[str]:
        status = Status.of(job.index)
        return {status.generation, status.job} - ({job.keys.generation} - {status.generation})

    loader.sweep(job.keys, in_use)


def all_keys(index: Index) -> list[Any]:
    return list(index.model._base_manager.order_by("pk").values_list("pk", flat=True))


def read_all(index: Index, pks: list[Any]) -> Iterator[list[Document]]:
    return (documents.load(index, batch) for batch in chunked(pks, BATCH))


@contextmanager
def _without_collection() -> Iterator[None]:
    """A build keeps millions of objects, and the collector would walk them again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _build(job: jobs.Job) -> tuple[int, str]:
    index = job.index
    pks = all_keys(index)
    total = len(pks) * 3 // 2  # Storing the sets takes about half as long as reading the rows.
    job.report(0, total)
    sample = documents.load(index, survey.sample(pks))
    inversion = Inversion(index, survey.first_layout(len(pks), sample))
    columns = Columns(index, inversion.layout.capacity)
    with loader.Loader(job.keys) as store:
        size = 0
        for batch in read_all(index, pks):
            records = [Record(size + place, document) for place, document in enumerate(batch)]
            size += len(records)
            store.add_records(records)
            inversion.add(records)
            columns.put({record.number: record.document.row for record in records})
            job.report(size, total)
        sizes = inversion.sizes()
        inversion.layout = layout = survey.final_layout(inversion.layout, sizes)
        for done in store.add_sets(inversion.sets(), layout):
            job.report(size + (total - size) * min(done, len(sizes)) // max(len(sizes), 1), total)
        lexicon = Lexicon.of(survey.words(sizes))
        return size, store.finish(size, layout, columns.arrays() | lexicon.arrays())
