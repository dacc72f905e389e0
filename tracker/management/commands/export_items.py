from typing import Any

from django.core.management.base import CommandError, CommandParser

from search import QueryError, Unavailable
from tracker.exports.streaming import CONTENT_TYPES, export
from tracker.management.query_command import QueryCommand


class Command(QueryCommand):
    help = "Writes every match to standard output, in key order unless the query sorts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("query", nargs="*", metavar="QUERY", help="default: every item")
        parser.add_argument("--format", choices=CONTENT_TYPES, default="jsonl")

    def handle(self, *, query: list[str], **options: Any) -> None:
        try:
            chunks = export(None, " ".join(query), options["format"])
        except (QueryError, Unavailable) as error:
            raise CommandError(error) from error
        # As bytes, so that neither the locale nor the platform changes a character or a line end.
        output = getattr(self.stdout, "buffer", None)
        for chunk in chunks:
            if output:
                output.write(chunk)
            else:
                self.stdout.write(chunk.decode(), ending="")
        self.stdout.flush()
