"""What a picker offers for a field: never a name that the viewer could not see elsewhere."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from django.db.models import Case, Count, Max, Q, TextChoices, When

from search import QueryError, Unavailable
from tracker import actions, permissions
from tracker.actions import store
from tracker.lookups import in_order
from tracker.models import Item, Label, Membership, Milestone, Priority, Project, Status, Type, User
from tracker.models.items import naming
from tracker.search_index import searcher_for
from tracker.views.items.similar import similar_to

SHOWN = 20
USUAL_ESTIMATES = ("0.5", "1", "2", "3", "5", "8", "13")


@dataclass(frozen=True)
class Option:
    value: str  # Empty for "none".
    label: str
    note: str = ""
    is_new: bool = False


@dataclass(frozen=True)
class Question:
    viewer: User
    projects: list[Project]
    items: list[Item]  # Empty in a form, which is about no stored item.
    current: list[str]
    text: str

    def best_first(self, column: str) -> Case:
        begins = Q(**{f"{column}__istartswith": self.text})
        return Case(
            When(**{column: self.text}, then=0),
            When(**{f"{column}__iexact": self.text}, then=1),
            When(begins & Q(**{f"{column}__in": self.current}), then=2),
            When(begins, then=3),
            default=4,
        )

    def matching(self, *options: Option) -> list[Option]:
        text = self.text.casefold()
        found = [option for option in options if text in option.label.casefold()]
        return sorted(found, key=lambda option: not option.label.casefold().startswith(text))


def shared_values(items: list[Item], field: str) -> list[str]:
    """The values that all of the items have, as a picker spells them."""
    if not items or field == "duplicate_of":
        return []
    values = [row[field] for row in store.read(items, [field]).values()]
    spelt = [set(value) if field == "labels" else {_spell(value)} for value in values]
    return sorted(set.intersection(*spelt))


def _spell(value: str | float | None) -> str:
    return f"{value:.15g}" if isinstance(value, float) else value or ""


def _choices(choices: type[TextChoices], question: Question) -> list[Option]:
    none = [Option("", "No priority")] if choices is Priority else []
    return question.matching(*(Option(each.value, str(each.label)) for each in choices), *none)


def _owners(question: Question) -> Iterator[Option]:
    me, text = question.viewer, question.text
    people = User.objects.filter(
        *(
            Q(username__icontains=word)
            | Q(first_name__icontains=word)
            | Q(last_name__icontains=word)
            for word in text.removeprefix("@").split()[:5]
        )
    )
    for project in question.projects:
        people &= actions.assignable(me, project)
    pks = [project.pk for project in question.projects]
    member = naming(Membership, "user", "project", pks)
    owns = naming(Item, "owner", "project", pks)
    order = (question.best_first("username"), member.desc(), owns.desc(), "username")
    if text.casefold() in ("", "me", "@me"):
        yield Option(me.username, me.username, "you")
        people = people.exclude(pk=me.pk)
    if not text:
        yield Option("", "No one")
    for person in people.order_by(*order)[:SHOWN]:
        yield Option(person.username, person.username, person.get_full_name())
    if text:
        yield from question.matching(Option("", "No one"))


def _labels(question: Question) -> list[Option]:
    visible = permissions.visible_projects(question.viewer)
    labels = Label.objects.filter(name__icontains=question.text, items__project__in=visible)
    ranked = labels.alias(uses=Count("items")).order_by(
        question.best_first("name"), "-uses", "name"
    )
    return _names(
        question, list(ranked.values_list("name", flat=True)[: SHOWN + len(question.current)])
    )


def _milestones(question: Question) -> list[Option]:
    found = Milestone.objects.filter(project__in=question.projects, name__icontains=question.text)
    names = found.values_list("name", flat=True).annotate(newest=Max("pk"))
    ranked = names.order_by(question.best_first("name"), "-newest")[:SHOWN]
    options, none = _names(question, list(ranked)), question.matching(Option("", "No milestone"))
    return options + none if question.text else none + options


def _names(question: Question, names: list[str]) -> list[Option]:
    options = [Option(name, name) for name in names]
    if question.text and question.text.casefold() not in map(str.casefold, names):
        options.append(Option(question.text, question.text, is_new=True))
    return options


def _estimates(question: Question) -> list[Option]:
    with suppress(ValueError):
        if 0 <= (number := float(question.text)) < math.inf:
            return [Option(_spell(number), _spell(number))]
    return question.matching(
        Option("", "No estimate"), *(Option(each, each) for each in USUAL_ESTIMATES)
    )


def _originals(question: Question) -> list[Option]:
    viewer, text = question.viewer, question.text
    # A key is looked up in SQL, so that it works while search is unavailable.
    keys = [text, *(f"{project.key}-{text.removeprefix('#')}" for project in question.projects)]
    found = list(permissions.visible_items(viewer).with_keys(keys).as_links())
    with suppress(QueryError, Unavailable):
        if text and not found:
            found = in_order(viewer, searcher_for(viewer).search(text, limit=SHOWN).pks)
        elif question.items and not text:
            found = similar_to(question.items[0], viewer, SHOWN)
    return [Option(item.key, item.title, item.key) for item in found if item not in question.items]


OFFERS: dict[str, Callable[[Question], Iterable[Option]]] = {
    "status": partial(_choices, Status),
    "type": partial(_choices, Type),
    "priority": partial(_choices, Priority),
    "owner": _owners,
    "labels": _labels,
    "milestone": _milestones,
    "estimate": _estimates,
    "duplicate_of": _originals,
}
