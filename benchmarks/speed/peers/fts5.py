"""SQLite FTS5 in this process: no content, no positions, short prefixes indexed, one segment."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.speed.builds import bytes_in
from benchmarks.speed.entries import Entry
from benchmarks.speed.peers import tables
from benchmarks.speed.peers.base import Answer, Ask, Question, Word

_SETTINGS = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -1000000; PRAGMA mmap_size = 2000000000;
"""
_TERMS = "fts5(terms, content='', detail=none, columnsize=0, tokenize=\"ascii tokenchars '=*+#'\")"
_BUFFER = 64 << 20
_MATCHES = "SELECT items.* FROM texts CROSS JOIN items ON pk = texts.rowid WHERE texts MATCH :words"
_IN_TITLE = "pk IN (SELECT rowid FROM titles WHERE titles MATCH :words)"
_FROM_TEXT = f"""
    CREATE VIRTUAL TABLE texts USING fts5(
        title, description, comments, labels, content='', tokenize=porter, prefix='1 2 3'
    );
    INSERT INTO texts (texts, rank) VALUES ('hashsize', {_BUFFER});
    INSERT INTO texts (rowid, title, description, comments, labels)
    SELECT id, title, description,
        (SELECT group_concat(body, ' ') FROM tracker_comment WHERE item_id = item.id),
        (SELECT group_concat(name, ' ') FROM tracker_item_labels
            JOIN tracker_label label ON label.id = label_id WHERE item_id = item.id)
    FROM tracker_item item;
    INSERT INTO texts (texts) VALUES ('optimize');
"""


def build(folder: Path, entries: Iterable[Entry]) -> int:
    with _connected(folder) as database:
        database.execute(f"CREATE TABLE items (pk INTEGER PRIMARY KEY, {tables.COLUMNS})")
        marks = ", ?" * len(tables.SINGLE)
        database.executemany(f"INSERT INTO items VALUES (?{marks})", map(tables.item_row, entries))
        database.execute(f"{tables.LABELS} WITHOUT ROWID")
        database.executemany("INSERT INTO labels VALUES (?, ?)", tables.label_rows(entries))
        _fill(database, "texts", ((entry.pk, entry.text.marked()) for entry in entries))
        _fill(database, "titles", ((entry.pk, entry.title.marked()) for entry in entries))
    return bytes_in(folder)


def build_from_text(folder: Path, tracker: Path) -> int:
    """The index that one would make in practice, and so the one to hold a rebuild against."""
    with _connected(folder) as database:
        database.execute("ATTACH ? AS tracker", [str(tracker)])
        database.executescript(_FROM_TEXT)
    return bytes_in(folder)


@contextmanager
def opened(folder: Path) -> Iterator[Ask]:
    with _connected(folder) as database:
        yield partial(_ask, database)


@contextmanager
def _connected(folder: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(folder / "index.sqlite3")) as database, database:
        database.executescript(_SETTINGS)
        yield database


def _fill(database: sqlite3.Connection, table: str, rows: Iterable[tuple[int, str]]) -> None:
    database.execute(f"CREATE VIRTUAL TABLE {table} USING {_TERMS}")
    database.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('hashsize', {_BUFFER})")
    database.executemany(f"INSERT INTO {table} (rowid, terms) VALUES (?, ?)", rows)
    database.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")


def _ask(database: sqlite3.Connection, question: Question) -> Answer:
    statement = tables.statement(question, _MATCHES, _IN_TITLE, ":{}")
    words = " AND ".join(map(_word, question.words))
    return tables.answer(database.execute(statement, tables.parameters(question, words)))


def _word(word: Word) -> str:
    either = [f'"{term}"' for term in word.marked()]
    if word.long_prefix:
        either.append(f'"{word.long_prefix}"*')
    return f"({' OR '.join(either)})"
