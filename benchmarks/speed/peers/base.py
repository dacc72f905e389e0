"""What a peer is asked, and what it must answer."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from benchmarks.speed.entries import SHORT_PREFIX, Entry
from benchmarks.speed.keystrokes import Keystroke
from search.text.stems import stem
from tracker.search_index import FACETS
from tracker.views.search import facets

PAGE = 25
FACET_SIZE = facets.SHOWN


class Word(NamedTuple):
    """An item has it if it has any of the stems, or a word with the prefix."""

    stems: list[str]
    prefix: str

    @property
    def short_prefix(self) -> str:
        """One that is indexed as a term of its own."""
        return self.prefix if len(self.prefix) <= SHORT_PREFIX else ""

    @property
    def long_prefix(self) -> str:
        return "" if self.short_prefix else self.prefix

    def marked(self) -> list[str]:
        """As in `Terms.marked`, and without a long prefix."""
        return [f"={each}" for each in self.stems] + [f"*{self.prefix}"] * bool(self.short_prefix)


class Question(NamedTuple):
    words: list[Word]
    filters: dict[str, str]
    hidden_project: str

    @classmethod
    def of(
        cls, stroke: Keystroke, corrections: Mapping[str, list[str]], hidden_project: str
    ) -> "Question":
        """Parsed, stemmed and corrected as Flyswat did it, before the peer's clock starts."""
        words = [
            Word(
                sorted({stem(each) for each in (word, *corrections.get(word, ()))}),
                word if place == stroke.typed.count(" ") else "",
            )
            for place, word in enumerate(stroke.typed.split())
        ]
        filters = {field: value.casefold() for field, value in stroke.filters}
        return cls(words, filters, hidden_project.casefold())

    def countings(self) -> Iterator[tuple[list[str], dict[str, str]]]:
        """Facets, and the filters to count them under. As in the sidebar, none obeys its own."""
        yield [field for field in FACETS if field not in self.filters], self.filters
        for own in self.filters:
            yield [own], {field: value for field, value in self.filters.items() if field != own}


class Answer(NamedTuple):
    total: int
    pks: list[int]
    facets: dict[str, list[tuple[str | None, int]]]

    def counts(self) -> tuple[int, int, list[list[int]]]:
        """What all engines must agree on. Each ranks, and breaks ties, in its own way."""
        each = ([count for _, count in self.facets.get(field, ()) if count] for field in FACETS)
        return self.total, len(self.pks), [sorted(some)[-FACET_SIZE:] for some in each]


Ask = Callable[[Question], Answer]


class Peer(Protocol):
    """A module of this package."""

    def build(self, folder: Path, entries: Iterable[Entry]) -> int:
        """Returns the size of the index, in bytes."""

    def opened(self, folder: Path) -> AbstractContextManager[Ask]: ...
