"""What a picker offers for each kind of field: never a name that is hidden from the viewer.

A name that was typed in full comes first. `meant` says what Enter takes, if anything.
"""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import singledispatch
from typing import NamedTuple

from django.utils import timezone

from search import QueryError, Unavailable
from search.query.tree import And, Is, any_of
from tracker import permissions, sql
from tracker.fields import LINKS
from tracker.fields.base import Field
from tracker.fields.custom import ChoicePart, ChoicesPart
from tracker.fields.kinds import Day, Number, spelt_day
from tracker.fields.links import ItemLink, ItemLinks
from tracker.fields.moving import ItemProject
from tracker.fields.names import Labels, ProjectMilestone
from tracker.fields.relations import Person
from tracker.lookups import in_order
from tracker.models import CustomField, Item, Label, Membership, Milestone, Project, Role, User
from tracker.models.items import ITEM_NUMBER
from tracker.models.projects import PROJECT_KEY
from tracker.search_index import searcher_for
from tracker.search_index.derived import OPEN
from tracker.search_index.tallies import Tallies
from tracker.suggestions import similar_to, suggest
from tracker.views.badges import UNSEEN, Look
from tracker.views.items.typed import days_meant, number_meant
from tracker.views.requests import simplified

SHOWN = 20
PROJECTS_SHOWN = 100
NONE = ("none", "nothing", "no one", "nobody")
PARTS_IN_ITEMS = {"owner", "reporter", "closer", "commenter"}


class Option(NamedTuple):
    value: str  # Empty for "none".
    label: str
    note: str = ""
    is_new: bool = False
    is_exact: bool = False  # Whether the text stands for it, though it may be spelt otherwise.
    look: Look = UNSEEN  # Of a label.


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

        if not text:
            return list(options)
        found = list(options)
        for word in typed.split():
            found = [each for each in found if word in simplified(f"{each.label} {each.note}")]
        return sorted(found, key=distance)

    def none(self, field: Field) -> list[Option]:
        """The option that leaves it with no value, if that may be what was typed."""
        option = Option("", field.nothing)
        if self.text.casefold() in NONE:
            return [option._replace(is_exact=True)]
        return self.matching([option])


def meant(options: list[Option], text: str, field: Field) -> Option | None:
    """The one option that a text stands for, or None if there is none or could be several."""
    if not text or field.name in LINKS:  # Words of a title are only ever a guess.
        exact = [each for each in options if each.is_exact]
        return exact[0] if len(exact) == 1 else None
    for is_meant in (
        lambda each: each.is_exact,
        lambda each: text in (each.label, each.value),
        lambda each: text.casefold() in (each.label.casefold(), each.value.casefold()),
        lambda each: simplified(each.label) == simplified(text),
    ):
        if found := [each for each in options if not each.is_new and is_meant(each)]:
            return None if found[1:] else found[0]
    begun = rivals(options, text)
    return begun[0] if len(begun) == 1 else None


def rivals(options: list[Option], text: str) -> list[Option]:
    """Those that begin with the text, or else all.

    A new name is in doubt only if it stops within a word of an old one: `1.2` is not `1.2.1`.
    """
    typed = simplified(text.removeprefix("@"))
    begun = [each for each in options if simplified(each.label).startswith(typed)]
    if any(each.is_new for each in begun):
        return [e for e in begun if e.is_new or simplified(e.label)[len(typed) :][:1].isalnum()]
    return begun or options


@singledispatch
def options_for(field: Field, picking: Picking) -> list[Option]:
    none = picking.none(field) if field.may_be_cleared else []
    return picking.matching(Option(*each) for each in field.names.items()) + none


@options_for.register
def _numbers(field: Number, picking: Picking) -> list[Option]:
    with suppress(ValueError):
        if field.least <= (number := number_meant(picking.text)) < math.inf:
            return [Option(field.as_text(number), field.caption(number), is_exact=True)]
    usual = (Option(text, text) for text in map(field.as_text, field.usual))
    return picking.none(field) + picking.matching(usual)


@options_for.register
def _days(field: Day, picking: Picking) -> list[Option]:
    today = timezone.localdate()
    usual = {"Today": 0, "Tomorrow": 1, "In a week": 7, "In two weeks": 14, "In four weeks": 28}
    days = {name: today + timedelta(ahead) for name, ahead in usual.items()}
    named = (Option(day.isoformat(), name, _in_full(day)) for name, day in days.items())
    typed = [Option(day.isoformat(), _in_full(day)) for day in days_meant(picking.text, today)]
    return typed or picking.matching(named) + picking.none(field)


def _in_full(day: date) -> str:
    return f"{day:%a} {spelt_day(day)}"


@options_for.register
def _projects(field: ItemProject, picking: Picking) -> list[Option]:
    projects = permissions.projects_with_role(picking.viewer, Role.MEMBER)
    return picking.matching(
        Option(key, key, f"{name}, {'public' if is_public else 'private'}")
        for key, name, is_public in projects.values_list("key", "name", "is_public")
    )[:PROJECTS_SHOWN]


@options_for.register(ChoicePart)
@options_for.register(ChoicesPart)
def _choices(field: Field, picking: Picking) -> list[Option]:
    defined = CustomField.objects.filter(project__in=picking.projects, name=field.filter)
    choices = [name for each in defined for name in each.choices]
    # Of a long list, the newest are the likeliest.
    names = [*picking.current, *reversed(choices)] if choices[SHOWN:] else choices
    return _names(field, picking, filter(None, names))


