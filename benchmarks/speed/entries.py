"""The items as the peers are fed them: already cut into the words that Flyswat would index."""

import pickle
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from more_itertools import chunked

from benchmarks.speed import corpus, report
from search.indexing import documents
from search.store.redis.terms import LONGEST
from search.text import words
from search.text.folding import spelt_out
from search.text.stems import stem
from tracker.models import Item
from tracker.search_index import FACETS, item_index

SHORT_PREFIX = 3
NONE = "(none)"


class Terms(NamedTuple):
    """With spaces between them. Stems repeat as they do in the text, for BM25."""

    words: str
    stems: str
    prefixes: str

    @classmethod
    def of(cls, text: str) -> "Terms":
        found = words_in(text)
        stems = (each for chunk in words.chunks(text) for each in _stems_in(chunk))
        starts = {word[:SHORT_PREFIX] for word in found}
        prefixes = {start[:end] for start in starts for end in range(1, SHORT_PREFIX + 1)}
        return cls(*map(" ".join, (found, stems, prefixes)))

    def marked(self) -> str:
        """All in one text, for engines with no fields: `=stem`, `*prefix` and `word`."""
        stems, prefixes = " =".join(set(self.stems.split())), self.prefixes.replace(" ", " *")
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
            found = [_entry(*each) for each in read_items()]
            kept.write_bytes(pickle.dumps(found))
        self._originals: list[Entry] = pickle.loads(kept.read_bytes())
        self._copied = [
            (pk := entry.pk + copy * corpus.STRIDE, entry, Terms.of(corpus.rare_words(pk)))
            for copy in range(1, copies)
            for entry in self._originals
        ]
        _words_in.cache_clear()
        _stems_in.cache_clear()

    def __iter__(self) -> Iterator[Entry]:
        yield from self._originals
        for pk, entry, rare in self._copied:
            text = Terms(*map(" ".join, zip(entry.text, rare, strict=True)))
            yield Entry(pk, entry.title, text, entry.values)


def read_items() -> Iterator[tuple[int, list[list[str]], list[str]]]:
    """Those of the first copy, each with its values of the facets and its texts."""
    facets = [item_index.lookups[name] for name in FACETS]
    first = Item.objects.filter(pk__lt=corpus.STRIDE).order_by("pk")
    for pks in chunked(first.values_list("pk", flat=True), 1_000):
        values = documents.read_values(item_index, pks, facets)
        texts = documents.read_texts(item_index, pks, item_index.texts)
        yield from ((pk, values[pk], [each.utf8.decode() for each in texts[pk]]) for pk in pks)


def words_in(text: str) -> set[str]:
    return set().union(*map(_words_in, set(words.chunks(text))))


def _entry(pk: int, values: list[list[str]], texts: list[str]) -> Entry:
    folded = (sorted({each.casefold() for each in own}) or [NONE] for own in values)
    facets = dict(zip(FACETS, folded, strict=True))
    return Entry(pk, Terms.of(texts[0]), Terms.of(" ".join(texts)), facets)


@cache
def _words_in(chunk: bytes) -> list[str]:
    return _runs(words.spellings(chunk.decode()))


@cache
def _stems_in(chunk: bytes) -> list[str]:
    """Müller is another form of Mueller."""
    own = _words_in(chunk)
    longer = set(_runs(spelt_out(words.tidy(chunk).decode()))).difference(own)
    return [stem(word) for word in (*own, *longer)]


def _runs(tokens: str) -> list[str]:
    found = tokens.replace(".", " ").split()
    return [word[start:end].lower()[:LONGEST] for word in found for start, end in words.runs(word)]
