"""Titles and snippets as HTML: matches are marked, and a title's `code spans` are set as code."""

import re
from html import escape
from itertools import groupby
from operator import itemgetter

from markupsafe import Markup

from search.text.highlight import Pieces
from tracker.views.badges import icon

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
ALWAYS_FITS = 30  # characters, in the narrowest row
SHORT_GAP = 10  # characters between two matches, which are not worth shortening


def title_html(title: str) -> Markup:
    return Markup(CODE_SPAN.sub(r"<code>\2</code>", escape(title)))


def marked_title(pieces: Pieces) -> Markup:
    title = "".join(text for text, _ in pieces)
    if "`" not in title:
        return _line(pieces, [escape(text) for text, _ in pieces])
    # A match and a code span may each begin inside the other, so each character is judged alone.
    tags = [""] * len(title)
    for span in CODE_SPAN.finditer(title):
        delimiter = ["delimiter"] * len(span[1])
        tags[span.start() : span.end()] = delimiter + ["code"] * len(span[2]) + delimiter
    remaining = iter(tags)
    return _line(pieces, [_tagged(list(zip(text, remaining, strict=False))) for text, _ in pieces])


def _tagged(characters: list[tuple[str, str]]) -> str:
    html = ""
    for tag, run in groupby(characters, itemgetter(1)):
        text = escape("".join(character for character, _ in run))
        html += {"": text, "code": f"<code>{text}</code>", "delimiter": ""}[tag]
    return html


def snippet_html(pieces: Pieces | None, commenter: str | None) -> Markup:
    """After the name of its author, if it is from a comment."""
    pieces = pieces or []
    author = f"<b>{icon('comment')}{escape(commenter)} </b>" if commenter else ""
    return _line(pieces, [escape(text) for text, _ in pieces], author)


def _line(pieces: Pieces, html: list[str], before: str = "") -> Markup:
    """Where it does not fit, rows.css shortens the text around the matches."""
    marks = [place for place, (_, matched) in enumerate(pieces) if matched]
    for place in marks:
        html[place] = f"<mark>{html[place]}</mark>"
    end = marks[-1] + 1 if marks else 0
    if not end or (not before and sum(len(text) for text, _ in pieces[:end]) <= ALWAYS_FITS):
        return Markup(before + "".join(html))
    for place, (text, matched) in enumerate(pieces[:end]):
        if not matched:
            tag = '<span class="gap">' if len(text) > SHORT_GAP else "<span>"
            html[place] = f"{tag}{html[place]}</span>"
    head, tail = "".join(html[:end]), "".join(html[end:])
    return Markup(f'<span class="fitted">{before}{head}<span class="tail">{tail}</span></span>')
