"""The scorer and close matches, by words alone."""

import pytest
from django.contrib.auth.models import AnonymousUser

from tracker.models import Comment, Item
from tracker.search_index import searcher_for

PADDING = "and so on " * 40
TRACE = """Traceback (most recent call last):
  File "{home}/shop/orders/views.py", line {line}, in checkout
    total = basket.total(currency)
  File "{home}/shop/orders/basket.py", line {line}, in total
    return -sum(rates[currency] * each for each in self.prices)
KeyError: 'XTS'"""


@pytest.fixture
def listed(searcher):
    """The page's rows. A close match is its title and the words that it lacks."""

    def listed(query, searcher=searcher):
        found = searcher.search(query, limit=None, close=True)
        titles = dict(Item.objects.values_list("pk", "title"))
        return [
            (titles[pk], *found.lacks[pk]) if pk in found.lacks else titles[pk] for pk in found.pks
        ]

    return listed


def test_more_often_and_in_a_shorter_text_comes_first(make_item, titles):
    make_item("Often", description=f"deadlock deadlock deadlock {PADDING}")
    make_item("Once", description=f"deadlock x x {PADDING}")
    make_item("Long", description=f"deadlock {PADDING * 10}")
    assert titles("deadlock ") == ["Often", "Once", "Long"]


def test_words_together_come_before_words_apart(make_item, titles):
    make_item("Together", description=f"memory leak {PADDING}")
    make_item("Near", description=f"memory x x x leak {PADDING}")
    make_item("Apart", description=f"memory {PADDING} leak")
    assert titles("memory leak ") == ["Together", "Near", "Apart"]


def test_keywords_in_titles_keep_the_latest_first_and_get_no_close_rows(make_item, listed):
    make_item("Memory leak")
    make_item("A leak of some of the memory in a long title")
    make_item("Memory only")
    assert ("Memory leak", "the") in listed("the memory leak ")
    assert listed("memory leak ") == ["A leak of some of the memory in a long title", "Memory leak"]


def test_a_close_match_says_what_it_lacks_and_outranks_scattered_words(make_item, listed, searcher):
    make_item("Upload of large photos stalls")
    thread = make_item("Weekly notes")
    for word in ("upload", "large", "photo", "stalls", "Safari"):
        Comment.objects.create(item=thread, body=f"When the {word} {PADDING}")
    query = "upload stalls when the photo is large in Safari"
    Comment.objects.create(item=thread, body="It is in there")
    assert listed(query) == [("Upload of large photos stalls", "Safari"), "Weekly notes"]
    found = searcher.search(query, close=True, facets=["status"])
    assert (found.total, found.listed, found.facets["status"][0].count) == (1, 2, 1)
    assert searcher.search(f"sort:created {query}", close=True).pks == found.pks[::-1]
    assert (
        searcher.search(query, close=True, facets=["status"], as_page=True)
        .facets["status"][0]
        .count
        == 2
    )


def test_many_weak_matches_leave_room_and_pages_keep_one_order(make_item, searcher):
    close = make_item("Export of invoices times out")
    for number in range(110):
        text = f" {PADDING} ".join(["export", "invoices", "times", "out", "nightly"])
        make_item(f"Thread {number}", description=text + " x" * number)
    query = "nightly export invoices times out "
    whole = searcher.search(query, limit=None, close=True).pks
    assert whole[0] == close.pk and len(set(whole)) == 111
    pages = (searcher.search(query, offset=n, limit=20, close=True).pks for n in range(0, 120, 20))
    assert [pk for page in pages for pk in page] == whole


@pytest.mark.parametrize(
    "strict", ["is:closed", "label:ios", '"dark mode"', "dark*", "-tablet", "(dark OR dim)"]
)
def test_all_but_plain_words_binds_close_matches(strict, make_item, listed):
    make_item("Menu flickers in dark mode", status="closed", labels=["ios"])
    make_item("Menu flickers on a tablet")
    assert listed(f"menu flickers badly {strict} ") == [("Menu flickers in dark mode", "badly")]


def test_hidden_items_are_no_close_matches(make_item, listed, public_project):
    make_item("Merger plan leaks")
    make_item("Merger plan NOT leaked", project=public_project, confidential=True)
    visitor = searcher_for(AnonymousUser())
    assert listed("merger plan leaks early ", visitor) == listed("plan NOT leaked", visitor) == []


@pytest.mark.parametrize(
    "query",
    [
        "xqzv wkrp blorf",
        "menu xqzv wkrp",
        "menu flickers xq wk bl zo qq vv kk zz",
        "WEB-999",
        "the of and",
    ],
)
def test_nonsense_finds_nothing(query, make_item, listed):
    make_item("Menu of web 999 flickers")
    assert all(isinstance(row, str) for row in listed(query))


def test_two_common_words_among_nonsense_are_not_close(make_item, listed):
    for number in range(5):
        make_item(f"Menu {number} flickers")
    assert listed("menu flickers xqzv wkrp blorf zorp") == []


