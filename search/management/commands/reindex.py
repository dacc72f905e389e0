"""The `reindex` command."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from search import Unavailable, upkeep
from search.indexing import audit
from search.indexing.status import Status
from search.management.progress import progress_bar
from search.schema import Index, indexes

MOST_SHOWN = 20


class Command(BaseCommand):
    help = "Rebuilds the search index. Searches keep working meanwhile."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--check",
            action="store_true",
            help="only compare the index with the database, and exit 1 on any difference",
        )

    def handle(self, *, check: bool, **options: Any) -> None:
        try:
            for index in indexes.values():
                (self._check if check else self._rebuild)(index)
        except Unavailable as error:
            raise CommandError(error) from error

    def _rebuild(self, index: Index) -> None:
        with progress_bar(f"Indexing {index.name}") as progress:
            upkeep.reindex(index, progress)
        self.stdout.write(f"Indexed {Status.of(index).size:,} {index.name}.")

    def _check(self, index: Index) -> None:
        found = audit.differences(index)
        for difference in found[:MOST_SHOWN]:
            self.stdout.write(difference)
        if found:
            raise CommandError(
                f"The index of {index.name} differs from the database in {len(found):,} places."
                " Run reindex to rebuild it."
            )
        self.stdout.write(f"The index of {index.name} matches the database.")
