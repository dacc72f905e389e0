"""The labels and owners that an item's neighbours vote for: earlier items that are like it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from math import exp
from typing import NamedTuple

from search.query.tree import And, Is, Range
from search.searcher import Searcher
from tracker import fields, permissions
from tracker.fields import FIELDS
from tracker.models import Item, Role
from tracker.permissions import Actor

# docs/relevance.md says how these were chosen.
NEIGHBOURS = 40
SHARPNESS = 3
"""A neighbour's vote doubles with every 0.23 of score."""
SAME_REPORTER = 0.4
"""Added to a neighbour's score, since people keep reporting on the same things."""
DOUBT = 0.5
"""Votes against every name, where the best neighbour has 1. One alone then convinces of little."""
IN_TITLE = 0.3
"""Added to a label's share of the votes, if the title has its words."""
CONFIDENT, ALSO_CONFIDENT = 0.6, 0.85
"""The share that the first label needs, and any other. One key accepts them all."""
OWNERS = 5
SIMILAR = 3

VOTED = [FIELDS[name] for name in ("labels", "owner", "reporter", "created")]


class Suggestions(NamedTuple):
    """The likeliest first."""

    labels: list[str]
    owners: list[str]


def similar_to(item: Item, searcher: Searcher, limit: int) -> list[int]:
    return searcher.similar(item.title, item.description, item.created, item.pk, limit)


def most_similar(item: Item, searcher: Searcher) -> list[int]:
    """A duplicate gives up its place to its original, which search puts beside it."""
    pks = similar_to(item, searcher, 3 * SIMILAR)
    twins = Item.objects.filter(pk__in=pks, duplicate_of__in=[*pks, item.pk])
    passed = {*twins.values_list("pk", flat=True)}
    return [pk for pk in pks if pk not in passed][:SIMILAR]


def suggest(item: Item, searcher: Searcher, viewer: Actor) -> Suggestions:
    """Only items that the viewer sees vote. The labels are those that the item lacks."""
    labels, owners = votes(item, searcher, viewer)
    had = {*item.labels.values_list("name", flat=True)}
    if permissions.may(viewer, item.project, Role.MEMBER):
        possible = permissions.possible_owners(viewer, [item.project], any_imported=True)
        allowed = {*possible.filter(username__in=owners).values_list("username", flat=True)}
        owners = [name for name in owners if name in allowed]
    return Suggestions([name for name in labels if name not in had], owners[:OWNERS])


def votes(item: Item, searcher: Searcher, viewer: Actor) -> Suggestions:
    """Whatever the item itself has. An item with no label, or no owner, abstains on that."""
    that_day = item.created.astimezone(searcher.timezone).date().isoformat()
    earlier = And((Is("project", item.project.key), Range("created", high=that_day)))
    scores = searcher.neighbours(earlier, item.title, item.description, item.created, NEIGHBOURS)
    found = fields.read(scores, VOTED, viewer).items()
    voters = {pk: each for pk, each in found if (each["created"], pk) < (item.created, item.pk)}
    reporter = item.reporter and item.reporter.username
    for pk, each in voters.items():
        scores[pk] += SAME_REPORTER if reporter and each["reporter"] == reporter else 0
    labels = _shares(scores, {pk: each["labels"] for pk, each in voters.items() if each["labels"]})
    owners = _shares(scores, {pk: [each["owner"]] for pk, each in voters.items() if each["owner"]})
    for name in labels:
        labels[name] += IN_TITLE if set() < _words(name) <= _words(item.title) else 0
    offered = _ranked(labels, least=ALSO_CONFIDENT) or _ranked(labels, least=CONFIDENT)[:1]
    return Suggestions(offered, _ranked(owners))


def _shares(
    scores: Mapping[int, float], ballots: Mapping[int, Collection[str]]
) -> dict[str, float]:
    best = max(map(scores.__getitem__, ballots), default=0)
    weights = {pk: exp(SHARPNESS * (scores[pk] - best)) for pk in ballots}
    whole, shares = sum(weights.values()) + DOUBT, defaultdict[str, float](float)
    for pk, names in ballots.items():
        for name in names:
            shares[name] += weights[pk] / whole
    return shares


def _ranked(shares: Mapping[str, float], least: float = 0) -> list[str]:
    return sorted((name for name in shares if shares[name] >= least), key=lambda n: -shares[n])


def _words(text: str) -> set[str]:
    return {*re.findall(r"\w+", text.casefold())}
