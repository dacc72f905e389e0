"""What piles up between rebuilds: merge it, delete it, or say that a rebuild is due."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from search.arrays import distinct
from search.indexing import analysis, sync
from search.indexing.status import Status
from search.schema import Index
from search.store.columns import EXISTS, WAITS, Wait
from search.store.disk import files
from search.store.reader import Reader
from search.store.redis import writer
from search.store.redis.feed import Change
from search.store.redis.writer import Write
from search.store.segments.segment import MOST_ROWS, SegmentInfo
from search.store.segments.texts import fetch_built

SHARE = 8
"""A rebuild is due when edited texts, or deleted or waiting rows, come to one part in so many."""
SMALL_EDITS = 500_000
FEW_DELETED = 1_000
FEWEST_MERGED = 6
SMALL_SEGMENT = 50_000
LARGEST_MERGED = 4_000_000
SHORT_FEED = 20_000
SECONDS_TO_REBUILD = 20 * 3600
"""After any write. Only a rebuild removes deleted and replaced text, which must go within a day."""


def is_rebuild_due(reader: Reader) -> bool:
    columns, texts = reader.columns, reader.texts
    built, edits = (sum(each.size for each in some) for some in (texts.built, texts.edits))
    is_crowded, age = writer.wear(reader.keys)
    return (
        edits > SMALL_EDITS + built // SHARE
        or columns.size - int(columns[EXISTS].sum()) > FEW_DELETED + columns.size // SHARE
        or reader.feed_length > SHORT_FEED + columns.size
        or reader.layout.is_outgrown(columns.size)
        or is_too_many(columns.waiting, reader.layout.size)
        or Wait.REBUILD in columns[WAITS]
        or is_crowded
        or age > SECONDS_TO_REBUILD
    )


def is_too_many(rows: int, size: int) -> bool:
    """Whether a rebuild is quicker than indexing so many rows whole, in an index of this size."""
    return rows > 2 * sync.BATCH + size // SHARE


def has_work(reader: Reader) -> bool:
    """Whether the last writes have left any for upkeep."""
    is_untidy = reader.columns.waiting or _worth_merging(reader.texts.edits)
    return bool(is_untidy) or is_rebuild_due(reader)


def merge_edits(index: Index, reader: Reader) -> None:
    """Each segment costs a phrase some time, so neighbours of like size become one."""
    texts = reader.texts
    if not (run := _worth_merging(texts.edits)):
        return
    names, fields = [each.name for each in run], len(index.texts)
    rows = distinct(np.concatenate([texts.open(each).rows for each in run]))
    if len(rows) > MOST_ROWS:
        return
    located = texts.locate(rows, np.ones((fields, len(rows)), bool), among=run)
    merged = analysis.gather(rows, fields, located)
    write = Write(Change(segment=SegmentInfo.of_edit(merged)[:], replaced=names), segment=merged)

    def unless_merged(now: Reader) -> list[Write]:
        return [write] if reader.is_intact() and set(run) <= set(now.texts.edits) else []

    sync.append(index, reader, unless_merged)


def _worth_merging(edits: Sequence[SegmentInfo]) -> Sequence[SegmentInfo]:
    """The last few, back to one that is larger than all of them. So each text is merged seldom."""
    start, size = len(edits), 0
    while start and (before := edits[start - 1].size) + size <= LARGEST_MERGED:
        if size and before > max(size, SMALL_SEGMENT):
            break
        start, size = start - 1, size + before
    return edits[start:] if len(edits) - start >= FEWEST_MERGED else ()


def mirror_files(index: Index, reader: Reader) -> None:
    """Copy the segments that searches here will need, and delete the files that they will not."""
    namespace = reader.keys.namespace
    local = files.local_names(namespace)
    status = Status.of(index)
    stored = files.stored_names(namespace, whole=True)
    unused = local - stored - {each.name for each in reader.texts.edits}
    if unused := {name for name in unused if name.partition("-")[0] != status.job}:
        files.delete_copies(namespace, unused)
    reader.texts.segments()  # This also finds out whether an original is lost.
    for name in stored - local:
        if "-texts-" in name:
            files.local_copy(namespace, name, partial(fetch_built, namespace, name))
