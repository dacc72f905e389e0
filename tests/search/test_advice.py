"""Completions, hints, explanations, duplicates and sums, and what they keep from a viewer."""

from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import AnonymousUser

from search import QueryError
from tracker.models import User
from tracker.search_index import FACETS, searcher_for


@pytest.fixture(autouse=True)
def items(make_item, public_project, jeff, ada):
    public = {"project": public_project}
    return [
        make_item("Nginx timeout", labels=["help wanted"], owner=jeff, estimate=2, **public),
        make_item("Nginx restart", labels=["ops"], owner=jeff, estimate=5, status="qa", **public),
        make_item("Slow timer", labels=["ops"], **public),
    ]


@pytest.mark.parametrize(
    ("text", "caret", "expected"),
    [
        ("own", None, ["owner:"]),
        ("status:in", None, ["status:in_progress "]),
        ("label:ops,he", None, ['label:ops,"help wanted" ']),
        ("slow tim", None, ["slow timer "]),
        ("-ngi", None, ["-nginx "]),
        ("label:o slow", 7, ["label:ops slow"]),
        ('"slow own', None, []),
    ],
)
def test_completions(text, caret, expected, searcher):
    assert [each.query for each in searcher.complete(text, caret)] == expected


@pytest.mark.parametrize("typing", ["tim", "label:"])
def test_completions_are_counted_within_a_corrected_word(typing, searcher):
    def options(text):
        return [(each.label, each.count) for each in searcher.complete(text)]

    assert options(f"ngnix {typing}") == options(f"nginx {typing}") != []


def test_an_empty_result_says_what_to_drop(searcher):
    assert searcher.relax("nginx status:closed sort:key") == [
        ("status:closed", "nginx sort:key-desc ", 2)
    ]


def test_an_unknown_label_gets_the_nearest(searcher):
    hint = searcher.hint("nginx label:osp ")
    assert (str(hint), hint.suggestion) == ("Nothing has “osp” as its label.", "nginx label:ops ")
    assert searcher.hint("nginx label:ops ") is None


@pytest.mark.parametrize(
    ("text", "wrong", "suggestion"),
    [
        ("x status:opne y", "opne", "x status:open y"),
        ("created:>soon ", "soon", "created:>today "),
        ("sort:priorty-asc", "priorty-asc", "sort:priority-asc"),
        ("created:2024-02-30 ", "2024-02-30", "created:today "),
    ],
)
def test_a_wrong_value_is_named(text, wrong, suggestion, searcher):
    with pytest.raises(QueryError, match=wrong) as raised:
        searcher.search(text)
    assert raised.value.suggestion == suggestion


def test_explain(searcher):
    root = searcher.explain("nginx -status:qa")
    word, negation = root.children
    assert [(step.operation, step.size) for step in (root, negation)] == [
        ("intersection", 1),
        ("difference", 2),
    ]
    assert (word.label, word.size) == ("nginx", 2)
    assert negation.children[0].key.endswith("status:qa")


def test_aggregates(searcher):
    assert searcher.aggregate("", by="owner", of="estimate") == [
        ("jeff", 2, 7, 3.5, 2, 5),
        (None, 1, 0, None, None, None),
    ]
    with pytest.raises(QueryError, match="Cannot group by “title”"):
        searcher.aggregate("", by="title")


def test_a_facet_is_searched_without_its_own_selection(searcher):
    assert searcher.facet("label:ops", "label", containing="P") == [
        ("ops", 2, True),
        ("help wanted", 1, False),
    ]


def test_values_are_found_and_completed_whatever_their_accents(make_item, searcher):
    for name in ("Jörg", "Émile", "Noemi"):
        make_item("Theirs", owner=User.objects.create(username=name))
    for typed, names in {"jor": ["Jörg"], "EMI": ["Émile", "Noemi"], "jéf": ["jeff"]}.items():
        assert [each.value for each in searcher.facet("", "owner", containing=typed)] == names
        assert [each.label for each in searcher.complete(f"owner:{typed}")] == names


def test_duplicates_share_words_and_a_time(items, make_item, searcher):
    old = make_item("Nginx timeout", created=datetime(2015, 1, 1, tzinfo=UTC))
    assert searcher.similar("timeouts in nginx") == [items[0].pk, old.pk, items[1].pk]
    assert searcher.similar("nginx timeout", when=old.created, limit=1) == [old.pk]
    assert items[0].pk not in searcher.similar("nginx timeout", exclude=items[0].pk)
    assert searcher.similar("unrelated") == []


def test_me(jeff):
    assert searcher_for(jeff).count("owner:@me") == 2
    assert searcher_for(AnonymousUser()).count("owner:@me") == 0


def test_hidden_items_change_no_answer(make_item, ada):
    queries = ["tim", "timeuot ", "timezome ", "label:o", "label:opz ", "label: opsec", "owner:ad"]
    queries += ["label:OPSEC", "nginx timezone ", "-nginx", "WEB-1", '"nginx timez']

    def answers(query):
        visitor = searcher_for(AnonymousUser())
        found, hint = visitor.search(query, facets=FACETS), visitor.hint(query)
        return [
            (found.pks, found.total, found.facets, found.corrections),
            hint and (str(hint), hint.suggestion),
            *(ask(query) for ask in (visitor.complete, visitor.relax, visitor.similar)),
            visitor.explain(query)._replace(key=""),
            visitor.aggregate(query, by="label"),
        ]

    before = list(map(answers, queries))
    for _ in range(40):
        make_item("Nginx timezone timeuot", labels=["opsec", "opz"], owner=ada)
    assert list(map(answers, queries)) == before


@pytest.mark.parametrize("query", ["owner:{} ", "-reporter:{},jeff ", "commenter: {} "])
def test_explain_does_not_turn_an_id_into_a_name_from_a_hidden_project(query, make_item):
    hidden = User.objects.create(pk=777, username="secret.person")
    make_item("Private", owner=hidden, reporter=hidden)
    visitor = searcher_for(AnonymousUser())

    known, unknown = (repr(visitor.explain(query.format(pk))) for pk in (777, 888))
    assert known.replace("777", "888") == unknown
    assert "secret.person" in repr(searcher_for(None).explain("owner:777 "))
