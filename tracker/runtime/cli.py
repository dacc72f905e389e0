"""The entry point of `flyswat` and manage.py: migrates the database, then runs the command."""

import gc
import os
import sys

import django
from django.conf import settings
from django.core.management import execute_from_command_line, get_commands
from django.db import OperationalError

from tracker import __version__
from tracker.runtime import database, private_redis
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
# Where the private Redis cannot start, these say why at once. Others start it if they need it.
SEARCH_COMMANDS = {"export_items", "import_items", "reindex", "search", "serve"}
# These keep so many objects that collecting garbage at the usual pace slows them down.
BULK_COMMANDS = {"export_items", "import_items", "reindex"}
INTERRUPTED = 130


def main() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):  # Django would give its own.
        print(f"Flyswat {__version__}")
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tracker.settings")
    try:
        _load_django()
        if len(sys.argv) > 1 and not {"-h", "--help"} & set(sys.argv):
            _prepare(sys.argv[1])
        execute_from_command_line(sys.argv)
    except SetupError as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"Cannot use the database: {error}")
    except PermissionError as error:
        sys.exit(f"{error}. Run Flyswat as the owner of its data folder and all that is in it.")
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would fail again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _load_django() -> None:
    """Keep the garbage collector off the modules, where it spends a third of a short command."""
    gc.disable()
    django.setup()
    gc.freeze()
    gc.enable()


def _prepare(command: str) -> None:
    if command in BULK_COMMANDS:
        gc.set_threshold(20_000)
    if command in SEARCH_COMMANDS and not settings.REDIS_URL:
        private_redis.join()
    if command in get_commands().keys() - SCHEMA_COMMANDS:
        database.migrate()
