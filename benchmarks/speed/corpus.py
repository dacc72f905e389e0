"""One import of the corpus, and a database of each size made from it in SQL."""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path
from string import ascii_lowercase

from benchmarks.speed import report, servers
from benchmarks.speed.builds import bytes_in, make, making

DATABASE = "flyswat.sqlite3"
STRIDE = 10**7
"""Each copy's ids are this much higher than the last one's."""
RARE_WORDS = 2
_LETTERS = bytes(ord(ascii_lowercase[byte % 26]) for byte in range(256))

_ID, _ITEM = "id + :shift", "item_id + :shift"
_LINK = {"id": _ID, "from_item_id": f"from_{_ITEM}", "to_item_id": f"to_{_ITEM}"}
_LAST_NUMBER = "SELECT last_number FROM tracker_project WHERE id = project_id"
_CHANGED_IN_COPIES = {
    "tracker_item": {
        "id": _ID,
        "number": f"number + :copy * ({_LAST_NUMBER})",
        "duplicate_of_id": "duplicate_of_id + :shift",
        "parent_id": "parent_id + :shift",
        "description": f"description || ' ' || rare_words({_ID})",
    },
    "tracker_comment": {"id": _ID, "item_id": _ITEM},
    "tracker_item_labels": {"id": _ID, "item_id": _ITEM},
    "tracker_item_blocks": _LINK,
    "tracker_item_related": _LINK,
    "tracker_mention": {"id": _ID, "item_id": _ITEM, "comment_id": "comment_id + :shift"},
}
_TEXT_BYTES = f"""
    SELECT count(*), sum(length(CAST(title || description AS BLOB)))
        + (SELECT total(length(CAST(body AS BLOB))) FROM tracker_comment WHERE id < {STRIDE})
        + (SELECT total(length(CAST(name AS BLOB))) FROM tracker_item_labels
            JOIN tracker_label label ON label.id = label_id WHERE item_id < {STRIDE})
    FROM tracker_item WHERE id < {STRIDE}
"""


def rare_words(pk: int) -> str:
    """What a copied item gains, so that the vocabulary grows with the data."""
    noise = hashlib.sha256(str(pk).encode()).digest().translate(_LETTERS).decode()
    return " ".join(noise[8 * place :][:8] for place in range(RARE_WORDS))


def imported(corpus: list[Path], work: Path) -> Path:
    def build(folder: Path) -> int:
        # With no Redis to reach, the import leaves the indexing to each size.
        servers.use_tracker(folder, f"unix://{folder}/absent")
        servers.manage("import_items", *corpus)
        return bytes_in(folder)

    digest = hashlib.sha256(b"".join(file.read_bytes() for file in corpus))
    home = work / digest.hexdigest()[:12] / "imported"
    if not home.exists():
        report.progress("Importing the corpus")
        make(home, build)
    return home


def copied(original: Path, copies: int) -> Path:
    """A data folder with this many copies of the corpus."""
    home = original.with_name(f"copies-{copies}")
    if not home.exists():
        report.progress(f"Copying the corpus to {copies} times its size")
        with making(home) as folder:
            _copy_database(original, folder)
            with closing(sqlite3.connect(folder / DATABASE)) as database:
                _multiply(database, copies)
    if (kept := home / "kept" / DATABASE).exists():
        for file in home.glob(f"{DATABASE}*"):
            file.unlink()
        kept.rename(home / DATABASE)
    return home


def keep(home: Path) -> None:
    """The next run starts from the database as it is now, whatever this one goes on to write."""
    if not (home / "kept" / DATABASE).exists():
        with making(home / "kept") as folder:
            _copy_database(home, folder)


def text_bytes(home: Path, copies: int) -> int:
    """Of the titles, descriptions, comments and labels. Only the first copy is read."""
    with closing(sqlite3.connect(home / DATABASE)) as database:
        items, once = database.execute(_TEXT_BYTES).fetchone()
    return once * copies + items * (copies - 1) * len(f" {rare_words(0)}")


def _copy_database(source: Path, target: Path) -> None:
    with (
        closing(sqlite3.connect(source / DATABASE)) as old,
        closing(sqlite3.connect(target / DATABASE)) as new,
    ):
        old.backup(new)


def _multiply(database: sqlite3.Connection, copies: int) -> None:
    database.executescript(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000"
    )
    database.create_function("rare_words", 1, rare_words)
    for table, changed in _CHANGED_IN_COPIES.items():
        columns = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
        values = ", ".join(changed.get(name, f'"{name}"') for name in columns)
        database.executemany(
            f"INSERT INTO {table} SELECT {values} FROM {table} WHERE id < {STRIDE}",
            [{"copy": copy, "shift": copy * STRIDE} for copy in range(1, copies)],
        )
    database.execute("UPDATE tracker_project SET last_number = last_number * ?", [copies])
    database.execute("DELETE FROM search_pendingchange")
    database.commit()
