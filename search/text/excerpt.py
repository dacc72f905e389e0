"""The most telling part of a crash report or a log: what stands near its first signs of an error.

It does not go by lines, since a search box drops their ends.
"""

import re
from itertools import islice
from urllib.parse import quote_plus

import numpy as np
from more_itertools import unique_everseen

from search.arrays import Floats

MOST_BYTES = 2_000
"""Of an excerpt, as an address spells it. No proxy refuses so few."""
MOST_PIECES = 100
BEFORE, AFTER = 6, 25
"""So many pieces from a sign, a piece is worth half as much."""
MOST_SIGNS = 20
LATER = 0.9
"""What a sign counts for beside the one before it."""

_PIECE = re.compile(r"\S{1,150}")
_NUMBERS = re.compile(r"0x[\da-f]+|[\da-f-]{16,}|\d+")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_SIGNS = {
    re.compile(r"exception|traceback|\Berror\b|\b(fatal|panic|crashed|uncaught|assert|caused)"): 3,
    re.compile(r"\b(error|fail|crash|abort|unable|cannot|undefined|unrecognized)"): 2,
}


def excerpt(text: str) -> str:
    pieces = _new(_PIECE.findall(text.encode(errors="replace").decode()))
    best = np.argsort(-_worth(pieces), kind="stable")[:MOST_PIECES]
    fits = np.cumsum([len(quote_plus(pieces[place])) + 1 for place in best]) <= MOST_BYTES
    return " ".join(pieces[place] for place in np.sort(best[fits]))


def _new(pieces: list[str]) -> list[str]:
    """Without times and addresses, and without what repeats but for its numbers."""
    found: dict[tuple[str, str], str] = {}
    last = ""
    for piece in pieces:
        if _LETTERS.search(shape := _NUMBERS.sub("", piece.lower())):
            found.setdefault((last, shape), piece)
            last = shape
    return list(found.values() or dict.fromkeys(pieces))


def _worth(pieces: list[str]) -> Floats:
    """By its nearness to a sign of an error. The start counts as a weak one."""
    lowered, places = [each.lower() for each in pieces], np.arange(len(pieces))
    worth = 1 / (1 + places / AFTER)
    for sign, strength in _SIGNS.items():
        signs = unique_everseen(filter(sign.search, lowered))
        for earlier, place in enumerate(map(lowered.index, islice(signs, MOST_SIGNS))):
            distance = np.maximum((places - place) / AFTER, (place - places) / BEFORE)
            worth = np.maximum(worth, strength * LATER**earlier / (1 + distance))
    return worth