@options_for.register
def _people(field: Person, picking: Picking) -> list[Option]:
    me, projects = picking.viewer, picking.projects
    tallies = Tallies(me, [project.key for project in projects])
    memberships = Membership.objects.filter(project__in=projects, role__gte=Role.VIEWER)
    members = {*memberships.values_list("user__username", flat=True)}
    likely = tallies.people(field.filter)
    known = {me.username, *members, *likely, *tallies.people(*PARTS_IN_ITEMS - {field.filter})}
    people = permissions.possible_owners(me, projects, any_imported=True)
    rows = [
        row for row in people.values_list("username", "first_name", "last_name") if row[0] in known
    ]
    voted = _voted_owners(picking) if field.name == "owner" and tallies.is_index_available else []
    places = {name: place for place, name in enumerate(voted)}
    rows.sort(key=lambda row: (row[0] not in members, row[0] not in likely, row[0]))
    rows.sort(key=lambda row: places.get(row[0], len(places)))
    wanted = rows if picking.text else rows[: SHOWN + 1]
    options = (Option(name, name, f"{first} {last}".strip()) for name, first, last in wanted)
    found = picking.matching(options, picking.text.removeprefix("@"))
    if (name := picking.text.removeprefix("@")) != picking.text:
        found = [each._replace(is_exact=each.value == name) for each in found]
    none = picking.none(field)
    if picking.text.casefold() not in ("", "me", "@me"):
        return found[:SHOWN] + none
    others = [option for option in found if option.value != me.username]
    others = [
        each._replace(note="Had similar items") if each.value in places else each for each in others
    ]
    myself = Option(me.username, me.username, "you", is_exact=True)
    return [myself, *others[: len(voted)], *none, *others[len(voted) : SHOWN]]


def _voted_owners(picking: Picking) -> list[str]:
    if len(picking.items) == 1 and not picking.text:
        with suppress(Unavailable):
            owners = suggest(picking.items[0], searcher_for(picking.viewer), picking.viewer).owners
            return [name for name in owners if name != picking.viewer.username]
    return []


@options_for.register
def _labels(field: Labels, picking: Picking) -> list[Option]:
    uses = Tallies(picking.viewer, [project.key for project in picking.projects]).labels()
    rows = Label.objects.filter(project__in=picking.projects).values_list(*sql.LABEL_LOOK)
    looks = {name: (colour, description) for name, colour, description in rows}
    by_use = sorted(looks, key=lambda name: (-uses[name.casefold()], name))
    options = _names(field, picking, [*picking.current, *by_use])
    return [option._replace(look=looks.get(option.value, UNSEEN)) for option in options]


@options_for.register
def _milestones(field: ProjectMilestone, picking: Picking) -> list[Option]:
    milestones = Milestone.objects.filter(project__in=picking.projects).order_by("is_closed", "-pk")
    milestones = milestones if picking.text else milestones.filter(is_closed=False)
    options = _names(field, picking, milestones.values_list("name", flat=True))
    return options if picking.text else sorted(options, key=lambda each: bool(each.value))


def _names(field: Field, picking: Picking, names: Iterable[str]) -> list[Option]:
    """What was typed makes a new name, unless it stands for an old one or for none."""
    text, stored = picking.text, (Option(name, name) for name in dict.fromkeys(names))
    options = picking.matching(stored)
    none = picking.none(field) if field.may_be_cleared else []
    shown = options[: SHOWN + len(picking.current)]
    if not text or (options and options[0].label.casefold() == text.casefold()):
        return shown + [each._replace(is_exact=False) for each in none]
    if none and text.casefold() in (*NONE, field.nothing.casefold()):
        return none + shown
    # `2` means `Sprint 2`, and not `Sprint 12` or `2.1`.
    number = re.compile(rf"[^\d.]*{re.escape(text)}[^\d.]*") if text.isdecimal() else None
    numbered = [each for each in options if number and number.fullmatch(each.label)][:SHOWN]
    others = [each for each in shown if each not in numbered]
    new = Option(text, text, is_new=True)
    return [*(each._replace(is_exact=True) for each in numbered), new, *others, *none]


@options_for.register(ItemLink)
@options_for.register(ItemLinks)
def _items(field: Field, picking: Picking) -> list[Option]:
    """Before anything is typed: those linked now, and then the likeliest."""
    viewer, text = picking.viewer, picking.text
    # A key is looked up in SQL, so that it works while search is unavailable.
    keys = [text, *(f"{project.key}-{text.removeprefix('#')}" for project in picking.projects)]
    found = list(
        permissions.visible_items(viewer).with_keys(keys if text else picking.current).as_links()
    )
    named = found[:] if text else []
    with suppress(QueryError, Unavailable):
        if text and not found and not _is_key(picking):
            results = searcher_for(viewer).search(text, limit=SHOWN, close=True, meaning=False)
            found = in_order(viewer, results.pks)
        elif not text and picking.items and field.name in ("duplicate_of", "related"):
            found += in_order(viewer, similar_to(picking.items[0], searcher_for(viewer), SHOWN))
        elif not text:
            here = any_of(Is("project", project.key) for project in picking.projects)
            found += in_order(
                viewer, searcher_for(viewer).search(And((here, OPEN)), limit=SHOWN).pks
            )
    options = [
        Option(i.key, i.title, i.key, is_exact=i in named)
        for i in dict.fromkeys(found)
        if i not in picking.items
    ]
    is_clearable = field.may_be_cleared and any(picking.current)
    return picking.none(field) + options if is_clearable else options


def _is_key(picking: Picking) -> bool:
    """Then an item that only mentions it is not what was meant. `UTF-8` is no key."""
    found = re.fullmatch(rf"(?:({PROJECT_KEY})-|(#))?({ITEM_NUMBER})", picking.text.upper())
    if not found:
        return False
    key, sign, number = found.groups()
    if key:
        return permissions.visible_projects(picking.viewer).filter(key=key).exists()
    return bool(sign) or any(int(number) <= each.last_number for each in picking.projects)
