"""Lookups, numbers and dates come and go while search goes on."""

from unittest.mock import patch

import pytest
from django.db import transaction

from search import CatchingUp, QueryError, upkeep
from search.indexing import audit, backfill
from search.indexing.status import Status
from search.schema import Date, Lookup, Number
from search.searcher import Searcher
from search.store.reader import Reader
from tests.search.toys.indexes import hotel_extras, hotels
from tests.search.toys.models import Hotel

FIELDS = [
    Lookup("view", "extras__view"),
    Number("floors", "extras__floors"),
    Date("opened", "extras__opened"),
]


def define(*fields):
    with transaction.atomic():
        hotel_extras[:] = fields
        upkeep.fields_changed(hotels)


@pytest.fixture(autouse=True)
def palaces(toy_searcher):
    toy_searcher(hotels)
    extras = [
        {"view": ["Sea", "Hills"], "floors": 3, "opened": "1999-05-01"},
        {"view": "Sea", "floors": 12, "opened": "2004-01-01T10:00:00+00:00"},
        {"floors": "many", "opened": "once"},
    ]
    Hotel.objects.bulk_create(Hotel(n, "Palace", extras=each) for n, each in enumerate(extras, 1))
    yield
    define()


def pks(query):
    return sorted(Searcher(hotels).search(query).pks)


def test_new_fields_filter_count_and_sort_with_no_rebuild_and_no_text_read(texts_read):
    generation = Status.of(hotels).generation
    define(*FIELDS)
    assert [pks(q) for q in ("view:sea", "no:view", "floors:>5", "opened:<2000")] == [
        [1, 2],
        [3],
        [2],
        [1],
    ]
    found = Searcher(hotels).search("palace sort:floors", facets=["view"])
    assert found.pks == [2, 1, 3]
    assert found.facets["view"] == [("Sea", 2, False), ("Hills", 1, False), (None, 1, False)]
    Hotel.objects.filter(pk=3).update(extras={"view": "Sea"})
    assert pks("view:sea") == [1, 2, 3]
    assert texts_read == []
    assert Status.of(hotels).generation == generation
    assert audit.differences(hotels) == []


def test_only_a_query_that_names_a_new_field_waits_for_it():
    define(*FIELDS)
    with patch.object(backfill, "fill_fields"):
        found = Searcher(hotels).search("palace stars:3", facets=["stars", "view"])
        assert (found.total, list(found.facets)) == (3, ["stars"])
        for query in ("view:sea", "floors:3", "sort:opened"):
            with pytest.raises(CatchingUp):
                pks(query)
    assert pks("view:sea") == [1, 2]


def test_a_field_that_comes_back_has_the_edits_made_without_it():
    define(*FIELDS)
    upkeep.reindex(hotels)
    define()
    with pytest.raises(QueryError):
        Searcher(hotels).aggregate("", by="view")
    Hotel.objects.filter(pk=1).update(extras={})
    Hotel.objects.create(pk=4, extras={"view": "Hills"})
    define(*FIELDS)
    assert pks("view:hills") == [4]
    assert audit.differences(hotels) == []


def test_no_value_in_json_stops_the_indexing_of_others():
    define(*FIELDS)
    Hotel.objects.create(pk=4, extras={"floors": 10**400, "opened": 5.5, "view": {"a": [1]}})
    Hotel.objects.create(pk=5, extras={"floors": "4"})
    assert pks("has:floors") == [1, 2, 5]


def test_a_name_can_change_its_path_and_its_kind():
    define(Lookup("extra", "extras__view"))
    assert pks("extra:sea") == [1, 2]
    define(Lookup("extra", "extras__floors"))
    assert (pks("extra:sea"), pks("extra:12")) == ([], [2])
    define(Number("extra", "extras__floors"))
    assert pks("extra:<12") == [1]


def test_another_process_learns_of_a_field_from_the_database():
    define(*FIELDS)
    hotels.define(())
    hotels.fields_version = None
    Reader.forget(hotels)
    assert pks("view:hills") == [1]
