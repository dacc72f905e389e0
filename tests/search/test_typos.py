import random
from itertools import product

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import transaction

from search import upkeep
from search.matching import corrections
from search.text import spelling
from search.text.lexicon import Lexicon
from tracker.models import Item
from tracker.search_index import searcher_for


@pytest.fixture
def make_many(project):
    @transaction.atomic
    def make(titles, project=project):
        for title in titles:
            Item.objects.create(title=title, project=project)

    return make


def corrected(sizes, word, *, half_typed=False, rows=0, total=10_000, visible=None):
    """The speller's answer without Redis, and the words that it asked about in each round."""
    typed = spelling.Typed(word, half_typed, rows, total)
    speller, rounds = spelling.Speller(Lexicon.of(sizes), typed), []
    for most in corrections.round_sizes(corrections.FIRST_ROUND):
        if not (asked := speller.ask(most)):
            break
        rounds.append(asked)
        speller.learn({each: (visible or sizes).get(each, 0) for each in asked})
    return speller.best(), rounds


def test_each_kind_of_slip(make_many, searcher):
    make_many(["Python raises an exception", "Steven took a photograph", "Ошибка at night"])
    expected = {
        "exeption": "exception",
        "excepption": "exception",
        "exceptoin": "exception",
        "exceptins": "exception",
        "wxception": "exception",
        "pyton": "python",
        "stefen": "steven",
        "steeven": "steven",
        "fotograf": "photograph",
        "nite": "night",
        "ошибак": "ошибка",
    }
    for typed, meant in expected.items():
        for ending in (" ", ""):
            found = searcher.search(typed + ending)
            assert (found.corrections, found.total) == ({typed: [meant]}, 1)


def test_a_half_typed_word(make_many, searcher):
    make_many(["Unhandled exception", "Geolocation prompt"])
    for typed in ("excpet", "exep", "exxcep", "xcept", "excap"):
        assert searcher.search(typed).corrections == {typed: ["exception"]}
    assert searcher.search("goeloc").total == 1
    assert searcher.search("goeloc ").total == 0
    assert searcher.search("excep").corrections == {}


def test_what_is_never_corrected(make_many, searcher):
    make_many(["Exception in utf8 code 5003", "Quiet start"])
    totals = {"utf9 ": 0, "5008 ": 0, "excepti0n ": 0, '"exeption"': 0, '"exeption': 0}
    totals |= {"exeption*": 0, "-exeption ": 2, "NOT (exeption OR x) ": 2, "im ": 0, "zebra ": 0}
    for query, total in totals.items():
        found = searcher.search(query)
        assert (query, found.corrections, found.total) == (query, {}, total)


def test_a_word_both_wanted_and_negated_is_corrected_where_it_is_wanted(make_many, titles):
    make_many(["Exception"])
    assert titles("exeption -exeption ") == ["Exception"]


def test_a_known_word_is_not_widened_to_its_neighbours(make_many, titles):
    make_many(["bug", *["big", "back", "bag"] * 10])
    assert titles("bug ") == ["bug"]


def test_a_misspelling_that_items_have_is_corrected_and_ranks_first(make_many, searcher, titles):
    make_many(["Cannot recieve", *["Receive mail"] * 200])
    assert searcher.search("recieve ").corrections == {"recieve": ["receive"]}
    assert titles("recieve ") == ["Cannot recieve", *["Receive mail"] * 200]
    assert searcher.search("receive ").corrections == {}


def test_a_misspelling_with_the_stem_of_another_word(make_many, searcher):
    make_many([*["Define it"] * 160, *["Definitely"] * 40])
    assert searcher.search("definately ").corrections == {"definately": ["definitely"]}
    assert searcher.search("defines ").corrections == {}


def test_a_rare_word_needs_a_far_commoner_and_very_close_neighbour():
    sizes = {"separate": 300, "fork": 4, "form": 300}
    assert corrected(sizes, "seperate", rows=10)[0] == ["separate"]
    assert corrected(sizes, "seperate", rows=100)[0] == []
    assert corrected(sizes, "fork", rows=4)[0] == []


def test_a_rare_form_of_a_common_word_is_left_alone():
    assert corrected({"booking": 900, "looking": 900}, "bookings", rows=1)[0] == []


def test_at_most_three_with_the_commonest_first_and_one_for_each_stem():
    sizes = {"cart": 50, "carts": 45, "card": 40, "care": 30, "carp": 20}
    assert corrected(sizes, "carx")[0] == ["cart", "card", "care"]
    assert corrected({"timeout": 50, "timeouts": 45}, "timeuots")[0] == ["timeouts"]


CLOSE_WORDS = {f"stre{''.join(end)}": 900 for end in product("aemstrnoiu", repeat=3)}


def test_one_small_round_settles_it_when_the_likeliest_word_is_visible():
    found, [asked] = corrected(CLOSE_WORDS | {"stream": 900_000}, "streamm", total=10**6)
    assert found[0] == "stream"
    assert len(asked) <= corrections.FIRST_ROUND


def test_any_number_of_close_hidden_words_take_a_few_rounds_and_crowd_nothing_out():
    visible = {"scream": 1}
    found, rounds = corrected(CLOSE_WORDS | visible, "streamm", half_typed=True, visible=visible)
    assert found == ["scream"]
    assert len(rounds) <= 6
    assert max(map(len, rounds)) <= corrections.LARGEST_ROUND


