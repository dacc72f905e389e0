"""Puts a test process's database and Redis back to an empty tracker, in about two milliseconds.

Django's flush recreates every permission, and even an empty index takes 30 ms to build.
"""

import math

from django.apps import apps
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.core.cache import cache
from django.db import connection, transaction
from django_redis import get_redis_connection

from search import upkeep
from search.models import FilePart, IndexState
from search.schema import indexes
from search.store.reader import Reader
from search.store.redis import connection as redis_connection

MADE_BY_MIGRATE = (ContentType, Permission)


class EmptyTracker:
    """Builds the empty index once, and keeps a copy of it."""

    def __init__(self):
        self._redis = get_redis_connection("search")
        models = set(apps.get_models(include_auto_created=True)) - set(MADE_BY_MIGRATE)
        self._tables = {model._meta.db_table for model in models}
        upkeep.bring_up_to_date()
        self._states = list(IndexState.objects.all())
        self._files = list(FilePart.objects.all())
        self._keys = {key: self._redis.dump(key) for key in self._redis.scan_iter()}

    def restore(self):
        for repair in upkeep.Repair.latest.values():
            repair.join()
        with transaction.atomic(), connection.cursor() as cursor:
            for table in self._tables:
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
            IndexState.objects.bulk_create(self._states)
            FilePart.objects.bulk_create(self._files)
        commands = self._redis.pipeline().flushall()
        for key, dumped in self._keys.items():
            commands.restore(key, 0, dumped)
        commands.execute()
        for index in indexes.values():
            Reader.forget(index)
        cache.clear()
        redis_connection.last_timeout = -math.inf  # The last test may have cut Redis off.
