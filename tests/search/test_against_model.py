"""Random queries over random edit histories. Set SEEDS=20 for a longer search for faults."""

import os
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC
from zoneinfo import ZoneInfo

import pytest
from django.db.models import Q

from search import upkeep
from search.indexing import audit, backfill, compaction, inversion, rebuild, sync, updates
from search.indexing.status import Status, current
from search.matching import plan
from search.query.pasting import Pasted
from search.query.printer import to_text
from search.query.tree import And, Match, Or, Query, Range, Text
from search.searcher import Searcher, Sectioning
from search.store.disk import files
from search.store.reader import Reader
from search.store.redis import writer
from search.store.segments import texts
from tests.search.model import (
    LOOSE,
    Model,
    Spellings,
    has_word,
    in_order,
    read_rows,
    spelt,
    ticked,
    with_spellings,
)
from tests.search.world import GROUPS, START, Queries, World
from tracker import trends
from tracker.models import Item, Project, User
from tracker.search_index import FACETS, item_index

SEEDS = range(int(os.environ.get("SEEDS", "1")))
RESTRICTED = [
    {"within": ["WEB"], "cleared": ["WEB"]},
    {"within": ["WEB", "APP", "OPS"], "cleared": []},
    {"within": ["APP", "OPS"], "cleared": ["APP", "WEB"]},
    {"within": ["OPS", "GONE"], "cleared": ["GONE"]},
]
VIEWERS = [{"within": None, "cleared": []}] * 3 + RESTRICTED
ONE_VALUE_EACH = {*FACETS, "reporter", "closer", "confidential"} - {"label"}
ZONES = [UTC, ZoneInfo("Pacific/Auckland")]


def searcher_as(viewer, zone=UTC):
    """With an account that SQL shows the same items, since links are read from there."""
    user = None
    if viewer["within"] is not None:
        user = User.objects.get_or_create(username="viewer")[0]
        Project.objects.update(is_public=Q(key__in=viewer["within"]))
        user.memberships.all().delete()
        for project in Project.objects.filter(is_public=True, key__in=viewer["cleared"]):
            user.memberships.create(project=project)
    return Searcher(item_index, **viewer, user=user, timezone=zone)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("built", "added", "rounds"),
    [(0, 25, 4), (0, 200, 3), (150, 10, 4), (500, 40, 3), (2_400, 40, 1)],
    ids=["tiny", "never rebuilt", "small", "medium", "large"],
)
def test_answers_equal_the_models(seed, built, added, rounds):
    world = World(f"{seed} {built} {added}")
    with upkeep.bulk(item_index, expected=built):
        world.add_items(built)
    upkeep.reindex(item_index)
    for _ in range(rounds):
        world.add_items(added)
        for _ in range(6):
            world.edit()
        world.add_items(1)
        rows = read_rows()
        for _ in range(40):
            compare(Queries(world.random, rows).query(), rows, world.random)
        added //= 4
    assert audit.differences(item_index) == []


@pytest.fixture
def small_limits(monkeypatch):
    """With these, a few hundred items take the paths that otherwise need many thousands."""
    limits = {
        rebuild: {"SMALLEST_SEGMENT": 9_000, "SEGMENT_A_ROW": 0, "BATCH": 70},
        inversion: {"AT_ONCE": 1_500},
        texts: {"LARGEST_UNMAPPED": 5_000},
        files: {"PART_BYTES": 2_000},
        updates: {
            "WRITE_VOLUME": 800,
            "SHORT_VOLUME": 150,
            "MOST_ROW_VOLUME": 450,
            "MOST_VOLUME": 4_000,
            "MOST_COST": 1_500,
        },
        writer: {"MOST_COST": 1_500},
        backfill: {"TEXTS_AT_ONCE": 7},
        compaction: {"FEWEST_MERGED": 3},
        sync: {"BATCH": 25},
        plan: {"MOST_UNITED": 1},
    }
    for module, values in limits.items():
        for name, value in values.items():
            monkeypatch.setattr(module, name, value)


