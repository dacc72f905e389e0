"""An item's comments, changes and backlinks as one list, in a fixed number of queries."""

import re
from dataclasses import dataclass

from django.core.paginator import Paginator
from django.db.models.functions import Left, Length
from markupsafe import Markup

from tracker import limits, permissions
from tracker.fields import history
from tracker.markdown.jira import as_markdown
from tracker.markdown.rendering import render_all
from tracker.models import Change, CodeLink, Comment, Item
from tracker.models.people import Viewer
from tracker.views.items.backlinks import Backlink, backlinks_to

ENTRIES_PER_PAGE = 250


@dataclass(frozen=True)
class RenderedText:
    """A description or comment as HTML, with the length of its whole source."""

    html: Markup
    length: int

    @property
    def is_cut(self) -> bool:
        return self.length > limits.SHOWN_LENGTH

    @property
    def boxes(self) -> list[bool]:
        """Whether each box of its checklists is ticked."""
        return [' checked=""' in box for box in re.findall("<input [^>]*>", self.html)]


class Timeline:
    """One page of entries, oldest first. Page 1 holds the newest."""

    def __init__(self, item: Item, viewer: Viewer, page_number: str | None) -> None:
        code = permissions.visible_code(viewer).filter(item=item).select_related("repository")
        moments = [
            (created, kind, pk)
            for kind, rows in (("comment", item.comments), ("change", item.changes), ("code", code))
            for created, pk in rows.values_list("created", "pk")
        ]
        backlinks = backlinks_to(item, viewer)
        moments += ((each.created, "backlink", place) for place, each in enumerate(backlinks))
        self.page = Paginator(sorted(moments, reverse=True), ENTRIES_PER_PAGE).get_page(page_number)

        comments = list(
            item.comments.filter(pk__in=self._pks("comment"))
            .select_related("author")
            .defer("body")
            .annotate(start=Left("body", limits.SHOWN_LENGTH), length=Length("body"))
        )
        description, *bodies = render_all(
            [
                as_markdown(item.description[: limits.SHOWN_LENGTH], item.markup),
                *(as_markdown(comment.start, comment.markup) for comment in comments),
            ],
            viewer,
            item.project,
            numbered(item),
        )
        self.description = RenderedText(description, len(item.description))
        self.texts = {
            comment.pk: RenderedText(body, comment.length)
            for comment, body in zip(comments, bodies, strict=True)
        }

        changes = history.shown_to(
            viewer,
            item.changes.filter(pk__in=self._pks("change"))
            .exclude(field="comment", new="edited")  # An edited comment says so itself.
            .select_related("actor")
            .without_long_texts(),
        )
        self.entries: list[Comment | Change | Backlink | CodeLink] = [*comments, *changes]
        self.entries += code.filter(pk__in=self._pks("code"))
        self.entries += (backlinks[place] for place in self._pks("backlink"))
        self.entries.sort(key=lambda entry: (entry.created, entry.pk))

        unsigned = [each.pk for each in changes if each.field == "status" and not each.actor_id]
        seen = {each.pk: each for each in code.filter(closing__in=unsigned)}
        closings = item.code_links.filter(closing__in=unsigned).values_list("closing", "pk")
        self.closers = {
            change: str(seen[pk].repository) if pk in seen else "A repository"
            for change, pk in closings
        }
        """For each closing that a repository made in no member's name, its own."""
        latest = max((each.pk for each in changes if each.field == "status"), default=0)
        self.closer = self.closers.get(latest) if self.page.number == 1 else None

        edits = permissions.undoable_edits(viewer).filter(restored=None)
        undoable = edits.in_bulk({change.bulk_edit_id for change in changes} - {None})
        last = {change.bulk_edit_id: change.pk for change in changes}
        self.undoable = {last[pk]: edit for pk, edit in undoable.items()}
        """The edits that the viewer may undo, each by the last change that it made here."""

    def _pks(self, wanted: str) -> list[int]:
        return [pk for _, kind, pk in self.page if kind == wanted]


def numbered(item: Item) -> dict[str, str]:
    """What `#12` and the like meant in its texts, before a move or at the item's source."""
    return dict(item.mentions.exclude(written="").values_list("written", "key"))
