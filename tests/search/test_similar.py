from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth.models import AnonymousUser

from tracker.search_index import searcher_for

DAY = datetime(2024, 3, 1, tzinfo=UTC)


@pytest.fixture
def add(make_item):
    def add(title, description="", days=0, **fields):
        created = DAY + timedelta(days=days)
        return make_item(title, description=description, created=created, **fields).pk

    return add


def test_a_rare_word_counts_for_more(add, searcher):
    rare = add("Thumbnail missing")
    common = [add("Error page") for _ in range(4)]
    add("Unrelated")
    first, *rest = searcher.similar("thumbnail error", when=DAY)
    assert (first, sorted(rest)) == (rare, common)


def test_a_word_in_the_title_counts_for_more(add, searcher):
    titled, described = add("Upload stalls"), add("Stalls", "During an upload")
    assert searcher.similar("upload", when=DAY) == [titled, described]


def test_stems_parts_of_identifiers_and_other_scripts(add, searcher):
    expected = {
        "crashing": add("Crashes"),
        "invoice mailer": add("InvoiceMailerQueue"),
        "TableViewRow": add("A row of the table view"),
        "CAFÉ": add("Cafe"),
        "报表": add("导出报表时崩溃"),
    }
    for title, pk in expected.items():
        assert searcher.similar(title) == [pk]


def test_the_text_tells_equal_titles_apart(add, searcher):
    keystore, manifest = add("Build fails", "Bad keystore"), add("Build fails", "Bad manifest")
    assert searcher.similar("Build fails", "The keystore is gone", DAY) == [keystore, manifest]
    assert searcher.similar("Build fails", "The manifest is gone", DAY) == [manifest, keystore]
    assert searcher.similar("Help", "My keystore", DAY) == [keystore]


def test_a_title_word_that_the_text_repeats_counts_for_more(add, searcher):
    camera, gallery = add("Camera"), add("Gallery")
    assert searcher.similar("Camera gallery", "the camera", DAY) == [camera, gallery]
    assert searcher.similar("Camera gallery", "the gallery", DAY) == [gallery, camera]


def test_close_in_time_then_earlier(add, searcher):
    order = [add("Login loops", days=days) for days in (-3, 3, -200, 900)]
    assert searcher.similar("Login loops", when=DAY) == order


def test_a_long_text_shares_words_by_chance(add, searcher):
    short, long = add("One", "deadlock"), add("Two", "deadlock " + "trace " * 5_000)
    assert searcher.similar("deadlock", when=DAY) == [short, long]


def test_closed_items_and_other_projects_count(add, searcher, public_project):
    pks = [add("Slow export", status="closed"), add("Slow export", project=public_project)]
    assert sorted(searcher.similar("Slow export")) == pks


def test_the_item_itself_takes_no_place(add, searcher):
    own, *others = [add("Slow export", days=-days) for days in range(4)]
    assert searcher.similar("Slow export", "", DAY, own, limit=2) == others[:2]
    assert searcher.similar("Slow export", "", DAY, own, limit=100_000) == others


def test_a_short_list_is_the_start_of_a_long_one(add, searcher):
    words = ["slow", "export", "large", "report", "times", "out"]
    for number in range(1, 40):
        add(" ".join(w for bit, w in enumerate(words) if number >> bit & 1), days=number**3 % 4_001)
    everything = searcher.similar(" ".join(words), when=DAY, limit=100)
    assert 20 < len(everything) <= 39 - len(words)  # One word of six is too few.
    for limit in (1, 3, 10):
        assert searcher.similar(" ".join(words), when=DAY, limit=limit) == everything[:limit]


def test_nonsense_is_like_nothing(add, searcher):
    add("Build refuses to make an archive")
    for number in range(20):
        add(f"Make the button {number} blue")
    assert searcher.similar("Quantum toaster refuses to eat marmalade", when=DAY) == []


def test_odd_and_huge_texts(add, searcher):
    pk = add("Slow export")
    for title in ("", "  ", "?!", "\x00\x01\x02", "\ud800", "x" * 5_000):
        assert searcher.similar(title, title) == []
    assert searcher.similar("export", " ".join(f"word{n}" for n in range(200_000))) == [pk]


def test_hidden_items_are_not_listed_and_change_no_order(add, public_project):
    visitor = searcher_for(AnonymousUser())
    merger = add("Merger", project=public_project)
    plans = [add("Plan", days=-days, project=public_project) for days in (1, 2)]
    assert visitor.similar("merger plan", when=DAY) == [merger, *plans]
    for _ in range(20):
        add("Merger secret")
    assert visitor.similar("merger plan", when=DAY) == [merger, *plans]
    assert visitor.similar("secret") == []
