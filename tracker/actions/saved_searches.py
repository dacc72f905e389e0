"""Keeps saved searches, their alerts, and webhooks working when a name in them is changed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from search import QueryError
from search.query.parser import parse
from search.query.printer import to_text
from search.query.tree import Guess, Is, Node, Query, Range, rewrite
from tracker import permissions
from tracker.models import CustomField, Label, Milestone, SavedSearch, Webhook
from tracker.models.people import Viewer
from tracker.search_index import searcher_for


def rename_label(label: Label, name: str) -> None:
    """Call it first. Only an owner who sees the label learns its new name."""
    _rename_value(
        "label", label.name, name, lambda o: permissions.visible_labels(o).contains(label)
    )


def rename_milestone(milestone: Milestone, name: str) -> None:
    """Call it first. A search stays as it is if its owner sees a namesake, which it still finds."""

    def means_it(owner: Viewer) -> bool:
        seen = Milestone.objects.filter(project__in=permissions.visible_projects(owner))
        return [*seen.filter(name__iexact=milestone.name)] == [milestone]

    _rename_value("milestone", milestone.name, name, means_it)


def _rename_value(field: str, old: str, name: str, applies_to: Callable[[Viewer], bool]) -> None:
    def renamed(leaf: Node) -> Node:
        match leaf:
            case Is(asked, str(value), prefix=False) if asked == field:
                return Is(field, name) if value.casefold() == old.casefold() else leaf
        return leaf

    def change(query: Query, owner: Viewer) -> Query:
        new = replace(query, root=rewrite(query.root, renamed))
        return new if new != query and applies_to(owner) else query

    _rewrite_all(change)


def rename_field(field: CustomField, name: str) -> None:
    """Call it first. A search stays as it is if its owner sees a namesake, which it still finds."""
    old = field.name

    def renamed(leaf: Node) -> Node:
        return (
            replace(leaf, field=name)
            if isinstance(leaf, Is | Range | Guess) and leaf.field == old
            else leaf
        )

    def change(query: Query, owner: Viewer) -> Query:
        sort = tuple(
            each._replace(field=name) if each.field == old else each for each in query.sort
        )
        new = Query(rewrite(query.root, renamed), sort, name if query.group == old else query.group)
        others = CustomField.objects.filter(
            name=old, project__in=permissions.visible_projects(owner)
        )
        return new if new != query and not others.exclude(pk=field.pk).exists() else query

    _rewrite_all(change)


def _rewrite_all(change: Callable[[Query, Viewer], Query]) -> None:
    stored: list[tuple[SavedSearch | Webhook, Viewer]] = [
        *((search, search.owner) for search in SavedSearch.objects.select_related("owner")),
        *((webhook, permissions.viewer_for(webhook)) for webhook in Webhook.objects.all()),
    ]
    for search, owner in stored:
        grammar = searcher_for(owner).grammar
        with suppress(QueryError):
            old = parse(search.query, grammar)
            if (new := change(old, owner)) != old:
                # What the new name also matches, after a merge, is no news.
                search.query, search.matched = to_text(new, grammar), None
                search.save(update_fields=["query", "matched"])
