"""No text makes any question fail with anything but a QueryError."""

from contextlib import suppress
from random import Random

import pytest

from search import QueryError, upkeep
from search.query.parser import MOST_CHARACTERS, MOST_NESTING
from search.searcher import Searcher
from tests.fuzz.targets import PIECES
from tests.fuzz.test_targets import FINDS
from tests.search.test_against_model import SEEDS
from tests.search.world import World
from tracker.search_index import FACETS, item_index

AWKWARD = [
    *FINDS,
    "\ud800",
    "label:\ud800",
    "owner:\0",
    'owner:"a b"',
    "owner:" + "9" * 40,
    "owner:*",
    "owner:@",
    "#" + "9" * 15,
    "created:0001..9999",
    "created:<0001-01-01",
    "created:>-99999y",
    "estimate:" + "9" * 30,
    "x" * MOST_CHARACTERS,
    "报" * 3_000,
    "a." * 4_000,
    '"' + "in the " * 1_400,
    " ".join(f"w{n}" for n in range(1_800)),
    " ".join(f'"w{n} x"' for n in range(1_000)),
    "-(a OR b " * MOST_NESTING,
    "-is:issue",
    "-(is:issue OR is:issue)",
    "label: x OR owner: y*",
]


def ask_everything(searcher, text, caret):
    def search():
        found = searcher.search(text, facets=FACETS)
        assert found.total >= len(found.pks)
        assert "".join(piece for piece, _ in found.highlighter.mark(text)) == text

    questions = [
        search,
        lambda: searcher.counts([text, "crash"]),
        lambda: searcher.facet(text, "label", containing=text[:2]),
        lambda: searcher.aggregate(text, by="label", of="estimate"),
        lambda: searcher.by_month(text, "created"),
        lambda: searcher.relax(text),
        lambda: searcher.hint(text),
        lambda: searcher.explain(text),
        lambda: searcher.complete(text),
        lambda: searcher.complete(text, caret),
        lambda: searcher.similar(text, text),
    ]
    for question in questions:
        with suppress(QueryError):
            question()


@pytest.mark.parametrize("text", AWKWARD, ids=lambda text: ascii(text[:20]))
def test_awkward_text(text, make_item):
    make_item("in the a.a.a x 报报", labels=["x"])
    ask_everything(Searcher(item_index, within=["WEB"]), text, len(text) // 2)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("size", [0, 60])
def test_random_text(seed, size):
    World(seed).add_items(size)
    upkeep.reindex(item_index)
    random = Random(f"{seed} {size}")
    for _ in range(200):
        text = "".join(random.choices(PIECES, k=random.randint(1, 8)))
        searcher = Searcher(item_index, within=random.choice([None, ["WEB"], []]))
        ask_everything(searcher, text, random.randint(-1, len(text) + 1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x OR " * (MOST_CHARACTERS // 5 + 1), "The limit is 10,000"),
        ("x" * 200_001, "The limit is 200,000"),
        ("(" * (MOST_NESTING + 1) + "x", "32 deep at most"),
        (" ".join(chr(0x4E00 + n) for n in range(2_501)), "2,501 different words"),
        (" OR ".join(f"w{n}" for n in range(101)), "The limit is 100"),
        (" ".join(f'"w{n} a"*' for n in range(4)), "At most 3 phrases"),
    ],
    ids=["length", "paste", "nesting", "words", "cost", "open phrases"],
)
def test_a_query_past_a_limit_is_refused(text, message, searcher):
    with pytest.raises(QueryError, match=message):
        searcher.search(text)
