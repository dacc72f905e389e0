import ast
import csv
from datetime import date
from decimal import Decimal
from pathlib import Path
from random import Random
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from django.core.exceptions import ImproperlyConfigured

import search
from search import upkeep
from search.indexing import audit
from search.schema import Index, Lookup
from search.searcher import Searcher
from tests.search.toys.indexes import books, cities, hotels, vouchers
from tests.search.toys.models import Book, City, Facility, Hotel, Voucher

CITIES = Path(__file__).parents[3] / "shared/data/world-cities.csv"


def test_the_engine_never_imports_the_tracker():
    imported = set()
    for path in Path(search.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module or "")
    packages = {name.partition(".")[0] for name in imported}
    assert "django" in packages
    assert "tracker" not in packages


def test_hotels_by_stars_and_facilities(toy_searcher):
    searcher = toy_searcher(hotels)
    Hotel.objects.bulk_create(Hotel(pk=pk, stars=3 if pk < 5 else 4) for pk in range(1, 9))
    Facility.objects.create(name="spa").hotel_set.add(1, 2, 5)
    Facility.objects.create(name="pool").hotel_set.add(2, 5)
    found = searcher.search("stars:3,4 facility:spa facility:pool", facets=["stars"])
    assert sorted(found.pks) == [2, 5]
    assert found.facets == {"stars": [("3", 1, True), ("4", 1, True)]}


def test_a_sort_on_three_columns_equals_sql(toy_searcher):
    searcher, random = toy_searcher(hotels), Random(1)
    Hotel.objects.bulk_create(
        Hotel(
            stars=random.randint(1, 5),
            price=Decimal(random.randint(9_990, 10_010)) / 100,
            rooms=random.randint(1, 9),
        )
        for _ in range(400)
    )
    pages = (
        searcher.search("sort:stars-desc,price-asc,rooms-desc", offset=offset, limit=40).pks
        for offset in range(0, 400, 40)
    )
    in_sql = Hotel.objects.order_by("-stars", "price", "-rooms", "pk")
    assert [pk for page in pages for pk in page] == [hotel.pk for hotel in in_sql]
    assert searcher.count("price:99.99") == Hotel.objects.filter(price="99.99").count() > 0


def test_a_change_across_a_foreign_key(toy_searcher):
    searcher = toy_searcher(hotels)
    hotel = Hotel.objects.create(pk=2**62, city=City.objects.create(name="Pula", country="YUG"))
    City.objects.update(country="HRV")
    assert searcher.search("country:hrv").pks == [hotel.pk]
    City.objects.all().delete()
    assert searcher.search("no:country").pks == [hotel.pk]


@pytest.mark.skipif(not CITIES.exists(), reason="needs world-cities.csv")
def test_cities(toy_searcher):
    with CITIES.open(encoding="utf-8") as file:
        City.objects.bulk_create(
            City(row["ID"], row["Name"], row["CountryCode"], row["Population"])
            for row in csv.DictReader(file)
        )
    searcher, name_of = toy_searcher(cities), dict(City.objects.values_list("pk", "name"))

    def names(query):
        return ", ".join(name_of[pk] for pk in searcher.search(query).pks)

    assert names("id:5") == "Amsterdam"
    assert names('name:"New "* sort:name-asc') == (
        "New Bedford, New Bombay, New Delhi, New Haven, New Orleans, New York"
    )
    assert names("population:1000..1500 sort:population-asc") == (
        "Mata-Utu, Agaña, Hamilton, Monaco-Ville, Longyearbyen, Jamestown"
    )
    groups = searcher.aggregate("", by="country", of="population")
    assert len(groups) == 232
    assert [(group.value, group.sum) for group in groups[:5]] == [
        ("CHN", 175953614),
        ("IND", 123298526),
        ("BRA", 85876862),
        ("USA", 78625774),
        ("JPN", 77965107),
    ]


@pytest.mark.parametrize("rebuilt", [False, True])
def test_keys_that_are_not_integers(toy_searcher, rebuilt):
    searcher = toy_searcher(books)
    codes = ["007", "7", 'a "b"\nc', "ключ"]
    Book.objects.bulk_create(Book(code, "War and peace") for code in codes)
    if rebuilt:
        upkeep.reindex(books)
    Book.objects.create(code="later", title="Peace and war")
    Book.objects.filter(code="7").delete()
    assert sorted(searcher.search('"war and peace"').pks) == ["007", 'a "b"\nc', "ключ"]
    assert searcher.search('"peace and"').pks == ["later"]
    assert audit.differences(books) == []


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles", "Asia/Tokyo"])
def test_a_date_without_a_time(toy_searcher, zone):
    toy_searcher(books)
    Book.objects.bulk_create(Book(str(day), "", date(2024, 3, day)) for day in (1, 2, 3))
    assert Searcher(books, timezone=ZoneInfo(zone)).search("published:2024-03-02").pks == ["2"]


def test_a_model_with_no_text_and_a_uuid_in_any_spelling(toy_searcher):
    first, second = UUID(int=1), UUID(int=2)
    Voucher.objects.create(id=first, value=5)
    searcher = toy_searcher(vouchers)
    Voucher.objects.create(id=second.hex, value=20)

    assert searcher.search("value:>1 sort:value").pks == [str(second), str(first)]
    assert searcher.count("word") == 0
    assert audit.differences(vouchers) == []


def test_a_secret_without_a_guard_is_refused_since_it_would_hide_nothing():
    with pytest.raises(ImproperlyConfigured, match="needs a guard"):
        Index("unguarded", Hotel, [Lookup("stars", "stars")], secret="stars")
