"""The design of 2010: a native Redis SET for every term and value, and no ranking.

It had no facets. They are counted here in NumPy, since one intersection for each of thousands
of labels would be far slower.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.speed import servers
from benchmarks.speed.entries import Entry
from benchmarks.speed.peers.base import FACET_SIZE, PAGE, Answer, Ask, Question
from tracker.search_index import FACETS

BATCH = 5_000
VOCABULARY = ":vocabulary"
FOUND = ":found"

Numbers = NDArray[np.int64]


class Column(NamedTuple):
    """Item n has the values whose codes are `codes[starts[n] : starts[n + 1]]`."""

    values: list[str]
    codes: Numbers
    starts: Numbers

    @classmethod
    def of(cls, items: list[list[str]]) -> "Column":
        values, codes = np.unique([value for item in items for value in item], return_inverse=True)
        return cls(values.tolist(), codes, np.cumsum([0, *map(len, items)]))

    def largest(self, numbers: Numbers) -> list[tuple[str | None, int]]:
        places = numbers
        if len(self.codes) >= len(self.starts):  # Some item has several values.
            lengths = self.starts[numbers + 1] - self.starts[numbers]
            ends = np.repeat(self.starts[numbers + 1] - lengths.cumsum(), lengths)
            places = ends + np.arange(len(ends))
        counts = np.bincount(self.codes[places])
        return [(self.values[code], int(counts[code])) for code in counts.argsort()[-FACET_SIZE:]]


def build(folder: Path, entries: Iterable[Entry]) -> int:
    members = defaultdict(list)
    for number, entry in enumerate(entries):
        values = (f"{field}:{value}" for field in FACETS for value in entry.values[field])
        for key in (*entry.text.marked().split(" "), *values):
            members[key].append(number)
    columns = {field: Column.of([entry.values[field] for entry in entries]) for field in FACETS}
    pks = np.array([entry.pk for entry in entries])
    (folder / "columns.pickle").write_bytes(pickle.dumps((pks, columns)))
    with servers.redis_server(folder) as client:
        commands = client.pipeline(transaction=False)
        for key, numbers in members.items():
            commands.sadd(key, *numbers)
            if key[:1].isalnum() and ":" not in key:  # A word.
                commands.zadd(VOCABULARY, {key: 0})
            if len(commands) >= BATCH or len(numbers) >= BATCH:
                commands.execute()
        commands.execute()
        client.save()
        return client.info("memory")["used_memory"]


@contextmanager
def opened(folder: Path) -> Iterator[Ask]:
    pks, columns = pickle.loads((folder / "columns.pickle").read_bytes())
    with servers.redis_server(folder) as client:
        yield partial(_ask, client, pks, columns)


def _ask(client: Any, pks: Numbers, columns: dict[str, Column], question: Question) -> Answer:
    commands = client.pipeline(transaction=False)
    keys = []
    for place, word in enumerate(question.words):
        either = word.marked()
        if start := word.long_prefix.encode():
            either += client.zrangebylex(VOCABULARY, b"[" + start, b"(" + start + b"\xff")
        keys.append(either[0] if len(either) == 1 else f":word:{place}")
        if len(either) > 1:
            commands.sunionstore(keys[-1], either)
    commands.sinterstore(FOUND, keys)
    commands.sdiffstore(FOUND, [FOUND, f"project:{question.hidden_project}"])
    countings = list(question.countings())
    for _, filters in countings:
        commands.sinter([FOUND, *map(":".join, filters.items())])
    replies = commands.execute()[-len(countings) :]
    found = [np.fromiter(map(int, reply), np.int64, len(reply)) for reply in replies]
    facets = {
        field: columns[field].largest(numbers)
        for (fields, _), numbers in zip(countings, found, strict=True)
        for field in fields
    }
    return Answer(len(found[0]), pks[found[0][:PAGE]].tolist(), facets)
