"""One thing, written in several ways."""

import pytest

from search import upkeep
from search.query.parser import parse
from search.query.printer import to_text
from search.query.tree import Not, Query, Text
from tracker.models import Item
from tracker.search_index import item_index

HASH = "4be91c07aa35d2f6e8107b9c3d5a1f20c6e7d984"


@pytest.fixture(params=["kept", "rebuilt"])
def having(request, make_item):
    def having(*titles):
        for title in titles:
            make_item(title)
        if request.param == "rebuilt":
            upkeep.reindex(item_index)

    return having


@pytest.mark.parametrize(
    ("query", "own", "other"),
    [
        ("logout ", "Logout hangs", "Cannot log out"),
        ("log out ", "Cannot log out", "Logout hangs"),
        ("log out", "Cannot log out", "Logout hangs"),
        ("log is:open out ", "Cannot log out", "Logout hangs"),
        ("textbox ", "Textbox is cut", "Two text boxes"),
        ("textboxes ", "Textboxes are cut", "A text box"),
        ("email ", "Email bounces", "E-mail is slow"),
        ("e-mail ", "E-mail is slow", "Email bounces"),
        ("drop-down ", "The drop-down is cut", "The drop down is slow"),
        ("nodejs ", "NodeJS 20", "Node.js 18"),
        ("node.js ", "Node.js 18", "Nodejs 20"),
        ("utf8 ", "utf8 names", "UTF-8 files"),
        ("won't ", "Won't save", "Wont close"),
        ("send_daily_digest ", "send_daily_digest fails", "SendDailyDigestJob fails"),
        ("SendDailyDigest ", "SendDailyDigest fails", "jobs/send_daily_digest.rb fails"),
        ("user_card.vue ", "user_card.vue is slow", "UserCard.vue is cut"),
        ("groesse ", "Groesse fehlt", "Größe falsch"),
        ("größe ", "Größe falsch", "Groesse fehlt"),
        ("aarhus ", "Aarhus office", "Århus office"),
        (f"{HASH[:7]} ", f"Revert {HASH[:7]}", f"Broke in {HASH}"),
        (f"{HASH} ", f"Broke in {HASH}", f"Revert {HASH[:9]}"),
    ],
)
def test_both_ways_match_and_are_marked_with_the_typed_one_first(
    query, own, other, having, titles, searcher
):
    having(own, other, "Unrelated log", "What is out")
    expected = [own, other]
    assert titles(query) == expected
    found = searcher.search(query)
    assert all(any(marked for _, marked in found.highlighter.mark(each)) for each in expected)
    assert not found.corrections
    assert set(titles(f"-({query})")).isdisjoint(expected)


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ('"logout"', "Cannot log out"),
        ('"log out"', "Logout hangs"),
        ("notable ", "Not able to save"),
        ("not able ", "A notable fault"),
        ("1234 ", "Rows 12 34"),
        ("1-234 ", "Error 1234"),
        ("logout in:body ", "Cannot log out"),
        ("does ", "DOS line ends"),
        ("1234567 ", "Order 12345678"),
    ],
)
def test_what_only_looks_alike_does_not_match(query, title, having, titles):
    having(title, "does")
    assert title not in titles(query)


def test_an_umlaut_still_matches_without_its_dots_until_it_is_edited_out(make_item, titles):
    item = make_item("Müller")
    assert titles("muller ") == titles("mueller ") == ["Müller"]
    item.title = "Other"
    item.save()
    assert titles("muller ") == titles("mueller ") == []


def test_a_short_hash_may_look_like_a_number(make_item, titles):
    make_item(title := f"Broke in 12345678{HASH[8:]}")
    assert titles("1234567 ") == [title]


def test_a_word_is_not_cut_where_only_a_broken_line_does_that(make_item, titles, project):
    make_item("andr oid")
    assert titles("android ") == ["andr oid"]
    Item.objects.bulk_create(
        Item(project=project, number=n, title="Android") for n in range(9, 120)
    )
    assert "andr oid" not in titles("android ")


def test_words_in_two_texts_are_no_compound(make_item, titles):
    make_item("Open the log", description="Out of memory")
    assert titles("logout ") == []


@pytest.mark.parametrize("text", ["-1", "-34018,", "-0.5", "-0x1F", "-[Cart reload:]"])
def test_a_minus_before_a_number_or_a_method_is_text(text, make_item, titles):
    make_item(f"Failed with {text} again")
    make_item("Failed again")
    assert titles(f"failed {text} ") == [f"Failed with {text} again"]


def test_a_number_can_still_be_left_out(make_item, titles):
    make_item("Error 500")
    make_item("Error 404")
    assert titles("error NOT 500 ") == titles('error -"500"') == ["Error 404"]
    query = Query(Not(Text("500")))
    assert parse(to_text(query, item_index.grammar), item_index.grammar) == query


def test_the_sign_of_a_number_ranks(make_item, titles):
    make_item("Exit code -9")
    make_item("Exit code 9")
    assert titles("exit code -9 ") == ["Exit code -9", "Exit code 9"]


@pytest.mark.parametrize(
    "text",
    [
        "https://bugs.example.com/items/WEB-1",
        "http://localhost:8000/items/web-1?q=crash&rank=words#comment-3",
        "https://jira.example.com/browse/WEB-1/",
        "<https://bugs.example.com/items/WEB-1>",
        "[WEB-1]",
        "WEB-1,",
    ],
)
def test_an_address_names_its_item(text, make_item, titles):
    make_item("Named")
    make_item("Other")
    assert titles(text) == ["Named"]


@pytest.mark.parametrize(
    ("query", "offered"),
    [
        ("lable:ui", "label:ui"),
        ("crash labels:ui ", "crash label:ui "),
        ("asignee:jeff", "owner:jeff"),
        ("prio:high", "priority:high"),
        ("Satus: open", "status:open"),
        ("titel:crash", "in:title crash"),
        ("TypeError: nothing", None),
        ("https://example.org", None),
        ("std::vector", None),
    ],
)
def test_a_mistyped_filter_gets_a_hint(query, offered, searcher):
    hint = searcher.hint(query)
    assert (hint and hint.suggestion) == offered


def test_an_imported_choice_matches_only_as_it_is_spelt(make_item, titles):
    make_item("Shell completion")
    make_item("Done", original={"resolution": "Completed", "status": "Needs Triage"})
    make_item("Kept", original={"environment": "Windows tablets"})
    assert titles("completion ") == titles("complet") == ["Shell completion"]
    assert titles("triage ") == titles('"needs triage"') == titles("original:completed") == ["Done"]
    assert titles("tablet ") == ["Kept"]


@pytest.mark.parametrize("own", [[], ["It definately fails"]])
def test_a_typo_ranks_its_spelling_and_its_correction_above_its_stem(own, make_item, titles):
    for title in own:
        make_item(title)
    make_item("Meant", description="This definitely fails")
    make_item("Define the colours")
    assert titles("definately ") == [*own, "Meant", "Define the colours"]


def test_what_dropping_a_word_gives_is_counted_without_its_compounds(make_item, searcher):
    make_item("Checkbox zebra")
    make_item("Check zebra")
    for each in searcher.relax("check box zebra giraffe "):
        assert searcher.count(each.query) == each.total
    assert [each.total for each in searcher.relax("check box zebra is:closed ")] == [1]
