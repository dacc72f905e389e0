"""Small trackers whose answers can be worked out by eye."""

from datetime import timedelta

import pytest
from django.utils import timezone

from search.query.parser import parse
from tracker.filters import ItemFilter
from tracker.models import User
from tracker.search_index import item_index


@pytest.fixture
def ten_items(make_item):
    owner = User.objects.create(pk=5, username="kim")
    statuses = dict.fromkeys([1, 2, 4, 6], "open") | {5: "new", 10: "new", 7: "qa"}
    for pk in range(1, 11):
        status = statuses.get(pk, "closed")
        make_item("x", pk=pk, status=status, owner=owner if pk in (2, 5, 6, 7) else None)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("status:open AND owner:5", [2, 6]),
        ("(status:new OR status:open) AND owner:5", [2, 5, 6]),
        ("NOT owner:5", [1, 3, 4, 8, 9, 10]),
    ],
)
def test_set_algebra(query, expected, ten_items, searcher):
    assert sorted(searcher.search(query).pks) == expected


@pytest.mark.parametrize("owners", [(5,), 5])
def test_item_filter_builds_the_parsers_tree(owners, ten_items, searcher):
    text = "(status:closed OR status:qa) AND owner:5 AND type_name:bug"
    chosen = ItemFilter()
    chosen.statuses, chosen.owners, chosen.type_name = ("closed", "qa"), owners, "bug"
    assert chosen.query() == parse(text, item_index.grammar)
    assert chosen.execute() == searcher.search(text).pks == [7]


def test_a_filter_on_an_empty_list_finds_nothing(ten_items):
    assert ItemFilter(projects=[]).execute() == []
    assert len(ItemFilter().execute()) == 10


def test_more_branches_rank_higher(make_item, titles):
    owner = User.objects.create(pk=5, username="kim")
    make_item("three", status="closed", owner=owner)
    make_item("one")
    make_item("two", status="closed", owner=owner, type="task")
    make_item("none", type="task")
    assert titles("status:closed OR type:bug OR owner:5") == ["three", "two", "one"]


def test_ten_branches(make_item, titles):
    labels = list("abcdefghij")
    for count in (3, 10, 1, 7, 9, 2, 8, 5, 4, 6):
        make_item(str(count), labels=labels[:count])
    query = " OR ".join(f"label:{label}" for label in labels)
    assert titles(query) == [str(count) for count in range(10, 0, -1)]


def test_a_rare_word_in_the_title_counts_for_more(make_item, titles):
    make_item("nginx", description="error")
    make_item("error", description="nginx")
    for _ in range(5):
        make_item("error elsewhere")
    assert titles("nginx error ") == ["nginx", "error"]


def test_a_word_edited_out_finds_nothing(make_item, titles):
    item = make_item("Python exception")
    item.title = "Python warning"
    item.save()
    assert titles("exception ") == titles("exceptins ") == titles("exc") == []


def test_the_bug_about_nginx_that_jeff_updated(make_item, titles, jeff, ada):
    for title, who, weeks in [("Nginx", jeff, 2), ("Nginx old", jeff, 4), ("Nginx ada", ada, 2)]:
        item = make_item(title, updated=timezone.now() - timedelta(weeks=weeks))
        item.changes.create(actor=who, field="status")
    assert titles("nginx updater:jeff updated:-3w") == ["Nginx"]


def test_people_by_prefix(make_item, titles, searcher):
    long = "a" * 27
    for name in ("John", "Joe", "Bjorn", f"{long}x", f"{long}y"):
        make_item(name, owner=User.objects.create(username=name))
    assert titles("owner:jo*") == ["Joe", "John"]
    assert [each.label for each in searcher.complete("owner:jo")][:2] == ["Joe", "John"]
    assert titles(f"owner:{long}x") == titles(f"{long}x ") == [f"{long}x"]