@pytest.mark.parametrize("seed", SEEDS)
def test_answers_equal_the_models_with_texts_put_off_merged_and_in_pieces(seed, small_limits):
    world = World(f"{seed} pieces")
    world.add_items(200)
    upkeep.reindex(item_index)
    for _ in range(5):
        for _ in range(8):
            world.edit()
        Reader.forget(item_index)
        rows = read_rows()
        for _ in range(25):
            compare(Queries(world.random, rows).query(), rows, world.random)
    reader = current(item_index)[1]
    assert len(reader.texts.built) > 1
    assert audit.differences(item_index) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_kept_index_answers_as_a_rebuilt_one(seed):
    world = World(seed)
    world.add_items(120)
    upkeep.reindex(item_index)
    for _ in range(40):
        world.edit()
    assert audit.differences(item_index) == []
    queries = Queries(world.random, read_rows())
    asked = [Query(queries.query().root) for _ in range(80)]

    def answers():
        found = (Searcher(item_index).search(query, limit=None, facets=FACETS) for query in asked)
        return [(set(each.pks), each.facets, each.corrections) for each in found]

    kept = answers()
    upkeep.reindex(item_index)
    assert answers() == kept
    assert audit.differences(item_index) == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_query_and_its_negation_add_up(seed):
    world = World(seed)
    world.add_items(200)
    upkeep.reindex(item_index)
    queries = Queries(world.random, read_rows())
    for _ in range(100):
        searcher = searcher_as(world.random.choice(VIEWERS))
        text = to_text(Query(queries.node(2)), item_index.grammar)
        if not searcher.search(text).corrections and not searcher.search(f"-({text})").corrections:
            inside, outside, everything = searcher.counts([text, f"NOT ({text})", ""])
            assert inside + outside == everything, text


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("viewer", RESTRICTED[1:3], ids=["confidential", "and a project"])
def test_a_viewer_gets_the_same_answers_if_all_that_is_hidden_is_deleted(seed, viewer):
    world = World(f"{seed} {viewer}")
    world.add_items(250)
    upkeep.reindex(item_index)
    for _ in range(12):
        world.edit()
    rows = read_rows()
    queries = Queries(world.random, rows)  # Hidden words and values are asked for too.
    asked = [to_text(queries.query(), item_index.grammar) for _ in range(30)]
    asked += [
        "co",
        "ti",
        "cra",
        "server wi",
        "label:",
        "parent:",
        "is:blocked ",
        "has:related ",
        "owner:j",
        "ti.ui.view ",
        "conect ",
    ]
    asked += ["nullpointer ", "PurgeCache crash", "the server crashes when running invoice mailer"]
    searcher = searcher_as(viewer)

    def answers(text):
        found, hint = searcher.search(text, limit=None, facets=FACETS), searcher.hint(text)
        close = searcher.search(text, close=True)
        return {
            "search": (found.pks, found.facets, found.corrections),
            "close": (close.pks, close.lacks, close.reasons),
            "hint": hint and (str(hint), hint.suggestion),
            "complete": searcher.complete(text.rstrip()),
            "relax": searcher.relax(text),
            "similar": searcher.similar(text, when=START),
            "facet": searcher.facet(text, "label"),
            "aggregate": searcher.aggregate(text, by="owner", of="estimate"),
            "parents": searcher.aggregate(text, by="parent"),
            "months": searcher.by_month(text, "created"),
            "explain": repr(searcher.explain(text)).replace(Status.of(item_index).generation, ""),
        }

    before = {text: answers(text) for text in asked}
    assert Item.objects.filter(pk__in=[r.pk for r in rows if not r.is_seen(**viewer)]).delete()[0]
    upkeep.reindex(item_index)
    for text in asked:
        assert answers(text) == before[text], text


def compare(query, all_rows, random):
    viewer, zone = random.choice(VIEWERS), random.choice(ZONES)
    searcher = searcher_as(viewer, zone)
    text = to_text(query, item_index.grammar)
    note = f"{text!r} for {viewer}"
    fields = random.choice([FACETS, FACETS, ("label", "sprint", "commenter", "status"), ()])
    size = random.choice([2, 100])
    found = searcher.search(text, limit=None, facets=fields, facet_size=size)
    model = Model(all_rows, viewer, zone, found.corrections)
    assert found.query == query, note
    query = replace(query, root=with_spellings(query.root))
    rows = model.matches(query.clauses)

    assert sorted(found.pks) == [row.pk for row in rows], note
    assert found.total == searcher.count(text) == len(rows), note
    if query.sort:
        assert found.pks == [row.pk for row in in_order(rows, query.sort)], note
    elif not found.corrections:
        compare_ranking(found.pks, rows, query, model, note)
    offset, limit = random.choice([0, random.randint(0, len(rows))]), random.choice([1, 7, 25])
    page = searcher.search(text, offset=offset, limit=limit).pks
    assert page == found.pks[offset : offset + limit], note
    if random.random() < 0.5:
        compare_close(searcher, text, found, model, random, note)
    for field in fields:
        counts = model.facet(query, field)
        compare_facet(found.facets[field], counts, query, field, size, f"{field} of {note}")
    if random.random() < 0.3:
        compare_summaries(searcher, text, rows, random.choice([*FACETS, *GROUPS]), zone, note)
        compare_trend(searcher, text, rows, zone, random.choice(["week", "month"]), note)
    if query.group:
        compare_sections(searcher, text, found.pks, rows, query, note)


def compare_sections(searcher, text, in_order, rows, query, note):
    asked = Sectioning(lambda groups: {each.value: 3 for each in groups})
    found = searcher.search(text, sections=asked).sections
    members = defaultdict(set)
    for row in rows:
        for value in row.values[query.group]:
            members[value].add(row.pk)
    assert {g.value: g.count for g in found.groups} == {v: len(s) for v, s in members.items()}, note
    for value, pks in found.pks.items():
        assert {*pks} <= members[value] and len({*pks}) == min(3, len(members[value])), note
        if query.sort:
            assert pks == [pk for pk in in_order if pk in members[value]][:3], note


