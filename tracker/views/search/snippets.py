"""Shows why each row matched: marks in its title and labels, and a line of its text.

A keystroke reads only the start of long texts. Where that does not find the match, the row is
left unfinished, and the page asks for the rest once the typing pauses.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from search.query.tree import Guess, Query, Text, walk
from search.text.highlight import MOST_SCANNED, Highlighter, Pieces
from tracker.models import Comment, Item
from tracker.views.search.rows import Row, select

TEXT_START = 4_000  # characters that a keystroke reads of one text
MOST_COMMENTS = 200  # that it reads for the whole page
OPENING = 240
OVERLAP = 1_000
HALF_LINE = 60
# Layout means nothing once lines are joined. Each branch starts with a literal, for speed.
LAYOUT = re.compile(
    r"""
      `(?<!\w`)`* | ``*(?!\w) | \*\*(\w[^*]*)\*\*
    | [ ](?: (?:\#+ | [-|:=]{3,} | \|)(?=[ ]) | h[1-6]\.(?=[ A-Z]) )
    | \{(?:code|noformat|quote|panel|color|html)(?::[^{}]*)?\}  # Imported from Jira.
    """,
    re.VERBOSE,
)

DESCRIPTIONS = "SELECT id, SUBSTR(description, 1, {length:d}) FROM tracker_item WHERE id IN ({pks})"
COMMENTS = """
    SELECT comment.item_id, author.username, SUBSTR(comment.body, 1, {length:d})
    FROM tracker_comment comment LEFT JOIN tracker_user author ON author.id = comment.author_id
    WHERE comment.item_id IN ({pks})
    ORDER BY comment.item_id, comment.id LIMIT {most:d}
"""


@dataclass(slots=True)
class Evidence:
    title: Pieces
    labels: tuple[str, ...]
    """Those that matched."""
    wanted: Highlighter | None
    """The words that nothing shown so far has."""
    snippet: Pieces | None = None
    commenter: str | None = None


def gather(rows: list[Row], query: Query, highlighter: Highlighter) -> dict[int, Evidence]:
    scopes = _scopes(query)
    found = {row.pk: _from_heading(row, highlighter, scopes) for row in rows}
    for pk, description in select(DESCRIPTIONS, found, length=TEXT_START):
        evidence = found[pk]
        if "body" in scopes and evidence.wanted:
            _try(evidence, highlighter, description)
        if not evidence.snippet:
            opening = _plain(description[:OPENING])
            evidence.snippet = highlighter.mark(opening) if "body" in scopes else [(opening, False)]
    lacking = [pk for pk, evidence in found.items() if evidence.wanted and "comments" in scopes]
    for pk, author, body in select(COMMENTS, lacking, length=TEXT_START, most=MOST_COMMENTS):
        _try(found[pk], highlighter, body, author or "Someone")
    return found


def finish(found: dict[int, Evidence], query: Query, highlighter: Highlighter) -> None:
    """Read all the text of the rows that `gather` left unfinished."""
    scopes = _scopes(query)
    for pk, evidence in found.items():
        for commenter, text in _texts(pk, scopes) if evidence.wanted else ():
            for start in range(0, len(text), MOST_SCANNED - OVERLAP):
                _try(evidence, highlighter, text[start : start + MOST_SCANNED], commenter)
            if not evidence.wanted:
                break


def _scopes(query: Query) -> set[str]:
    leaves = (node.word if isinstance(node, Guess) else node for node in walk(query.root))
    anywhere = ("title", "labels", "body", "comments")
    return {name for leaf in leaves if isinstance(leaf, Text) for name in leaf.scope or anywhere}


def _from_heading(row: Row, highlighter: Highlighter, scopes: set[str]) -> Evidence:
    title, wanted = [(row.title, False)], highlighter
    labels: tuple[str, ...] = ()
    if "title" in scopes:
        title, wanted = highlighter.mark_and_beyond(row.title)
    if "labels" in scopes and wanted.words and _has(wanted, "\n".join(row.labels)):
        labels = tuple(name for name in row.labels if _has(wanted, name))
        wanted = wanted.beyond(" ".join(labels))
    return Evidence(title, labels, wanted if wanted.words else None)


def _has(wanted: Highlighter, text: str) -> bool:
    return bool(text and wanted.line(text))


def _try(
    evidence: Evidence, highlighter: Highlighter, text: str, commenter: str | None = None
) -> None:
    if evidence.wanted and (line := _line(evidence.wanted, text)):
        # The line was chosen for the words that the title lacks, and it may hold the others too.
        evidence.snippet = highlighter.mark(_plain(line))
        evidence.commenter, evidence.wanted = commenter, None


def _line(wanted: Highlighter, text: str) -> str:
    """The text around the first match, or around two where another word lies further on."""
    if not (line := wanted.line(text)):
        return ""
    others = wanted.beyond(line)
    if others.words and (second := others.line(text, 2 * HALF_LINE)):
        return f"{wanted.line(text, HALF_LINE).removesuffix('…')} {second}"
    return line


def _plain(line: str) -> str:
    spaced = f" {' '.join(line.split())} "
    return " ".join(LAYOUT.sub(_without_layout, spaced).split())


def _without_layout(found: re.Match[str]) -> str:
    return found[1] or ("" if found[0][0] == "`" else " ")


def _texts(pk: int, scopes: set[str]) -> Iterator[tuple[str | None, str]]:
    if "body" in scopes:
        for description in Item.objects.filter(pk=pk).values_list("description", flat=True):
            yield None, description
    if "comments" in scopes:
        comments = Comment.objects.filter(item=pk).values_list("author__username", "body")
        for author, body in comments.iterator(chunk_size=20):
            yield author or "Someone", body
