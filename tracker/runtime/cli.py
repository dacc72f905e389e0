"""The `flyswat` command, which is manage.py."""

import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands
from django.db import OperationalError

from tracker.runtime import database
from tracker.runtime.environment import SetupError

# These look at the schema or change it themselves, so they must find it as it is.
SCHEMA_COMMANDS = {
    "check",
    "dbshell",
    "makemigrations",
    "migrate",
    "showmigrations",
    "sqlmigrate",
    "squashmigrations",
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tracker.settings")
    try:
        django.setup()
        if _needs_tables(sys.argv[1:]):
            database.migrate()
        execute_from_command_line(sys.argv)
    except SetupError as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"Cannot use the database: {error}")


def _needs_tables(arguments: list[str]) -> bool:
    if not arguments or {"-h", "--help"} & set(arguments):
        return False
    return arguments[0] in get_commands().keys() - SCHEMA_COMMANDS
