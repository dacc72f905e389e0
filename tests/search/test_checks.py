import pytest
from django.contrib.auth.models import Group
from django.core.exceptions import ImproperlyConfigured

from search import checks, schema
from search.schema import Index, Lookup, Number, Text
from search.searcher import Searcher
from tests.search.toys.indexes import cities
from tests.search.toys.models import Hotel


@pytest.fixture
def problems(monkeypatch):
    monkeypatch.setattr(schema, "indexes", {})

    def of(model, fields, **options):
        return [each.id for each in checks.check_index(Index("test", model, fields, **options))]

    return of


def test_flyswats_own_set_up_is_clean():
    assert checks.check_settings() + checks.check_indexes() == []


def test_wrong_settings(settings, tmp_path):
    (tmp_path / "file").touch()
    settings.SEARCH_INDEX_DIR = tmp_path / "file" / "index"
    settings.CACHES = {"default": settings.CACHES["default"]}
    assert [each.id for each in checks.check_settings()] == ["search.E001", "search.E002"]


@pytest.mark.parametrize("path", ["nmae", "city__nmae", "name__first"])
def test_a_path_that_leads_nowhere(path, problems):
    assert problems(Hotel, [Text("name", path)]) == ["search.E003"]


def test_a_model_whose_writes_are_not_tracked(problems):
    assert problems(Group, [Text("name", "name")]) == ["search.W001"]


def test_names_that_clash(problems):
    fields = [Lookup("stars", "stars"), Number("stars", "stars"), Lookup("in", "city__name")]
    assert problems(Hotel, fields) == ["search.E004"] * 2


def test_options_that_name_no_such_field(problems):
    options = {"guard": "rooms", "recency": "built", "sorts": {"size": ("beds",)}}
    assert problems(Hotel, [Number("rooms", "rooms")], **options) == ["search.E005"] * 3


def test_within_is_refused_by_an_index_with_no_guard():
    with pytest.raises(ImproperlyConfigured, match="no guard"):
        Searcher(cities, within=[])
