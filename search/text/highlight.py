"""Show where a text matched."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from search.text.folding import Folded
from search.text.patterns import Pattern
from search.text.words import Span

Pieces = list[tuple[str, bool]]
"""A text in order, each piece with whether it matched. The pieces are plain text, not HTML."""
Forms = Mapping[Pattern, Sequence[Pattern]]
"""The words that patterns found by their stems in other languages than English."""

MOST_PATTERNS = 24
MOST_MARKS = 50
WINDOW = 2_000
MOST_SCANNED = 200_000
LINE, LEAD = 160, 30
"""Characters in a quoted line, and before its match."""
COMPARED = 3
"""Matches of each word, to choose that line by."""
_SENTENCE_START = re.compile(r".*[.!?]\s+(?=[^a-z]|\Z)", re.DOTALL)
_WORD_START = re.compile(r"\S*\s+|[!-~]*")
_SPACE = re.compile(r"[\s\x00-\x1f]+")


class Highlighter:
    def __init__(self, patterns: Iterable[Pattern], forms: Forms | None = None) -> None:
        self._patterns = list(dict.fromkeys(patterns))[:MOST_PATTERNS]
        self._forms = forms or {}

    @property
    def words(self) -> bool:
        """Whether the query has any text to mark."""
        return bool(self._patterns)

    def mark(self, text: str) -> Pieces:
        return _cut(text, self._spans(text[:MOST_SCANNED], MOST_MARKS))

    def beyond(self, text: str) -> "Highlighter":
        """A highlighter for the words that `text` lacks."""
        found = zip(self._patterns, self._spans(text, 1), strict=True)
        return Highlighter((pattern for pattern, spans in found if not spans), self._forms)

    def occurs_in(self, text: str) -> bool:
        return any(self._spans(text[:MOST_SCANNED], 1))

    def line(self, text: str) -> str:
        """One stretch of the text with a match near its start, or "" if there is none."""
        if (position := self.find(text)) is None:
            return ""
        before = text[max(position - LEAD, 0) : position]
        opening = _SENTENCE_START.match(before)
        is_cut = not opening and position > LEAD
        if is_cut:
            opening = _WORD_START.match(before)
        start = position - len(before) + (opening.end() if opening else 0)
        space = _SPACE.search(text, start + LINE, start + LINE + LEAD)
        end = space.start() if space else start + LINE + LEAD
        line = _SPACE.sub(" ", text[start:end]).strip()
        return f"{'…' if is_cut else ''}{line}{'…' if end < len(text) else ''}"

    def find(self, text: str) -> int | None:
        """Where to quote from: the early match that most of the other words soon follow.

        It reads a window at a time, since most matches come early and texts can be huge.
        """
        start = 0
        while start < len(text):
            space = _SPACE.search(text, start + WINDOW, start + 2 * WINDOW)
            end = space.end() if space else start + 2 * WINDOW
            if any(spans := self._spans(text[start:end], min(len(self._patterns), COMPARED))):
                return start + _densest(spans)
            if end >= len(text):
                break
            # Step back a few words, for a phrase that lies across the cut.
            start = max(text.rfind(" ", start + WINDOW // 2, end - 100) + 1, end - 200)
        return None

    def _spans(self, text: str, most: int) -> list[list[Span]]:
        """The first few of each pattern."""
        if text.isascii():
            lowered = text.lower()
            return [self._find(each, text, lowered, most) for each in self._patterns]
        folded = Folded(text)
        lowered = folded.text.lower()
        found = (self._find(each, folded.text, lowered, most) for each in self._patterns)
        return [[folded.original(*span) for span in own] for own in found]

    def _find(self, pattern: Pattern, text: str, lowered: str, most: int) -> list[Span]:
        if not (pattern.stems and self._forms.get(pattern)):
            return pattern.find(text, lowered, most)
        found = (each.find(text, lowered, most) for each in (pattern, *self._forms[pattern]))
        return sorted({*chain(*found)})[:most]


def _densest(spans: list[list[Span]]) -> int:
    places = sorted((start, word) for word, own in enumerate(spans) for start, _ in own)

    def words_from(start: int) -> int:
        return len({word for place, word in places if start <= place < start + LINE // 2})

    return max((start for start, _ in places), key=words_from)


def _cut(text: str, found: list[list[Span]]) -> Pieces:
    pieces: Pieces = []
    done = 0
    for start, end in sorted(chain(*found)):
        if start > done:
            pieces.append((text[done:start], False))
        if end > done:
            pieces.append((text[max(start, done) : end], True))
            done = end
    if done < len(text):
        pieces.append((text[done:], False))
    return pieces
