"""System checks for a set-up in which search would fail, or fall behind without a word."""

import os
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.checks import CheckMessage, Error
from django.core.exceptions import FieldDoesNotExist
from django.db.models import Model
from more_itertools import duplicates_everseen

from search.indexing.documents import route, steps
from search.query.grammar import KEYWORDS
from search.schema import Index, Text, indexes
from search.store.disk import files
from search.store.redis.connection import ALIAS
from search.tracking import TrackedModel, TrackedQuerySet


@checks.register()
def check_settings(**_: Any) -> list[CheckMessage]:
    found: list[CheckMessage] = []
    caches: Any = settings.CACHES
    if not caches.get(ALIAS, {}).get("BACKEND", "").startswith("django_redis."):
        hint = f'Set CACHES["{ALIAS}"], with the backend django_redis.cache.RedisCache.'
        found.append(Error("Search has no Redis.", hint, id="search.E001"))
    nearest = next(path for path in (files.root(), *files.root().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        hint = "Set SEARCH_INDEX_DIR to a folder on a local disk that this user can write to."
        found.append(Error(f"Search cannot write to {files.root()}.", hint, id="search.E002"))
    return found


@checks.register(checks.Tags.models)
def check_indexes(**_: Any) -> list[CheckMessage]:
    return [message for index in indexes.values() for message in check_index(index)]


def check_index(index: Index) -> Iterator[CheckMessage]:
    name = f"The index “{index.name}”"
    if wrong := wrong_paths(index):
        hint = "Spell each path as in values_list()."
        yield Error(
            f"{name} reads {', '.join(wrong)}, which its model lacks.", hint, id="search.E003"
        )
        return
    for model in dict.fromkeys(_models(index)):
        managers = (model._base_manager, model._default_manager)
        if not (
            issubclass(model, TrackedModel)
            and all(isinstance(each.all(), TrackedQuerySet) for each in managers)
        ):
            hint = (
                "Subclass TrackedModel, and make both the default and the base manager from"
                " TrackedQuerySet. Otherwise update() and bulk_create() are not indexed."
            )
            yield checks.Warning(
                f"{name} misses some writes to this model.", hint, model, "search.W001"
            )
    declared = (each.name for each in index.fields if not isinstance(each, Text))
    names = [*KEYWORDS, *declared, *index.derivations]
    for twice in duplicates_everseen(names):
        hint = f"Give each its own name, and none of these: {', '.join(KEYWORDS)}."
        yield Error(
            f"In a query, “{twice}:” would mean two things.", hint, index.model, "search.E004"
        )
    sortable = (*index.signatures, *index.grammar.groups)
    options: dict[str, tuple[str | None, Collection[str]]] = {
        "guard": (index.guard, index.lookups),
        "secret": (index.secret, index.lookups),
        "recency": (index.recency, index.measures),
        "origin": (index.origin, index.measures),
        "duplicate_of": (index.duplicate_of, index.measures),
        **{f"sort by {each}": (each, sortable) for each in chain(*index.sorts.values())},
    }
    for option, (field, allowed) in options.items():
        if field and field not in allowed:
            hint = f"Use one of: {', '.join(allowed)}."
            yield Error(f"{name} has no field “{field}” for its {option}.", hint, id="search.E005")


def wrong_paths(index: Index) -> list[str]:
    wrong = []
    for path in index.watched_paths:
        try:
            route(index.model, path)
        except (FieldDoesNotExist, AttributeError):  # The second for a step past a plain column.
            wrong.append(path)
    return wrong


def _models(index: Index) -> Iterator[type[Model]]:
    yield index.model
    for path in index.watched_paths:
        yield from (model for _, model, _ in steps(index.model, path))
