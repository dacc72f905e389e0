"""The `backup` command."""

from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from tracker.runtime import backups


class Command(BaseCommand):
    help = "Writes everything that users stored to one file. The server can keep running."
    requires_system_checks = ()  # They would load every view.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        try:
            backups.write(file)
        except backups.BackupError as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"Cannot back up to {file}: {error}") from error
        self.stdout.write(f"Backed up to {file} ({file.stat().st_size:,} bytes).")
