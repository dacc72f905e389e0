"""Turn query text into a tree. Half-typed text is read as far as it goes."""

from collections import deque
from dataclasses import replace

from search.errors import QueryError
from search.query.filters import Grouping, Order, Scope
from search.query.grammar import Grammar
from search.query.lexer import Lexeme, Lexer, Symbol
from search.query.tree import (
    EVERYTHING,
    NOTHING,
    Guess,
    Node,
    Not,
    Query,
    Sort,
    Text,
    all_of,
    any_of,
    rewrite,
)

MOST_CHARACTERS = 10_000
MOST_NESTING = 32


def parse(text: str, grammar: Grammar) -> Query:
    if len(text) > MOST_CHARACTERS:
        raise QueryError(
            f"This query has {len(text):,} characters. The limit is {MOST_CHARACTERS:,}."
        )
    text = text.encode(errors="replace").decode().replace("\0", " ")
    lexemes = list(Lexer(text, grammar))
    parser = _Parser(lexemes)
    root = parser.group(depth=0)
    # Symbols are not indexed. Among words they are passed over; alone, they find nothing.
    if not any(isinstance(lexeme, Text | Guess) for lexeme in lexemes) and (
        Symbol.NOISE in lexemes or (text.strip() and not any(map(str.isalnum, text)))
    ):
        root = NOTHING
    return Query(root or EVERYTHING, tuple(parser.sort.values()), parser.grouped_by)


class _Parser:
    def __init__(self, lexemes: list[Lexeme]) -> None:
        self._lexemes = deque(lexemes)
        self.sort: dict[str, Sort] = {}
        self.grouped_by: str | None = None

    def group(self, depth: int) -> Node | None:
        """Everything up to the closing bracket: alternatives, each a list of conditions."""
        if depth > MOST_NESTING:
            raise QueryError(f"Brackets may be nested {MOST_NESTING} deep at most.")
        alternatives: list[list[Node]] = [[]]
        scope: tuple[str, ...] = ()
        negate = False
        while self._lexemes:
            node = None
            match lexeme := self._lexemes.popleft():
                case Symbol.NOT:
                    negate = not negate
                    continue
                case Symbol.CLOSE if depth:
                    break
                case Symbol.OPEN:
                    node = self.group(depth + 1)
                case Symbol.OR:
                    alternatives.append([])
                case Symbol():
                    pass
                case Scope(names):
                    scope = tuple(dict.fromkeys(scope + names))
                case Order(columns):
                    for column in columns:
                        self.sort.setdefault(column.field, column)
                case Grouping(field):
                    self.grouped_by = field
                case _:
                    node = lexeme
            if node is not None:
                alternatives[-1].append(_negated(node) if negate else node)
            negate = False
        if not any(alternatives):
            return None
        root = any_of(all_of(conditions) for conditions in alternatives if conditions)
        return rewrite(root, lambda leaf: _scoped(leaf, scope)) if scope else root


def _negated(node: Node) -> Node:
    return node.child if isinstance(node, Not) else Not(node)


def _scoped(leaf: Node, scope: tuple[str, ...]) -> Node:
    if isinstance(leaf, Guess):
        return Guess(leaf.field, replace(leaf.word, scope=leaf.word.scope or scope))
    return replace(leaf, scope=leaf.scope or scope) if isinstance(leaf, Text) else leaf
