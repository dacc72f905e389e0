"""The query tree. The parser builds it from text, and programs may build it directly."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from search.text.patterns import Pattern
from search.text.variants import is_hash
from search.text.words import tokens


class Match(StrEnum):
    WORD = auto()  # crash: also its other forms, and corrections
    TYPING = auto()  # the same, and whatever starts with it, because it ends the query
    PREFIX = auto()  # crash*
    QUOTED = auto()  # "null pointer"
    QUOTING = auto()  # "null poin


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    match: Match = Match.WORD
    scope: tuple[str, ...] = ()
    # A search fills these in: what it found of each word, and the words made with a neighbour.
    resolved: tuple[Pattern, ...] = ()
    compounds: tuple[Pattern, ...] = ()


@dataclass(frozen=True, slots=True)
class Is:
    """A lookup field has this value, or, for None, has no value."""

    field: str
    value: str | None
    prefix: bool = False


@dataclass(frozen=True, slots=True)
class Guess:
    """`label: ios`, with a space: a filter if the field has that value, and otherwise two words."""

    field: str
    word: Text


@dataclass(frozen=True, slots=True)
class Range:
    """The bounds stay as they were typed, since `today` depends on who asks, and when."""

    field: str
    low: str | None = None
    high: str | None = None
    inclusive: bool = True


@dataclass(frozen=True, slots=True)
class Among:
    """The rows with these primary keys. Only a derived filter or a program gives one."""

    label: str
    pks: frozenset[Any]


@dataclass(frozen=True, slots=True)
class Expanded:
    """A derived filter with the tree that it stands for. It is still one condition, and a leaf."""

    label: str
    meaning: Node


@dataclass(frozen=True, slots=True)
class Not:
    child: Node


@dataclass(frozen=True, slots=True)
class And:
    children: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Or:
    children: tuple[Node, ...]


Node = Text | Is | Guess | Range | Among | Expanded | Not | And | Or
EVERYTHING = And(())
NOTHING = Or(())


class Sort(NamedTuple):
    field: str
    descending: bool = False


class Paste(NamedTuple):
    """Text that is no query, and the plain words that stand for it."""

    text: str
    words: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Query:
    root: Node = EVERYTHING
    sort: tuple[Sort, ...] = ()
    group: str | None = None
    typed: str = field(default="", compare=False)
    """The text that it was read from, until it is edited."""
    paste: Paste | None = field(default=None, compare=False)

    def edited(self, **changes: Any) -> Query:
        return replace(self, typed="", **changes)

    @property
    def clauses(self) -> tuple[Node, ...]:
        """The conditions that must all hold."""
        return self.root.children if isinstance(self.root, And) else (self.root,)

    @property
    def negates(self) -> bool:
        """Whether it leaves out words, as a pasted error message may do by accident."""
        return any(
            isinstance(leaf, Text)
            for node in walk(self.root)
            if isinstance(node, Not)
            for leaf in walk(node)
        )


@lru_cache(maxsize=1 << 13)
def patterns(text: Text) -> tuple[Pattern, ...]:
    """What a row needs all of, to match."""
    if text.resolved:
        return text.resolved
    found = tokens(text.text)
    growing = text.match in (Match.TYPING, Match.PREFIX, Match.QUOTING)
    if text.match in (Match.QUOTED, Match.QUOTING) and found:
        return (Pattern(tuple(chain(*found)), phrase=len(found) > 1, prefix=growing),)
    return tuple(
        Pattern(
            words,
            prefix=(growing and place == len(found)) or is_hash(words[-1]),
            stemmed=len(words) == 1 and not (text.match is Match.PREFIX and place == len(found)),
        )
        for place, words in enumerate(found, 1)
    )


def all_of(nodes: Iterable[Node]) -> Node:
    return _group(And, nodes)


def any_of(nodes: Iterable[Node]) -> Node:
    return _group(Or, nodes)


def _group(kind: type[And] | type[Or], nodes: Iterable[Node]) -> Node:
    children: list[Node] = []
    for node in nodes:
        children.extend(node.children if isinstance(node, kind) else (node,))
    return children[0] if len(children) == 1 else kind(tuple(children))


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Not):
        yield from walk(node.child)
    elif isinstance(node, And | Or):
        for child in node.children:
            yield from walk(child)


def words_in(root: Node) -> list[Text]:
    leaves = (node.word if isinstance(node, Guess) else node for node in walk(root))
    return [leaf for leaf in leaves if isinstance(leaf, Text)]


def rewrite(node: Node, change: Callable[[Node], Node]) -> Node:
    """The same tree, with each leaf passed through `change`."""
    if isinstance(node, Not):
        return Not(rewrite(node.child, change))
    if isinstance(node, And | Or):
        return _group(type(node), (rewrite(child, change) for child in node.children))
    return change(node)


def selection(node: Node) -> tuple[str, list[str | None]] | None:
    """The field and its values, if the node only picks values of one field, as checkboxes do."""
    if isinstance(node, Is):
        return None if node.prefix else (node.field, [node.value])
    if not isinstance(node, Or):
        return None
    picked = [option for option in node.children if isinstance(option, Is) and not option.prefix]
    if len(picked) == len(node.children) and len({option.field for option in picked}) == 1:
        return picked[0].field, [option.value for option in picked]
    return None
