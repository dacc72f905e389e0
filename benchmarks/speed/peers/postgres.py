"""PostgreSQL's full-text search, in a server of its own: GIN, short prefixes, all in memory."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg

from benchmarks.speed import servers
from benchmarks.speed.entries import Entry, Terms
from benchmarks.speed.peers import tables
from benchmarks.speed.peers.base import Answer, Ask, Question, Word

OWNER = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
LONGEST_VECTOR = 2**20 - 1
SETTINGS = {
    "listen_addresses": "",
    "shared_buffers": "2GB",
    "work_mem": "256MB",
    "maintenance_work_mem": "1GB",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "fsync": "off",
    "jit": "off",
    "random_page_cost": "1",
    "enable_seqscan": "off",  # The planner does not know what unpacking every vector costs.
}
_MATCHES = f"""
    SELECT pk, {", ".join(tables.SINGLE)}, title @@ %(words)s::tsquery AS in_title
    FROM items WHERE terms @@ %(words)s::tsquery
"""

Connection = psycopg.Connection[Any]


def build(folder: Path, entries: Iterable[Entry]) -> int:
    _hand_over(folder)
    options = ["-D", "data", "-U", "bench", "-A", "trust", "-E", "UTF8", "--locale=C", "-N"]
    subprocess.run(
        [_program("initdb"), *options], cwd=folder, user=OWNER, stdout=subprocess.PIPE, check=True
    )
    with _connected(folder) as database:
        database.execute(
            f"CREATE TABLE items (pk bigint, {tables.COLUMNS}, title tsvector, terms tsvector)"
        )
        database.execute(tables.LABELS)
        rows = ((*tables.item_row(e), _vector(e.title), _vector(e.text)) for e in entries)
        _copy(database, "items", rows)
        _copy(database, "labels", tables.label_rows(entries))
        database.execute("CREATE INDEX ON items USING gin (terms)")
        database.execute("VACUUM ANALYZE")
        [(size,)] = database.execute("SELECT pg_database_size('postgres')")
    return size


@contextmanager
def opened(folder: Path) -> Iterator[Ask]:
    with _connected(folder) as database:
        database.execute("CREATE EXTENSION IF NOT EXISTS pg_prewarm")
        database.execute(
            "SELECT pg_prewarm(oid) FROM pg_class"
            " WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')"
        )
        yield partial(_ask, database)


@contextmanager
def _connected(folder: Path) -> Iterator[Connection]:
    with TemporaryDirectory() as sockets:
        _hand_over(Path(sockets))
        command = [_program("postgres"), "-D", "data", "-k", sockets, "-p", "5432"]
        command += [f"--{name}={value}" for name, value in SETTINGS.items()]
        log = folder / "postgres.log"
        with (
            servers.running(command, log, "ready to accept", cwd=folder, user=OWNER),
            psycopg.connect(
                f"host={sockets} port=5432 user=bench dbname=postgres",
                autocommit=True,
                prepare_threshold=None,  # A plan is only good for the words that it was made for.
            ) as database,
        ):
            yield database


def _program(name: str) -> str:
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    if found := shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), *debian])):
        return found
    raise RuntimeError("Install PostgreSQL, or leave it out with --peers.")


def _hand_over(folder: Path) -> None:
    if OWNER:
        shutil.chown(folder, OWNER)


def _vector(terms: Terms) -> str:
    """Cut to what a tsvector can hold. The check of the counts shows if that ever matters."""
    return terms.marked().encode()[:LONGEST_VECTOR].decode(errors="ignore")


def _copy(database: Connection, table: str, rows: Iterable[tuple[object, ...]]) -> None:
    with database.cursor().copy(f"COPY {table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def _ask(database: Connection, question: Question) -> Answer:
    statement = tables.statement(question, _MATCHES, "in_title", "%({})s")
    words = " & ".join(map(_word, question.words))
    return tables.answer(database.execute(statement, tables.parameters(question, words)))


def _word(word: Word) -> str:
    either = [f"'{term}'" for term in word.marked()]
    if word.long_prefix:
        either.append(f"'{word.long_prefix}':*")
    return f"({' | '.join(either)})"
