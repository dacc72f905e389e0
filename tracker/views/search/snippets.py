"""Shows why each row matched: marks in its title and labels, and a line of its text.

A keystroke reads only the start of long texts, and no attachments. Where that does not find the
match, the row is left unfinished, and the page asks for the rest once the typing pauses.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from search.query.tree import words_in
from search.searcher import Results
from search.text.highlight import Highlighter, Pieces
from tracker import sql
from tracker.markdown.plain import plain
from tracker.models import Attachment, Comment, Item
from tracker.views.highlights import Source
from tracker.views.search.rows import ListRow

TEXT_START = 4_000  # characters that a keystroke reads of one text
BEFORE, AFTER = 150, 400  # characters around a match, which are enough once their markup is gone
OPENING = 200  # characters of a description, where nothing needs quoting
TRIES = 3  # matches in one text, to find one that is in prose
ANYWHERE = ("title", "labels", "body", "comments", "attachments")
_IDENTIFIER = re.compile(r"[a-z][A-Z]|\w[._:(]\w")
_CODE = re.compile(r"\);|\(\{|\) ?\{|\}\)")


@dataclass(slots=True)
class RowHighlights:
    """What one row shows of its match."""

    title: Pieces
    labels: tuple[str, ...]
    """Those that matched."""
    missing: Highlighter | None
    """The words that nothing shown so far has."""
    snippet: Pieces | None = None
    source: Source | None = None


class Snippets(dict[int, RowHighlights]):
    """The highlights of some rows, by primary key. Each `quote_` method reads more for them."""

    def __init__(
        self, rows: Iterable[ListRow], results: Results, lacks: Mapping[int, list[str]]
    ) -> None:
        """`lacks` has the words not to look for in each close match."""
        rows, words = list(rows) if results.has_words else [], words_in(results.query.root)
        self._highlighter = results.highlighter_for([row.pk for row in rows])
        self._close = lacks.keys()
        self._scopes = {name for leaf in words for name in leaf.scope or ANYWHERE}
        self._is_prose = not any(_IDENTIFIER.search(leaf.text) for leaf in words)
        for row in rows:
            self[row.pk] = self._from_heading(row, lacks.get(row.pk))

    def quote_starts(self, rows: Iterable[ListRow]) -> None:
        """From the starts of these rows' descriptions and comments."""
        rows = [row for row in rows if row.pk in self]
        for row in rows:
            if "body" in self._scopes:
                self._quote(row.pk, row.description)
            if not self[row.pk].snippet:
                opening = plain(row.description[:AFTER])[:OPENING]
                self[row.pk].snippet = (
                    self._highlighter.mark(opening)
                    if "body" in self._scopes
                    else [(opening, False)]
                )
        if pks := self._unfinished("comments", [row.pk for row in rows]):
            for pk, author, body in sql.comment_starts(pks, TEXT_START):
                self._quote(pk, body, Source("comment", author or "Someone"))

    def quote_whole_texts(self) -> None:
        descriptions = Item.objects.filter(pk__in=self._unfinished("body", self))
        for pk, description in descriptions.values_list("pk", "description").iterator(5):
            self._quote(pk, description)
        comments = Comment.objects.filter(item__in=self._unfinished("comments", self))
        for pk, author, body in comments.values_list("item", "author__username", "body").iterator(
            20
        ):
            self._quote(pk, body, Source("comment", author or "Someone"))

    def quote_attachments(self) -> None:
        files = Attachment.objects.filter(item__in=self._unfinished("attachments", self))
        for pk, name, text in files.values_list("item", "name", "text").iterator(5):
            if (missing := self[pk].missing) and (line := missing.line(text)):
                self._show(pk, line, Source("file", name))
            elif missing and missing.occurs_in(name):
                self._show(pk, name, Source("file", ""))

    def _unfinished(self, scope: str, pks: Iterable[int]) -> list[int]:
        return [pk for pk in pks if self[pk].missing] if scope in self._scopes else []

    def _from_heading(self, row: ListRow, lacked: list[str] | None) -> RowHighlights:
        title, missing = [(row.title, False)], self._highlighter
        labels: tuple[str, ...] = ()
        if "title" in self._scopes:
            title, missing = missing.mark(row.title), missing.beyond(row.title)
        if lacked:
            missing = missing.beyond(" ".join(lacked))
        if "labels" in self._scopes and missing.words and missing.occurs_in("\n".join(row.labels)):
            labels = tuple(filter(missing.occurs_in, row.labels))
            missing = missing.beyond(" ".join(labels))
        return RowHighlights(title, labels, missing if missing.words else None)

    def _quote(self, pk: int, text: str, source: Source | None = None) -> None:
        """A match in markup, such as a link's address, is passed over. One in code comes last."""
        code = ""
        for _ in range(TRIES):
            if not (missing := self[pk].missing) or (place := missing.find(text)) is None:
                break
            line = missing.line(plain(_rest(text[: place + AFTER], place - BEFORE, place)))
            if line and not (self._is_prose and _CODE.search(line)):
                self._show(pk, line, source)
                return
            code, text = code or line, _rest(text, place + AFTER, len(text))
        if code and pk not in self._close:  # A close match need not show where a word is.
            self._show(pk, code, source)

    def _show(self, pk: int, line: str, source: Source | None) -> None:
        """The line was chosen for the words that the title lacks, and may hold the others too."""
        row = self[pk]
        row.snippet, row.source, row.missing = self._highlighter.mark(line), source, None


def _rest(text: str, earliest: int, latest: int) -> str:
    """The text from the start of a word between those places, with a sign that it was cut."""
    if earliest <= 0:
        return text
    return "…" + text[max(text.find(" ", earliest, latest) + 1, earliest) :]
