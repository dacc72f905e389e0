"""Which sections a grouped list or a board shows, in what order, and how many rows of each."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from math import inf
from typing import Any

from django.db.models import Q
from more_itertools import chunked

from search.counting.sections import Sections
from search.searcher import Group, Sectioning
from tracker import permissions
from tracker.models import CustomField, Role
from tracker.models.people import Viewer
from tracker.views.badges import FILTERS

SECTIONS = 25  # on one page of a list
ROWS = 50  # on one page, before anyone asks for more
ALL_ROWS = 500  # that a page shows when asked for all
MORE_ROWS = 25
MOST_ASKS = 40

Value = str | None

WHOLE = Sectioning(lambda groups: {each.value: each.count for each in groups})
"""Asks for every row of every section."""


def pages(groups: Iterable[Group]) -> list[list[Group]]:
    """The largest groups are on the first. The one with no value is too, whatever its size."""
    by_size = sorted(groups, key=lambda each: -inf if each.value is None else -each.count)
    return list(chunked(by_size, SECTIONS)) or [[]]


def share_rows(groups: Sequence[Group], more: Sequence[Value], rows: int) -> dict[Value, int]:
    """Each gets an equal share, and what a small one leaves goes to the others."""
    shares, left = {}, rows
    for place, group in enumerate(sorted(groups, key=lambda each: each.count)):
        share = min(group.count, left // (len(groups) - place))
        shares[group.value], left = share + MORE_ROWS * more.count(group.value), left - share
    return shares


def usual_values(by: str, viewer: Viewer) -> list[str]:
    """The values that a field offers, in their order, if it has such a list."""
    if field := FILTERS.get(by):
        return list(field.names) if field.annotation is not bool else ["true"]
    # Only members learn of a choice that no item has, or that only hidden ones have.
    own = permissions.projects_with_role(viewer, Role.VIEWER)
    defined = CustomField.called(by, Q(project__in=own, kind=CustomField.Kind.CHOICE))
    return list(dict.fromkeys(chain(*(each.choices for each in defined))))


def order_key(usual: Sequence[str]) -> Callable[[Group], Any]:
    """As usual, and otherwise by name, with `Sprint 9` before `Sprint 10`. No value comes last."""
    places = {value.casefold(): place for place, value in enumerate(usual)}

    def key(group: Group) -> Any:
        name = (group.value or "").casefold()
        padded = re.sub("[0-9]+", lambda number: number[0].zfill(20), name)
        return group.value is None, places.get(name, len(places)), padded

    return key


def in_list_order(sections: Sections, viewer: Viewer) -> list[Group]:
    key = order_key(usual_values(sections.by, viewer))
    return [each for page in pages(sections.groups) for each in sorted(page, key=key)]
