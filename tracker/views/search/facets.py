"""The sidebar's lists of values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from tracker.models.people import Viewer
from tracker.views.badges import NAMES, PLAIN, UNSEEN, Look, looks_of
from tracker.views.search.parameters import Parameters

if TYPE_CHECKING:
    from search.searcher import FacetValue, Results, Searcher

SHOWN = 6
FOUND = 20


class Choice(NamedTuple):
    value: str | None
    matches: int
    selected: bool
    look: Look = PLAIN


def choices(
    viewer: Viewer, searcher: Searcher, params: Parameters, results: Results
) -> dict[str, list[Choice]]:
    lists = {}
    for name, values in results.facets.items():
        if name in NAMES:
            lists[name] = _in_fixed_order(name, values)
            continue
        if text := params.finds.get(name):
            found = searcher.facet(results.as_listed, name, containing=text, size=FOUND)
            # The ticks are sent together as the whole selection, so none may be out of sight.
            values = [each for each in values if each.selected]
            values += [each for each in found if each.value and not each.selected]
        looks = looks_of(viewer, name, (each.value for each in values))
        lists[name] = [
            Choice(*each, looks.get(each.value, PLAIN) if each.count else UNSEEN)
            for each in sorted(values, key=lambda each: each.value is None)
            if each.count or each.selected
        ]
    return lists


def _in_fixed_order(name: str, values: Sequence[FacetValue]) -> list[Choice]:
    """Every value keeps its place, matched or not, so that nothing jumps while typing."""
    found = {each.value: Choice(*each) for each in values if each.count or each.selected}
    fixed = {value: Choice(value, 0, False) for value in NAMES[name]}
    return list((fixed | found).values())
