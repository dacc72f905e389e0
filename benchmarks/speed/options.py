"""The command line."""

import argparse
from collections.abc import Collection
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

PEERS = {
    "tantivy": "Tantivy",
    "fts5": "SQLite FTS5",
    "postgres": "PostgreSQL",
    "sets": "Plain SETs",
}
# In the order that they run. Those that write to the tracker come last.
PARTS = {
    "build": "each index's build time and size, as recorded when it was built",
    "engine": "a keystroke in each engine",
    "kinds": "typos, NOT, ranges, sorts, phrases and other special queries",
    "browser": "key press to paint in Chromium",
    "wide": "every page, API route and MCP tool that only reads; start-up and commands",
    "http": "a whole keystroke: alone, with 16 clients, and beside edits",
    "views": "a keystroke in a grouped list, on the board and in Insights, beside the list's",
    "memory": "all of `serve`, at rest and during a rebuild",
    "writes": "saving, bulk edit and import",
    "wear": "size and speed after thousands of single edits",
    "large": "other people's searches during very large writes",
    "outliers": "forms that write, and `wide` with 3,000 comments, 1,500 projects and 50 fields",
}
MANY_COPIES = 5


@dataclass(frozen=True)
class Options:
    corpus: list[Path]
    work: Path
    copies: list[int]
    seed: int
    peers: list[str] | None
    parts: list[str] | None
    prepare: bool
    rebuild: list[str]
    titles: int
    slow_keystrokes: int
    port: int
    no_chart: bool
    no_model: bool

    def has_model_at(self, copies: int) -> bool:
        """It would take hours to read a million items."""
        return copies < MANY_COPIES and not self.no_model

    def peers_at(self, copies: int) -> list[str]:
        return _chosen(PEERS, self.peers, ["tantivy"] if copies >= MANY_COPIES else PEERS)

    def parts_at(self, copies: int) -> list[str]:
        if self.prepare:
            return ["build"]
        return _chosen(PARTS, self.parts, ["build", "engine"] if copies >= MANY_COPIES else PARTS)


def parse() -> Options:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.speed",
        description="Times Flyswat beside other search engines. Prints Markdown tables, and\n"
        "keeps them with a chart under FOLDER/results.",
        epilog="parts:\n" + "\n".join(f"  {name:<12}{what}" for name, what in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("corpus", type=_file, nargs="+", help="items of two or more projects, for import_items")
    add(
        "--work",
        type=lambda text: Path(text).resolve(),
        required=True,
        metavar="FOLDER",
        help="keeps the databases and indexes, which later runs use again",
    )
    add("--copies", type=_count, nargs="+", default=[1, 4], metavar="N", help="default: 1 4")
    add("--seed", type=int, default=1, help="chooses the queries (default: 1)")
    from_many = f"default: all, but from {MANY_COPIES} copies only"
    add("--peers", nargs="*", choices=PEERS, help=f"{from_many} tantivy")
    add("--parts", nargs="+", choices=PARTS, help=f"{from_many} build and engine")
    add("--prepare", action="store_true", help="only build the databases and indexes")
    add(
        "--rebuild",
        nargs="+",
        choices=["flyswat", *PEERS],
        default=[],
        help="build and time these anew, even if the work folder has them",
    )
    add("--titles", type=_count, default=60, metavar="N", help="how many to type (default: 60)")
    add(
        "--slow-keystrokes",
        type=_count,
        default=200,
        metavar="N",
        help="how many keystrokes the peers other than Tantivy take (default: 200)",
    )
    add("--port", type=_count, default=8700, help="for `serve` (default: 8700)")
    add("--no-chart", action="store_true", help="draw none, and do without Matplotlib")
    add("--no-model", action="store_true", help=f"turn it off, as from {MANY_COPIES} copies")
    options = Options(**vars(parser.parse_args()))
    needed = {"tantivy": "tantivy" in options.peers_at(1), "matplotlib": not options.no_chart}
    if any(need and not find_spec(package) for package, need in needed.items()):
        parser.error("first run: pip install -r benchmarks/requirements.txt")
    return options


def _chosen(known: Collection[str], given: list[str] | None, usual: Collection[str]) -> list[str]:
    return [name for name in known if name in (usual if given is None else given)]


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)


def _file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text).resolve()
