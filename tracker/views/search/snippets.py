"""Shows why each row matched: marks in its title and labels, and a line of its text.

A keystroke reads only the start of long texts. Where that does not find the match, the row is
left unfinished, and the page asks for the rest once the typing pauses.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from search.query.tree import Query, words_in
from search.text.highlight import MOST_SCANNED, Highlighter, Pieces
from tracker import sql
from tracker.models import Comment, Item, Markup
from tracker.views.search.rows import ListRow

TEXT_START = 4_000  # characters that a keystroke reads of one text
OPENING = 240
OVERLAP = 1_000
HALF_LINE = 60
# Layout means nothing once lines are joined. Each branch starts with a literal, for speed.
LAYOUT = re.compile(
    r"""
      `(?<!\w`)`* | ``*(?!\w) | \*\*(\w[^*]*)\*\*
    | [ ](?: (?:\#+ | [-|:=]{3,} | \|)(?=[ ]) | h[1-6]\.(?=[ A-Z]) )
    """,
    re.VERBOSE,
)
JIRA_MACRO = re.compile(r"\{(?:code|noformat|quote|panel|color|html)(?::[^{}]*)?\}")


@dataclass(slots=True)
class RowHighlights:
    """What one row shows of its match."""

    title: Pieces
    labels: tuple[str, ...]
    """Those that matched."""
    missing: Highlighter | None
    """The words that nothing shown so far has."""
    snippet: Pieces | None = None
    commenter: str | None = None


def gather(
    rows: list[ListRow],
    query: Query,
    highlighter: Highlighter,
    lacks: Mapping[int, list[str]],
    unread: Collection[int] = (),
) -> dict[int, RowHighlights]:
    """`lacks` has the words not to look for in each close match. `unread` rows get no snippet."""
    scopes = _scopes(query)
    found = {row.pk: _from_heading(row, highlighter, scopes, lacks.get(row.pk)) for row in rows}
    for row in (row for row in rows if row.pk not in unread):
        highlights, description, markup = found[row.pk], row.description, row.markup
        if "body" in scopes and highlights.missing:
            _quote(highlights, highlighter, description, markup)
        if not highlights.snippet:
            opening = _plain(description[:OPENING], markup)
            highlights.snippet = (
                highlighter.mark(opening) if "body" in scopes else [(opening, False)]
            )
    lacking = [pk for pk in found if found[pk].missing and pk not in unread]
    comments = sql.comment_starts(lacking, TEXT_START) if "comments" in scopes else ()
    for pk, author, body, markup in comments:
        _quote(found[pk], highlighter, body, markup, author or "Someone")
    return found


def finish(found: dict[int, RowHighlights], query: Query, highlighter: Highlighter) -> None:
    """Read all the text of the rows that `gather` left unfinished."""
    scopes = _scopes(query)
    for pk, highlights in found.items():
        for commenter, text, markup in _texts(pk, scopes) if highlights.missing else ():
            for start in range(0, len(text), MOST_SCANNED - OVERLAP):
                _quote(
                    highlights, highlighter, text[start : start + MOST_SCANNED], markup, commenter
                )
            if not highlights.missing:
                break


def _scopes(query: Query) -> set[str]:
    anywhere = ("title", "labels", "body", "comments")
    return {name for leaf in words_in(query.root) for name in leaf.scope or anywhere}


def _from_heading(
    row: ListRow, highlighter: Highlighter, scopes: set[str], lacked: list[str] | None
) -> RowHighlights:
    title, missing = [(row.title, False)], highlighter
    labels: tuple[str, ...] = ()
    if "title" in scopes:
        title, missing = highlighter.mark(row.title), highlighter.beyond(row.title)
    if lacked:
        missing = missing.beyond(" ".join(lacked))
    if "labels" in scopes and missing.words and missing.occurs_in("\n".join(row.labels)):
        labels = tuple(filter(missing.occurs_in, row.labels))
        missing = missing.beyond(" ".join(labels))
    return RowHighlights(title, labels, missing if missing.words else None)


def _quote(
    highlights: RowHighlights,
    highlighter: Highlighter,
    text: str,
    markup: str,
    commenter: str | None = None,
) -> None:
    if highlights.missing and (line := _line(highlights.missing, text)):
        # The line was chosen for the words that the title lacks, and it may hold the others too.
        highlights.snippet = highlighter.mark(_plain(line, markup))
        highlights.commenter, highlights.missing = commenter, None


def _line(missing: Highlighter, text: str) -> str:
    """The text around the first match, or around two where another word lies further on."""
    if not (line := missing.line(text)):
        return ""
    others = missing.beyond(line)
    if others.words and (second := others.line(text, 2 * HALF_LINE)):
        return f"{missing.line(text, HALF_LINE).removesuffix('…')} {second}"
    return line


@lru_cache(maxsize=256)
def _plain(line: str, markup: str) -> str:
    if markup == Markup.JIRA:
        line = JIRA_MACRO.sub(" ", line)
    spaced = f" {' '.join(line.split())} "
    return " ".join(LAYOUT.sub(_without_layout, spaced).split())


def _without_layout(found: re.Match[str]) -> str:
    return found[1] or ("" if found[0][0] == "`" else " ")


def _texts(pk: int, scopes: set[str]) -> Iterator[tuple[str | None, str, str]]:
    """Each with its commenter and its markup."""
    if "body" in scopes:
        for description, markup in Item.objects.filter(pk=pk).values_list("description", "markup"):
            yield None, description, markup
    if "comments" in scopes:
        comments = Comment.objects.filter(item=pk).values_list("author__username", "body", "markup")
        for author, body, markup in comments.iterator(chunk_size=20):
            yield author or "Someone", body, markup