@pytest.mark.parametrize(
    "text",
    ["cc -Wshadow", "NOT NULL constraint failed", "Unexpected state: closed", "rm -rf fails"],
)
def test_an_item_with_the_typed_text_itself_comes_first(text, make_item, listed):
    make_item("Has it", description=f"It printed\n{text} and stopped.", labels=["ci"])
    make_item("cc constraint failed unexpected rm fails", status="closed")
    assert listed(text)[0][0] == listed(f"label:ci {text}")[0][0] == "Has it"
    assert listed(f"{text} label:other") == []


def test_an_exclusion_holds_where_the_words_only_stand_together(make_item, listed):
    make_item("gcc runner is full")
    make_item("Update gcc")
    assert listed("gcc -runner ") == ["Update gcc"]


def test_a_long_sentence_word_for_word_comes_first(make_item, titles):
    sentence = "unable to find a valid profile for the app"
    make_item("Has it", description=f"{PADDING * 5} {sentence}")
    make_item("For the app, a valid profile: unable to find")
    assert titles(sentence)[0] == "Has it"


@pytest.mark.parametrize("address", ["", " 0x7fa3b2c0"])
def test_an_error_word_for_word_comes_first_whatever_its_address(address, make_item, searcher):
    error = "-[__NSCFString objectForKey:]: unrecognized selector sent to instance"
    has_it = make_item("Login breaks")
    Comment.objects.create(item=has_it, body=f"{PADDING * 20} {error} 0x15d8e0")
    for number in range(30):
        make_item(f"NSCFString: unrecognized selector sent to instance {number}")
    assert searcher.search(error + address, close=True).pks[0] == has_it.pk


def test_a_trace_from_another_machine_finds_its_item(make_item, listed):
    own = TRACE.format(home="/home/ada", line=41)
    make_item("Checkout fails", description=f"{PADDING * 30}\n{own}", labels=["web"])
    make_item("Shop basket total in the checkout", description="KeyError for orders currency rates")
    pasted = TRACE.format(home="/Users/bob/code", line=57)
    assert listed(pasted)[0] == ("Checkout fails", "users", "bob", "code")
    assert listed(pasted.replace("\n", " ") + " label:web")[0][0] == "Checkout fails"
    exclusions = ["-label:web", "-fails", "-fail*", "-checkout-fails -fails"]
    for strict in (*exclusions, '"shop basket total"', "label:ios OR label:android"):
        for query in (f"{pasted} {strict}", f"{strict} {pasted}"):
            assert "Checkout fails" not in [row[0] for row in listed(query)], strict


@pytest.mark.parametrize(
    "error",
    [
        'FileNotFoundError: could not open settings file "/home/NAME/app.ini" for reading',
        "gcc -c /home/NAME/a.c -o a.o failed: undefined reference to deflate",
        TRACE.format(home="/srv", line=4) + ' for user "NAME"',
        'send({kind:1, type:[click], label:"Go", url:api.base}) failed for NAME in main(app.js)',
    ],
)
def test_what_looks_like_syntax_in_a_paste_binds_nothing(error, make_item, listed, searcher):
    make_item("Has it", description=error.replace("NAME", "ada"))
    pasted = error.replace("NAME", "bob")
    assert listed(pasted) == [("Has it", "bob")]
    assert listed(f"is:closed {pasted}") == []
    assert searcher.count(pasted) == 0


def test_words_that_are_neighbours_in_a_hidden_item_change_no_score(make_item, public_project):
    make_item("One", description="acme MergerPlan x x acmemerger", project=public_project)
    before = searcher_for(AnonymousUser()).search("acmemerger ").reasons
    make_item("acme merger")
    assert searcher_for(AnonymousUser()).search("acmemerger ").reasons == before


def test_an_original_follows_its_duplicate_if_it_may_be_listed(make_item, listed, public_project):
    original = make_item("Session ends early", labels=["auth"])
    make_item("Kicked out", description="Other")
    make_item("Kicked out twice", duplicate_of=original, status="closed", project=public_project)
    assert listed("kicked ") == ["Kicked out twice", ("Session ends early", "kicked"), "Kicked out"]
    assert listed("kicked is:closed") == ["Kicked out twice"]
    assert listed("kicked ", searcher_for(AnonymousUser())) == ["Kicked out twice"]
    assert original.pk in searcher_for(None).similar("Kicked out twice")[:2]


def test_an_original_that_matches_moves_up(make_item, titles):
    original = make_item("Original", description=f"deadlock {PADDING}")
    make_item("Deadlock elsewhere")
    make_item("Deadlock", duplicate_of=original, status="closed")
    assert titles("deadlock ") == ["Deadlock", "Original", "Deadlock elsewhere"]


def test_stop_words_are_marked_only_if_alone_or_quoted(make_item, searcher):
    def marked(query):
        pieces = searcher.search(query).highlighter.mark("When the app doesn't start")
        return [text for text, matched in pieces if matched]

    assert marked("when the app doesn't start ") == ["app", "start"]
    assert marked("when the ") == ["When", "the"]
    assert marked('"the" app ') == ["the", "app"]
