"""Show where a text matched."""

import re
from collections.abc import Iterable
from itertools import islice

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
        pieces: Pieces = []
        done = 0
        for start, end in sorted(self._spans(text[:MOST_SCANNED], MOST_MARKS)):
            if start > done:
                pieces.append((text[done:start], False))
            if end > done:
                pieces.append((text[max(start, done) : end], True))
                done = end
        if done < len(text):
            pieces.append((text[done:], False))
        return pieces

    def beyond(self, text: str) -> "Highlighter":
        """A highlighter for the words that `text` lacks."""
        folded = Folded(text).text
        return Highlighter(pattern for pattern in self._patterns if not pattern.occurs_in(folded))

    def snippet(self, text: str, width: int = 160) -> Pieces | None:
        """A marked line around the first match, or None if there is none."""
        return self.mark(self.line(text, width)) or None

    def line(self, text: str, width: int = 160) -> str:
        """The same line unmarked, or "" if there is no match."""
        position = self._first(text)
        if position is None:
            return ""
        start = max(0, position - width // 4)
        if start and (space := _SPACE.search(text, start, position)):
            start = space.end()
        end = start + width
        if space := _SPACE.search(text, end, end + width // 4):
            end = space.start()
        line = _SPACE.sub(" ", text[start:end]).strip()
        return f"{'…' if start else ''}{line}{'…' if end < len(text) else ''}"

    def _first(self, text: str) -> int | None:
        """Reads a window at a time, since most matches come early and texts can be huge."""
        start = 0
        while start < min(len(text), MOST_SCANNED):
            space = _SPACE.search(text, start + WINDOW, start + 2 * WINDOW)
            end = space.end() if space else start + 2 * WINDOW
            if spans := self._spans(text[start:end], 1):
                return start + min(spans)[0]
            # Step back a few words, for a phrase that lies across the cut.
            start = max(text.rfind(" ", start + WINDOW // 2, end - 100) + 1, end - 200)
        return None

    def _spans(self, text: str, each: int) -> list[Span]:
        folded = Folded(text)
        lowered = folded.text.lower()
        return [
            folded.original(start, end)
            for pattern in self._patterns
            for start, end in islice(pattern.find(folded.text, lowered), each)
        ]
