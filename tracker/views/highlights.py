"""Titles and snippets as HTML: matches are marked, and a title's `code spans` are set as code."""

import re
from html import escape
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from markupsafe import Markup

from search.text.highlight import Pieces
from tracker.views.badges import icon

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


class Source(NamedTuple):
    """Where a snippet is from, if that is not the description."""

    icon: str
    name: str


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


def snippet_html(pieces: Pieces | None, source: Source | None) -> Markup:
    pieces = pieces or []
    named = Markup(f"<b>{icon(source.icon)}{escape(source.name)} </b>" if source else "")
    return named + _line(pieces, [escape(text) for text, _ in pieces])


def _line(pieces: Pieces, html: list[str]) -> Markup:
    pairs = zip(pieces, html, strict=True)
    return Markup(
        "".join(f"<mark>{each}</mark>" if is_match else each for (_, is_match), each in pairs)
    )
