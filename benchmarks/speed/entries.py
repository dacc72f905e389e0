"""The items as the peers are fed them: already cut into the words that Flyswat would index."""

import pickle
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed import corpus, report
from search import rebuild
from search.documents import Document
from search.indexing.terms import LONGEST
from search.text import words
from tracker.models import Item
from tracker.search_index import FACETS, item_index

SHORT_PREFIX = 3
NONE = "(none)"


class Terms(NamedTuple):
    """Each is its distinct terms, with spaces between them."""

    words: str
    stems: str
    prefixes: str

    @classmethod
    def of(cls, text: str) -> "Terms":
        found = set().union(*map(_words_in, set(words.chunks(text))))
        starts = {word[:SHORT_PREFIX] for word in found}
        prefixes = {start[:end] for start in starts for end in range(1, SHORT_PREFIX + 1)}
        return cls(*map(" ".join, (found, set(map(_stem, found)), prefixes)))

    def marked(self) -> str:
        """All in one text, for engines with no fields: `=stem`, `*prefix` and `word`."""
        stems, prefixes = self.stems.replace(" ", " ="), self.prefixes.replace(" ", " *")
        return f"*{prefixes} ={stems} {self.words}"


class Entry(NamedTuple):
    pk: int
    title: Terms
    text: Terms
    """Everything, the title included."""
    values: dict[str, list[str]]


class Entries:
    """Only the first copy is read and analysed: the others differ by their rare words alone."""

    def __init__(self, kept: Path, copies: int) -> None:
        if not kept.exists():
            report.progress("Cutting the corpus into words for the peers")
            pks = list(Item.objects.filter(pk__lt=corpus.STRIDE).values_list("pk", flat=True))
            found = [_entry(each) for batch in rebuild.read_all(item_index, pks) for each in batch]
            kept.write_bytes(pickle.dumps(found))
        self._originals: list[Entry] = pickle.loads(kept.read_bytes())
        self._copied = [
            (pk := entry.pk + copy * corpus.STRIDE, entry, Terms.of(corpus.rare_words(pk)))
            for copy in range(1, copies)
            for entry in self._originals
        ]
        _words_in.cache_clear()
        _stem.cache_clear()

    def __iter__(self) -> Iterator[Entry]:
        yield from self._originals
        for pk, entry, rare in self._copied:
            text = Terms(*map(" ".join, zip(entry.text, rare, strict=True)))
            yield Entry(pk, entry.title, text, entry.values)


def _entry(document: Document) -> Entry:
    values = dict(zip(item_index.lookups, document.row.values, strict=True))
    return Entry(
        int(document.row.key),
        Terms.of(document.text.partition(words.FIELD_BREAK)[0]),
        Terms.of(document.text),
        {name: sorted({each.casefold() for each in values[name]}) or [NONE] for name in FACETS},
    )


_stem = cache(words.stem)


@cache
def _words_in(chunk: bytes) -> list[str]:
    found = words.tidy(chunk).decode().replace(".", " ").split()
    return [word[start:end].lower()[:LONGEST] for word in found for start, end in words.runs(word)]
