"""Applies any missing migrations, one process at a time, and refuses data of a newer release."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from tracker.runtime.environment import SetupError

ADVISORY_LOCK = int.from_bytes(b"flyswat")


@contextmanager
def setup_lock() -> Iterator[None]:
    """Keep out other processes that are setting this database up, on whichever machine."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "setup.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    with setup_lock():
        if _is_plainly_current(alias):
            return
        executor = MigrationExecutor(connections[alias])
        loader = executor.loader
        known = loader.disk_migrations.keys() | {
            replaced for squashed in loader.replacements.values() for replaced in squashed.replaces
        }
        if any(app == "tracker" for app, _ in loader.applied_migrations.keys() - known):
            raise SetupError("This data is from a newer release. Upgrade Flyswat to use it.")
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command("migrate", database=alias, interactive=False, verbosity=0)


def _is_plainly_current(alias: str) -> bool:
    """Going by the names of the migrations' files, since every command would pay to load them."""
    on_disk = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([f"{app.path}/migrations"])
    }
    return MigrationRecorder(connections[alias]).applied_migrations().keys() == on_disk
