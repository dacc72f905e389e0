"""Index the texts that syncs have put off, in writes short enough for searches to go on between.

Until the last write, the sets have only part of the change. Those rows count as waiting, and no
sync touches their texts. If the job ends early, the index is left `unfinished`, and is rebuilt.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from more_itertools import chunked, constrained_batches

from search.arrays import Integers
from search.errors import CatchingUp
from search.indexing import analysis, differences, documents, folding, sync, workers
from search.indexing.analysis import RowTexts
from search.indexing.jobs import Job
from search.indexing.updates import READ_AT_ONCE
from search.store import files, terms, writer
from search.store.columns import LENGTHS, WAITS
from search.store.feed import Change
from search.store.keys import Keys
from search.store.packing import Arrays
from search.store.reader import Reader
from search.store.segment import SegmentInfo
from search.store.vocabulary import Vocabulary
from search.store.writer import Moves, Write
from search.text.lexicon import is_spelt

MOST_VOLUME = 8_000_000
"""Bytes of text in one segment."""
MOST_SPELLINGS = 40_000
"""Every reader works out the sounds of the words that are new, at 25 microseconds each."""


def is_too_many(rows: int, size: int) -> bool:
    """Whether a rebuild is quicker than indexing so many rows whole, in an index of this size."""
    return rows > 2 * sync.BATCH + size // folding.SHARE


def index_waiting(job: Job) -> bool:
    """False if a rebuild is the better way."""
    index = job.index
    reader = sync.settle(index)[1]
    with reader.lock:
        waits = reader.columns[WAITS].copy()
    waiting = np.flatnonzero(waits)
    if is_too_many(len(waiting), reader.layout.size):
        return False
    changed = _changed_texts(job, reader, waiting)
    for rows in constrained_batches(changed, MOST_VOLUME, 2 * sync.BATCH, analysis.volume, False):
        numbers, segment = np.array([number for number, _ in rows]), None
        gained = np.zeros(len(rows), np.int64)
        if edited := [row for row in rows if row[1]]:
            # A segment is about as large as its text, or larger.
            if folding.is_overgrown(reader, sum(map(analysis.volume, edited))):
                return False
            segment = _analyse(job, edited)
            if _is_too_large(reader, segment):
                return False
            moves = Moves()
            own = differences.add_moves(moves, reader.texts, reader.layout, segment)
            gained[numbers.searchsorted(segment["rows"])] = own
            for step in moves.steps():
                _append(job, reader.keys, partial(_step, step))
        _append(job, reader.keys, partial(_finish, numbers, waits[numbers], gained, segment))
        job.report(int(waiting.searchsorted(numbers[-1])) + 1, len(waiting))
        reader = sync.settle(index)[1]
    return True


def _changed_texts(job: Job, reader: Reader, waiting: Integers) -> Iterator[RowTexts]:
    texts = job.index.texts
    for rows in map(np.array, chunked(waiting.tolist(), READ_AT_ONCE)):
        keys = reader.columns.keys(rows)
        found = documents.read_texts(job.index, keys, texts)
        digests = reader.texts.describe(rows, np.ones((len(texts), len(rows)), bool))[0]
        for row, key, old in zip(rows.tolist(), keys, digests.T.tolist(), strict=True):
            new = enumerate(found.pop(key, ()))
            yield row, {place: text for place, text in new if analysis.digest(text) != old[place]}


def _analyse(job: Job, rows: Sequence[RowTexts]) -> Arrays:
    call = partial(analysis.analyse, rows, len(job.index.texts))
    with files.folder(job.keys.installation) as scratch:
        [segment] = workers.run([(call, analysis.is_heavy(rows))], scratch)
    return segment


def _is_too_large(reader: Reader, segment: Arrays) -> bool:
    if folding.is_overgrown(reader, SegmentInfo.of("", segment).size):
        return True
    names = Vocabulary(segment, "terms")
    words = names.strings(names.find(terms.WORD, prefix=True))
    spelt = sum(is_spelt(each.removeprefix(terms.WORD)) for each in words)
    neighbours = Counter(map(reader.layout.first_gathered_prefix, words))
    return spelt > MOST_SPELLINGS or max(neighbours.values(), default=0) > writer.MOST_IN_BUCKET


def _append(job: Job, keys: Keys, make: Callable[[Reader], Write]) -> None:
    def unless_replaced(reader: Reader) -> list[Write]:
        if not job.state.select_for_update():  # It was taken for dead, and another has the rows.
            raise CatchingUp
        return [make(reader)]

    sync.append(job.index, keys, unless_replaced)


def _step(moves: Moves, reader: Reader) -> Write:
    return Write(Change(unfinished=True), moves)


def _finish(
    rows: Integers, waits: Integers, gained: Integers, segment: Arrays | None, reader: Reader
) -> Write:
    """A row that was put off again meanwhile goes on waiting."""
    with reader.lock:
        columns = reader.columns
        change = Change(rows.tolist(), columns.keys(rows), unfinished=False)
        change.columns[WAITS] = (columns[WAITS][rows] - waits).tolist()
        change.columns[LENGTHS] = (columns[LENGTHS][rows] + gained).tolist()
    return Write(change, segment=segment)
