"""What one piece of a query looks for, and where a text has it."""

import re
from functools import cached_property
from itertools import pairwise, product
from string import ascii_lowercase
from typing import NamedTuple

import regex
from rapidfuzz.distance import Prefix

from search.text.stems import stem
from search.text.words import ALONE, JOINERS, LANGUAGE_NAME, LETTER, Span, runs

_WORD = regex.compile(rf"{LANGUAGE_NAME}|{ALONE}|{LETTER}+", regex.V1)
_LETTERS_BEFORE = regex.compile(rf"{LETTER}*", regex.V1 | regex.REVERSE)
_ALONE = regex.compile(ALONE, regex.V1)
_JOINT = f"[{re.escape(JOINERS)}]"
_INSIDE_A_PART = frozenset(map("".join, product(ascii_lowercase, repeat=2)))
_GAP = r"[\x00-/:-@\[-`{-\x7f]"
_PLAIN_WORD = re.compile(rf"(?:^|(?<={_GAP}))[A-Za-z0-9]{{1,40}}(?![+#])(?={_GAP}|\Z)")


class _Fields(NamedTuple):
    words: tuple[str, ...]
    phrase: bool = False
    prefix: bool = False
    stemmed: bool = False
    variants: tuple["Pattern", ...] = ()
    """Other ways of writing it, any of which will do."""
    stems: tuple[str, ...] = ()
    """In other languages than English: its own, and those of the compounds that it is part of."""
    languages: tuple[str, ...] = ()
    """Those that it seems to be in, unless it is English."""


class Pattern(_Fields):
    """One word, the words of one token (`purge_cache.py`), or the words of a phrase.

    It is a tuple because a keystroke hashes a hundred of them.
    """

    @property
    def spellings(self) -> tuple["Pattern", ...]:
        """As it was typed, and then its variants."""
        return (self._replace(variants=()), *self.variants) if self.variants else (self,)

    def singles(self) -> list["Pattern"]:
        """Each of several words by itself. Only the last may be a prefix."""
        *first, last = self.words
        return [*(Pattern((word,)) for word in first), Pattern((last,), prefix=self.prefix)]

    def find(self, text: str, lowered: str, most: int) -> list[Span]:
        """The first places where folded `text` matches."""
        spans: list[Span] = []
        start = lowered.find(self._root)
        while start >= 0:
            is_inside = start and text[start - 1 : start + 1] in _INSIDE_A_PART
            if end := 0 if is_inside else self._end(text, lowered, start):
                spans.append((start, end))
                if len(spans) == most:
                    break
            start = lowered.find(self._root, end or start + 1)
        return spans

    def _end(self, text: str, lowered: str, start: int) -> int:
        """Of a match that starts here, or 0."""
        if self.words[1:]:
            found = self._sequence.match(lowered, start)
            return self._confirm(text, [a for a, _ in found.regs[1:]]) if found else 0
        if not (word := _PLAIN_WORD.match(text, start)):
            return self._confirm(text, [start])
        if (length := self._lengths.get(word[0])) is None:
            length = self._lengths[word[0]] = max(self._confirm(text, [start]) - start, 0)
        return length and start + length

    @cached_property
    def _lengths(self) -> dict[str, int]:
        """How much of each plain word matches. A page's texts have the same few many times."""
        return {}

    @cached_property
    def _stem(self) -> str | None:
        return stem(self.words[0]) if self.stemmed else None

    @cached_property
    def _root(self) -> str:
        """Finds the likely places fast. `_confirm` then looks at the edges of the words."""
        return _shared_start(self.words[0], self._stem) if self._stem else self.words[0]

    @cached_property
    def _sequence(self) -> re.Pattern[str]:
        source = f"({re.escape(self.words[0])})"
        for before, word in pairwise(self.words):
            unspaced = _ALONE.match(before) or _ALONE.match(word)
            if self.phrase or not unspaced:
                source += _GAP if self.phrase else _JOINT
                source += "*" if unspaced or before[-1] in "+#" else "+"
            source += f"({re.escape(word)})"
        return re.compile(source)

    def _confirm(self, text: str, starts: list[int]) -> int:
        """Given where each word starts: where the match ends, or 0 if it is none."""
        last = len(self.words) - 1
        end = 0
        for place, (wanted, start) in enumerate(zip(self.words, starts, strict=True)):
            word_start, word = _word_around(text, start)
            end = 0
            for left, right in runs(word)[:1] if self.phrase else runs(word):
                # Only the ends of a token may stop inside a word.
                if word_start + left != start or (place < last and right < len(word)):
                    continue
                run = word[left:right].lower()
                if run == wanted or (self._stem and stem(run) == self._stem):
                    end = word_start + right
                    break
                if self.prefix and place == last and run.startswith(wanted):
                    end = start + len(wanted)
            if not end:
                break
        return end


def _shared_start(word: str, word_stem: str) -> str:
    """What every word with this stem starts with: `happi` has `happy`, and `die` has `dying`."""
    root = word[: Prefix.similarity(word, word_stem)]
    if root.endswith("ie") and len(root) == 3:
        return root[0]
    return root[:-1] if len(root) > 2 and root[-1] in "eil" else root


def _word_around(text: str, position: int) -> tuple[int, str]:
    start = position
    if position and text[position - 1] not in " ." and not _ALONE.match(text, position):
        before = _LETTERS_BEFORE.match(text, 0, position)
        start = before.start() if before else position
    word = _WORD.match(text, start)
    return start, word[0] if word else ""
