"""What a picker offers for each kind of field: never a name that is hidden from the viewer.

The first option is what Enter takes, so a name that was typed in full always comes first.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import singledispatch

from django.db.models import Count, Max

from search import QueryError, Unavailable
from tracker import permissions
from tracker.fields.base import Field
from tracker.fields.kinds import Number
from tracker.fields.relations import ItemLink, Labels, Person, ProjectMilestone
from tracker.lookups import in_order
from tracker.models import Item, Label, Membership, Milestone, Project, User
from tracker.models.items import naming
from tracker.search_index import searcher_for
from tracker.views.items.similar import similar_to
from tracker.views.requests import containing, simplified

SHOWN = 20


@dataclass(frozen=True)
class Option:
    value: str  # Empty for "none".
    label: str
    note: str = ""
    is_new: bool = False


@dataclass(frozen=True)
class Picking:
    """Who is choosing, for what, and what they have typed so far."""

    viewer: User
    projects: list[Project]
    items: list[Item]  # Empty in a form, which is about no stored item.
    current: list[str]
    text: str

    def matching(self, options: Iterable[Option], text: str | None = None) -> list[Option]:
        """Those that have every word typed, whatever its case and accents; the closest first."""
        text = self.text if text is None else text
        typed = simplified(text)

        def distance(option: Option) -> tuple[bool, ...]:
            label = simplified(option.label)
            return (
                option.label != text,
                option.label.casefold() != text.casefold(),
                label != typed,
                not label.startswith(typed),
                option.value not in self.current,
            )

        found = [
            option
            for option in options
            if all(word in simplified(f"{option.label} {option.note}") for word in typed.split())
        ]
        return sorted(found, key=distance) if text else found


@singledispatch
def options_for(field: Field, picking: Picking) -> list[Option]:
    none = [Option("", field.nothing)] if field.default is None else []
    return picking.matching([*(Option(*each) for each in field.names.items()), *none])


@options_for.register
def _numbers(field: Number, picking: Picking) -> list[Option]:
    with suppress(ValueError):
        if 0 <= (number := float(picking.text)) < math.inf:
            return [Option(field.as_text(number), field.as_text(number))]
    usual = (Option(text, text) for text in map(field.as_text, field.usual))
    return picking.matching([Option("", field.nothing), *usual])


@options_for.register
def _people(field: Person, picking: Picking) -> list[Option]:
    me, pks = picking.viewer, [project.pk for project in picking.projects]
    likeliest = (
        naming(Membership, "user", "project", pks).desc(),
        naming(
            Item, field.name, "project", pks, permissions.sees_item(permissions.reader(me))
        ).desc(),
    )
    people = permissions.possible_owners(me, picking.projects).order_by(*likeliest, "username")
    options = [
        Option(username, username, f"{first} {last}".strip())
        for username, first, last in people.values_list("username", "first_name", "last_name")
    ]
    found = picking.matching(options, picking.text.removeprefix("@"))
    none = picking.matching([Option("", field.nothing)])
    if picking.text.casefold() not in ("", "me", "@me"):
        return found[:SHOWN] + none
    others = [option for option in found if option.value != me.username]
    return [Option(me.username, me.username, "you"), *none, *others[:SHOWN]]


@options_for.register
def _labels(field: Labels, picking: Picking) -> list[Option]:
    seen = Label.objects.filter(
        permissions.sees_item(permissions.reader(picking.viewer), "items__"), items__isnull=False
    )
    # Names first, since counting the uses of every label takes longest.
    if words := picking.text.split():
        seen = seen.filter(pk__in=containing(Label.objects.all(), words[0], "name").values("pk"))
    names = seen.alias(uses=Count("items")).order_by("-uses", "name").values_list("name", flat=True)
    return _names(picking, dict.fromkeys([*picking.current, *names]))


@options_for.register
def _milestones(field: ProjectMilestone, picking: Picking) -> list[Option]:
    names = Milestone.objects.filter(project__in=picking.projects).values_list("name", flat=True)
    options = _names(picking, names.annotate(newest=Max("pk")).order_by("-newest"))
    none = picking.matching([Option("", field.nothing)])
    return options + none if picking.text else none + options


def _names(picking: Picking, names: Iterable[str]) -> list[Option]:
    options = picking.matching(Option(name, name) for name in names)[: SHOWN + len(picking.current)]
    if not picking.text or (options and options[0].label.casefold() == picking.text.casefold()):
        return options
    return [Option(picking.text, picking.text, is_new=True), *options]


@options_for.register
def _items(field: ItemLink, picking: Picking) -> list[Option]:
    viewer, text = picking.viewer, picking.text
    # A key is looked up in SQL, so that it works while search is unavailable.
    keys = [text, *(f"{project.key}-{text.removeprefix('#')}" for project in picking.projects)]
    found = list(permissions.visible_items(viewer).with_keys(keys).as_links())
    with suppress(QueryError, Unavailable):
        if text and not found:
            results = searcher_for(viewer).search(text, limit=SHOWN, close=True, meaning=False)
            found = in_order(viewer, results.pks)
        elif picking.items and not text:
            found = similar_to(picking.items[0], viewer, SHOWN)
    return [Option(item.key, item.title, item.key) for item in found if item not in picking.items]
