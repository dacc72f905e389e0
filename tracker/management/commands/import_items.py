"""`flyswat import_items`: imports files, and prints the report."""

import re
from argparse import ArgumentTypeError
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

from django.core.management.base import BaseCommand, CommandError, CommandParser

from search.management.progress import progress_bar
from tracker.importers.formats import files
from tracker.importers.load.run import import_files
from tracker.importers.options import ADDRESS_HELP, CHOICES, DATE_ORDERS, TARGETS, Options
from tracker.importers.report import UnreadableFile, printable
from tracker.markdown.addresses import address_of
from tracker.models.projects import PROJECT_KEY


class Command(BaseCommand):
    help = "Imports items from Flyswat's own format, other trackers' exports, or any table."
    requires_system_checks = ()  # They load every view, which takes longer than a small file.

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="FILE", help="a file, or a folder of them")
        target = parser.add_mutually_exclusive_group().add_argument
        target("--project", type=_key, metavar="KEY", help="for rows whose key names no project")
        target("--into", type=_key, metavar="KEY", help="for every row, whatever its key says")
        add("--public", action="store_true", help="make new projects public")
        add("--dry-run", action="store_true", help="check and report, but store nothing")
        add("--skip-bad", action="store_true", help="import the good rows if some are refused")
        add("--renumber", action="store_true", help="give new numbers to rows whose own are taken")
        add(
            "--map",
            action="append",
            type=_mapping,
            metavar="COLUMN=FIELD",
            help=f"read a column as one of: {', '.join(TARGETS)}; with no FIELD, leave it out",
        )
        add(
            "--field",
            action="append",
            type=_pair,
            metavar="FIELD=NAME",
            help="give one of the source's own fields this name; with no NAME, leave it out",
        )
        add(
            "--value",
            action="append",
            type=_value,
            metavar="FIELD:NAME=VALUE",
            help="say what a name or a label means, such as status:Parked=closed",
        )
        add(
            "--person",
            action="append",
            type=_pair,
            metavar="NAME=USERNAME",
            help="give a person's rows to this account; with no USERNAME, to a separate new one",
        )
        add("--address", type=_address, metavar="URL", help="of any issue, if the files hold none")
        add("--date-order", choices=DATE_ORDERS, help="for dates such as 01/02/2024")
        add("--timezone", type=_zone, help="of times that name none (default: UTC)")
        add("--encoding", type=_encoding, help="if it is not recognised")

    def handle(self, *, paths: list[Path], **given: Any) -> None:
        chosen = {each.name: given[each.name] for each in fields(Options) if given.get(each.name)}
        flags = {"columns": "map", "fields": "field", "values": "value", "people": "person"}
        chosen |= {name: dict(given[flag] or ()) for name, flag in flags.items()}
        options = Options(**chosen)
        try:
            with StageBars() as bars:
                report = import_files(list(files.find(paths)), options, bars.show)
        except UnreadableFile as error:
            raise CommandError(error) from error
        except KeyboardInterrupt:
            raise CommandError("Stopped. Run the same command to finish.", returncode=130) from None
        for line in report.lines():
            self.stdout.write(line)
        faults = [printable(error) for error in report.errors]
        if report.refused and not options.skip_bad:
            faults.append("Correct the refused rows, or import the others with --skip-bad.")
        if faults:
            raise CommandError("\n".join(faults + ["Nothing was stored."] * (not report.written)))


class StageBars(ExitStack):
    """One progress bar for each stage in turn."""

    _stage = ""

    def show(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage:
            self.close()
            self._stage, self._bar = stage, self.enter_context(progress_bar(stage))
        self._bar(done, total)


def _key(text: str) -> str:
    if not re.fullmatch(PROJECT_KEY, text.upper()):
        raise ArgumentTypeError("use up to 20 letters, digits and underscores, a letter first")
    return text.upper()


def _mapping(text: str) -> tuple[str, str]:
    column, _, field = text.rpartition("=")
    field = field.strip().lower()
    if not column or (field and field not in TARGETS):
        raise ArgumentTypeError(f"write COLUMN=FIELD, with one of: {', '.join(TARGETS)}")
    return column, field


def _pair(text: str) -> tuple[str, str]:
    name, _, target = text.rpartition("=")
    if not name:
        raise ArgumentTypeError("write the source's name, then =, then Flyswat's or nothing")
    return name, target.strip()


def _value(text: str) -> tuple[str, str]:
    name, value = _pair(text)
    field, _, given = name.partition(":")
    if not given or field not in CHOICES:
        raise ArgumentTypeError(f"write FIELD:NAME=VALUE, with one of: {', '.join(CHOICES)}")
    if value not in ("", *(values := CHOICES[field].names)):
        raise ArgumentTypeError(f"the {field} must be one of: {', '.join(values)}")
    return name, value


def _address(url: str) -> str:
    if not address_of(url):
        raise ArgumentTypeError(ADDRESS_HELP)
    return url


def _zone(name: str) -> str:
    if name != "UTC" and name not in available_timezones():
        raise ArgumentTypeError("give a name such as Europe/Paris")
    return name


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ArgumentTypeError("give a name such as utf-8 or cp1252") from None
    return name
