import re
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.template.defaultfilters import pluralize
from more_itertools import chunked

from search import QueryError, Unavailable
from tracker import fields, questions
from tracker.fields import FIELDS
from tracker.management.query_command import QueryCommand
from tracker.search_index import searcher_for

ON_A_TERMINAL = 25
BATCH = 500
LINE = "{key:<14} {status:<12} {owner:<18} {title}"
SHOWN = ("status", "owner", "title")
# A title must not move the cursor, or start a line of its own.
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Command(QueryCommand):
    help = "Prints the matches, best first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("query", nargs="*", metavar="QUERY", help="as in the search box")
        parser.add_argument(
            "--limit",
            type=int,
            metavar="N",
            help=f"how many to print; default: {ON_A_TERMINAL} on a terminal, otherwise all",
        )
        parser.add_argument(
            "--close", action="store_true", help="list close matches too, with the words they lack"
        )

    def handle(self, *, query: list[str], limit: int | None, close: bool, **options: Any) -> None:
        if limit is None and self.stdout.isatty():
            limit = ON_A_TERMINAL
        if limit is not None and limit < 0:
            raise CommandError("--limit must be 0 or more.")
        text, searcher = " ".join(query), searcher_for(None)
        try:
            results = searcher.search(text, limit=limit, close=close)
            hint = None if results.total else searcher.hint(results.query)
            reading = questions.reading(searcher, results.query, None)
        except QueryError as error:
            raise CommandError(_with_suggestion(error)) from error
        except Unavailable as error:
            raise CommandError(error) from error

        for pks in chunked(results.pks, BATCH):
            for pk, item in fields.read(pks, [FIELDS[name] for name in SHOWN]).items():
                line = LINE.format_map(item | {"owner": item["owner"] or "-"})
                if (lacked := results.lacks.get(pk)) is not None:
                    line += f"  [close; lacks {', '.join(lacked)}]" if lacked else "  [close]"
                self.stdout.write(CONTROLS.sub(" ", line))
        self.stdout.flush()

        # On standard error, so that a pipe gets one line for each match and nothing else.
        self.stderr.style_func = None
        for typed, meant in results.corrections.items():
            self.stderr.write(f"“{typed}” also matched {', '.join(meant)}.")
        if hint:
            self.stderr.write(_with_suggestion(hint))
        if reading:
            self.stderr.write(f"As filters, with {reading.total:,} found: {reading.query}")
        exact = len(results.pks) - len(results.lacks)
        shown = f"{exact:,} of " if exact < results.total else ""
        beside = f", and {len(results.lacks)} close" if results.lacks else ""
        self.stderr.write(f"{shown}{results.total:,} item{pluralize(results.total)}{beside}")


def _with_suggestion(error: QueryError) -> str:
    return f"{error} Try: {error.suggestion}" if error.suggestion else str(error)
