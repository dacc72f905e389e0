"""Show where a text matched."""

import re
from collections.abc import Iterable
from itertools import chain

from search.text.folding import Folded
from search.text.patterns import Pattern
from search.text.words import Span

Pieces = list[tuple[str, bool]]
"""A text in order, each piece with whether it matched. The pieces are plain text, not HTML."""

MOST_PATTERNS = 24
MOST_MARKS = 50
WINDOW = 2_000
MOST_SCANNED = 200_000
_SPACE = re.compile(r"[\s\x00-\x1f]+")


class Highlighter:
    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self._patterns = list(dict.fromkeys(patterns))[:MOST_PATTERNS]

    @property
    def words(self) -> bool:
        """Whether the query has any text to mark."""
        return bool(self._patterns)

    def mark(self, text: str) -> Pieces:
        return _cut(text, self._spans(text[:MOST_SCANNED], MOST_MARKS))

    def beyond(self, text: str) -> "Highlighter":
        """A highlighter for the words that `text` lacks."""
        found = zip(self._patterns, self._spans(text, 1), strict=True)
        return Highlighter(pattern for pattern, spans in found if not spans)

    def occurs_in(self, text: str) -> bool:
        return any(self._spans(text[:MOST_SCANNED], 1))

    def line(self, text: str, width: int = 160) -> str:
        """The text around the first match, or "" if there is none."""
        position = self._first(text)
        if position is None:
            return ""
        start = max(0, position - width // 6)
        if start and (space := _SPACE.search(text, start, position)):
            start = space.end()
        end = start + width
        if space := _SPACE.search(text, end, end + width // 4):
            end = space.start()
        line = _SPACE.sub(" ", text[start:end]).strip()
        return f"{'…' if start else ''}{line}{'…' if end < len(text) else ''}"

    def _spans(self, text: str, most: int) -> list[list[Span]]:
        """The first few of each pattern."""
        if text.isascii():
            lowered = text.lower()
            return [each.find(text, lowered, most) for each in self._patterns]
        folded = Folded(text)
        lowered = folded.text.lower()
        found = (each.find(folded.text, lowered, most) for each in self._patterns)
        return [[folded.original(*span) for span in own] for own in found]

    def _first(self, text: str) -> int | None:
        """Reads a window at a time, since most matches come early and texts can be huge."""
        start = 0
        while start < min(len(text), MOST_SCANNED):
            space = _SPACE.search(text, start + WINDOW, start + 2 * WINDOW)
            end = space.end() if space else start + 2 * WINDOW
            if any(firsts := self._spans(text[start:end], 1)):
                return start + min(filter(None, firsts))[0][0]
            if end >= len(text):
                break
            # Step back a few words, for a phrase that lies across the cut.
            start = max(text.rfind(" ", start + WINDOW // 2, end - 100) + 1, end - 200)
        return None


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