def test_a_word_is_found_by_its_sound_however_many_commoner_words_are_hidden():
    hidden = {"".join(word): 9 for word in product("bdgjklmnqwxz", repeat=4)}
    visible = {"photograph": 1}
    assert corrected(hidden | visible, "fotograf", visible=visible)[0] == ["photograph"]


def test_a_pasted_text_has_only_a_few_words_corrected(make_many, searcher):
    words = ["window", "button", "layout", "scroll", "upload", "search", "filter"]
    make_many(words)
    assert len(searcher.search(" ".join(f"{word}x" for word in words)).corrections) == 4


@pytest.mark.parametrize("half_typed", [False, True])
def test_hidden_rows_change_no_correction(half_typed):
    chance = random.Random(1)

    def word():
        return "".join(chance.choices("aeinrst", k=chance.randint(4, 7)))

    visible = {word(): chance.randint(1, 30) for _ in range(150)}
    hidden = {each: chance.randint(1, 900) for each in [*visible, *(word() for _ in range(300))]}
    everything = {each: size + visible.get(each, 0) for each, size in hidden.items()}
    typed = sorted({word() for _ in range(100)} - set(visible))
    alone = [corrected(visible, each, half_typed=half_typed)[0] for each in typed]
    assert sum(map(bool, alone)) > 40
    for each, expected in zip(typed, alone, strict=True):
        assert corrected(everything, each, half_typed=half_typed, visible=visible)[0] == expected


def test_hidden_words_are_not_offered_and_crowd_nothing_out(make_many, public_project, searcher):
    make_many(["Planet"], public_project)
    make_many([" ".join(f"plane{end}" for end in "abcdefghijklmnop") + " merger"] * 20)
    visitor = searcher_for(AnonymousUser())
    assert visitor.search("planex ").corrections == {"planex": ["planet"]}
    assert visitor.search("planea ").corrections == {"planea": ["planet"]}
    assert visitor.search("mergre ").corrections == {}
    assert searcher.search("mergre ").corrections == {"mergre": ["merger"]}


@pytest.mark.parametrize("hiding", ["private", "confidential"])
def test_hidden_words_crowd_out_no_completion(hiding, make_item, public_project):
    make_item("Zebrafish", project=public_project)
    how = {"project": public_project, "confidential": True} if hiding == "confidential" else {}
    for _ in range(3):
        make_item(" ".join(f"zeb{a}{b}" for a, b in product("acdefghijklmnop", repeat=2)), **how)
    offered = searcher_for(AnonymousUser()).complete("zeb")
    assert [each.label for each in offered] == ["zebrafish"]


def test_commoner_words_with_the_same_first_eight_letters_crowd_out_no_completion(
    make_many, searcher
):
    others = " ".join(f"internat{a}{b}" for a, b in product("abcdefghjklm", repeat=2))
    make_many([others, others, "International"])
    assert [each.label for each in searcher.complete("internati")] == ["international"]


def test_a_common_word_that_has_grown_since_the_rebuild_is_offered_first(make_many, searcher):
    rivals = " ".join(f"plan{a}{b}" for a, b in product("abcdef", repeat=2))
    make_many([*["Planet"] * 40, *[rivals] * 90])
    upkeep.reindex(searcher.index)
    assert searcher.complete("pla")[0].label == "planaa"
    make_many(["Planet"] * 60)
    assert searcher.complete("pla")[0].label == "planet"


def test_hidden_items_change_no_order_through_the_sets_that_they_make_common(
    make_item, public_project, titles
):
    for title in ("ti.ui.window", "window, then ti.ui and ui.window"):
        make_item(title, description="ti.ui.window", project=public_project)
    visitor = searcher_for(AnonymousUser())
    upkeep.reindex(visitor.index)
    before = titles("ti.ui.window ", visitor)
    for _ in range(8):
        make_item("ti.ui.window")
    upkeep.reindex(visitor.index)
    assert titles("ti.ui.window ", visitor) == before


def test_words_from_before_and_after_a_rebuild(make_item, searcher):
    gone = make_item("Thumbnail café")
    upkeep.forget()
    upkeep.bring_up_to_date()
    make_item("Spinner ошибка")
    for typed, meant in {"thumbnial": "thumbnail", "spiner": "spinner", "ошбка": "ошибка"}.items():
        assert searcher.search(f"{typed} ").corrections == {typed: [meant]}
    gone.delete()
    assert searcher.search("thumbnial ").corrections == {}


@pytest.mark.parametrize("new_words", [1, 3])
def test_a_loaded_lexicon_takes_new_words(new_words):
    arrays = Lexicon.of({"parser": 9, "pärchen": 2, "token": 1}).arrays()
    lexicon = Lexicon.load(arrays)
    sizes = {"parser": 9}
    for size, word in enumerate(["parade", "parcel", "pardon"][:new_words], 3):
        lexicon.add({word: size})
        sizes[word] = size
        assert lexicon.near(f"{word}x", 1, 0).words == [word]

    expected = sorted(sizes, key=sizes.get, reverse=True)
    for each in (lexicon, Lexicon.load(lexicon.arrays())):
        assert [word for word, _ in each.starting_with("par")] == expected
