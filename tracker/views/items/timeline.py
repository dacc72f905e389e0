"""An item's comments and changes as one list, in a fixed number of queries."""

from dataclasses import dataclass

from django.core.paginator import Paginator
from django.db.models.functions import Left, Length
from markupsafe import Markup

from tracker import limits, permissions
from tracker.markdown.rendering import render_all
from tracker.models import Change, Comment, Item
from tracker.models.people import Viewer

ENTRIES_PER_PAGE = 250


@dataclass(frozen=True)
class Text:
    html: Markup
    length: int

    @property
    def is_cut(self) -> bool:
        return self.length > limits.SHOWN_LENGTH


class Timeline:
    """One page of entries, oldest first. Page 1 holds the newest."""

    def __init__(self, item: Item, viewer: Viewer, page_number: str | None) -> None:
        moments = [
            (created, kind, pk)
            for kind, rows in (("comment", item.comments), ("change", item.changes))
            for created, pk in rows.values_list("created", "pk")
        ]
        self.page = Paginator(sorted(moments, reverse=True), ENTRIES_PER_PAGE).get_page(page_number)

        comments = list(
            item.comments.filter(pk__in=self._pks("comment"))
            .select_related("author")
            .defer("body")
            .annotate(start=Left("body", limits.SHOWN_LENGTH), length=Length("body"))
        )
        description, *bodies = render_all(
            [item.description, *(comment.start for comment in comments)], viewer, item.project
        )
        self.description = Text(description, len(item.description))
        self.texts = {
            comment.pk: Text(body, comment.length)
            for comment, body in zip(comments, bodies, strict=True)
        }

        changes = (
            item.changes.filter(pk__in=self._pks("change"))
            .exclude(field="comment", new="edited")  # An edited comment says so itself.
            .select_related("actor")
            .without_long_texts()
        )
        self.entries: list[Comment | Change] = [*comments, *changes]
        self.entries.sort(key=lambda entry: (entry.created, entry.pk))

        originals = [change.new for change in changes if change.field == "duplicate_of"]
        self.originals = (
            permissions.visible_items(viewer)
            .as_links()
            .in_bulk([pk for pk in (item.duplicate_of_id, *originals) if pk])
        )

    def _pks(self, wanted: str) -> list[int]:
        return [pk for _, kind, pk in self.page if kind == wanted]