def compare_trend(searcher, text, rows, zone, step, note):
    found = trends.trend(searcher, trends.Subject(None, searcher.parse(text)), zone, step)
    assert sum(point.created for point in found.points) == len(rows), note
    closed = [row for row in rows if not row.is_open]
    assert found.undated == sum(not row.measures["closed"] for row in closed), note
    for first, last, *counts in found.points:
        asked = [
            (rows, Range("created", str(first), str(last))),
            (closed, Range("closed", str(first), str(last))),
            (rows, Range("open-on", str(last), str(last))),
        ]
        assert counts == [sum(r.satisfies(node, {}, zone) for r in some) for some, node in asked], (
            note
        )


def compare_close(searcher, text, exact, model, random, note):
    """Close matches only add rows, each of which satisfies all but the plain words."""
    found = searcher.search(text, limit=None, close=True)
    assert (found.total, len(found.pks)) == (exact.total, found.listed), note
    assert sorted(found.pks) == sorted([*exact.pks, *found.lacks]), note
    unsorted = searcher.search(found.query.edited(sort=()), limit=None, close=True)
    assert Pasted(text, item_index.grammar).phrase or {*found.pks} == {*unsorted.pks}, note
    assert searcher.count(found.as_listed) == found.listed, note
    strict = [
        clause
        for clause in exact.query.clauses
        if not (isinstance(clause, Text) and clause.match in LOOSE and not clause.scope)
    ]
    bound = {row.pk for row in model.matches(map(with_spellings, strict))}
    verbatim = {pk for pk, reason in found.reasons.items() if reason.is_verbatim}
    pasted = Pasted(text, item_index.grammar)
    if not (pasted.is_code or (pasted.is_printed and found.query.sort)):
        assert found.lacks.keys() - verbatim <= bound, note
    assert found.lacks.keys() <= {row.pk for row in model.rows}, note
    offset = random.randint(0, min(found.listed, 110))
    page = searcher.search(text, offset=offset, limit=7, close=True).pks
    assert page == found.pks[offset : offset + 7], note


def compare_facet(listed, counts, query, field, size, note):
    selected = {value for clause in query.clauses for value in ticked(clause, field)}
    shown = [each.count for each in listed]
    assert shown == [counts[each.value] for each in listed], note
    assert shown[: min(size, len(counts))] == [n for _, n in counts.most_common(size)], note
    assert {each.value for each in listed if each.selected} == selected, note
    assert not counts[None] or None in [each.value for each in listed], note


def compare_summaries(searcher, text, rows, field, zone, note):
    assert searcher.explain(text).size == len(rows), note
    estimates = defaultdict(list)
    for row in rows:
        for value in row.values[field]:
            estimates[value].append(row.measures["estimate"])
    groups = searcher.aggregate(text, by=field, of="estimate")
    assert {group.value: (group.count, group.sum) for group in groups} == {
        value: (len(each), sum(filter(None, each))) for value, each in estimates.items()
    }, note
    days = (row.measures["created"].astimezone(zone).date() for row in rows)
    months = Counter(day.replace(day=1) for day in days)
    assert {month: n for month, n in searcher.by_month(text, "created") if n} == months, note


def compare_ranking(pks, rows, query, model, note):
    """More branches come first. In a short query, then the rows with every word in the title."""
    wanted = [node.children[0] for node in asked_for(query.root) if isinstance(node, Spellings)]
    branches = {
        branch
        for node in asked_for(query.root)
        if type(node) is Or and not any(ticked(node, field) for field in ONE_VALUE_EACH)
        for branch in node.children
    }
    by_pk = {row.pk: row for row in rows}
    ranked = [by_pk[pk] for pk in pks]
    satisfied = [sum(row in model.having(each) for each in branches) for row in ranked]
    assert satisfied == sorted(satisfied, reverse=True), note
    if len(set(wanted)) != 1 or spelt((leaf := wanted[0]).text) != [[leaf.text]] or leaf.text[50:]:
        return
    [spellings, *_] = (node for node in asked_for(query.root) if isinstance(node, Spellings))
    if not model.having(Or(tuple(each for each in spellings.children if each != leaf))):
        keys = [(count, *merits(row, leaf)) for row, count in zip(ranked, satisfied, strict=True)]
        assert keys == sorted(keys, reverse=True), note


def merits(row, leaf):
    """The order of the other rows is the scorer's business."""
    if not row.satisfies(Text(leaf.text, leaf.match, ("title",)), {}, UTC):
        return (False,)
    is_exact = row.satisfies(Text(leaf.text, Match.QUOTED), {}, UTC)
    [title] = row.texts["title"]
    return True, is_exact, has_word(title, leaf.text), row.measures["updated"], row.pk


def asked_for(node):
    yield node
    if type(node) in (And, Or):
        for child in node.children:
            yield from asked_for(child)
