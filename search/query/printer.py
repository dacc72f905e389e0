"""Turn a tree into text that parses to the same tree."""

import re

from search.query.filters import QUOTES
from search.query.grammar import Grammar
from search.query.lexer import MINUS
from search.query.tree import (
    EVERYTHING,
    NOTHING,
    Among,
    And,
    Expanded,
    Guess,
    Is,
    Match,
    Node,
    Not,
    Or,
    Query,
    Range,
    Text,
    all_of,
    words_in,
)

_NEEDS_QUOTES = re.compile(rf"[\s,;()\[\]{{}}{QUOTES}]|\*\Z|\A:|\A\Z")
_AGO = re.compile(r"-[0-9]+[hdwmy]")
_CARET = "\0"  # Marks the end of a word still being typed. Parsed text never holds this.


def to_text(query: Query, grammar: Grammar) -> str:
    if query.paste and set(query.clauses) >= (pasted := set(query.paste.words)):
        others = all_of(each for each in query.clauses if each not in pasted)
        return to_text(Query(others, query.sort, query.group), grammar) + query.paste.text
    scopes = {leaf.scope for leaf in words_in(query.root)}
    printer = _Printer(grammar, shared_scope=scopes.pop() if len(scopes) == 1 else ())
    settings = []
    if printer.shared_scope:
        settings.append(f"in:{','.join(printer.shared_scope)}")
    if query.sort:
        columns = (f"{name}-{'desc' if descending else 'asc'}" for name, descending in query.sort)
        settings.append(f"sort:{','.join(columns)}")
    if query.group:
        settings.append(f"group:{query.group}")
    conditions = "" if query.root == EVERYTHING else printer.node(query.root)
    typed, caret, rest = conditions.rpartition(_CARET)
    if caret and not rest.strip(")"):
        return " ".join([*settings, typed])  # Anything after it would finish the word.
    pieces = filter(None, [conditions.replace(_CARET, "*"), *settings])
    return "".join(f"{piece} " for piece in pieces)


def describe(node: Node, grammar: Grammar) -> str:
    """One node, for people to read."""
    return _Printer(grammar, ()).node(node).replace(_CARET, "")


def quote(value: str) -> str:
    doubled = re.sub('["”]', r"\g<0>\g<0>", value)
    return f'"{doubled}"' if _NEEDS_QUOTES.search(value) else value


class _Printer:
    def __init__(self, grammar: Grammar, shared_scope: tuple[str, ...]) -> None:
        self._shorthands = {node: name for name, node in grammar.shorthands.items()}
        self.shared_scope = shared_scope

    def node(self, node: Node) -> str:
        match node:
            case Text():
                return self._scoped(_word(node), node)
            case Guess(field, word):
                return self._scoped(f"{field}: {_word(word)}", word)
            case Is(field, None) | Not(Range(field, None, None)):
                return f"no:{field}"
            case Not(Is(field, None)) | Range(field, None, None):
                return f"has:{field}"
            case Is(field):
                return f"{field}:{_value(node)}"
            case Range(field):
                return f"{field}:{_bounds(node)}"
            case Among(label) | Expanded(label):
                return label
            case Not(child):
                text = self._operand(child)
                return f"-{text}" if MINUS.match(f"-{text}") else f"NOT {text}"
            case _ if node == NOTHING:
                return "*"
            case _ if short := self._short(node):
                return short
            case And(children):
                return " ".join(map(self._operand, children))
            case _:
                return " OR ".join(map(self.node, node.children))

    def _operand(self, node: Node) -> str:
        text = self.node(node)
        return f"({text})" if isinstance(node, And | Or) and not self._short(node) else text

    def _short(self, node: And | Or) -> str | None:
        """A group that one filter can say: `is:open`, `status:new,qa`."""
        if node in self._shorthands:
            return f"is:{self._shorthands[node]}"
        values = [child for child in node.children if isinstance(child, Is)]
        fields = {value.field if value.value is not None else None for value in values}
        if isinstance(node, Or) and len(values) == len(node.children) and len(fields) == 1:
            field = fields.pop()
            return field and f"{field}:{','.join(map(_value, values))}"
        return None

    def _scoped(self, text: str, word: Text) -> str:
        if word.scope == self.shared_scope:
            return text
        return f"(in:{','.join(word.scope)} {text})"


def _word(word: Text) -> str:
    match word.match:
        case Match.QUOTED:
            return f'"{word.text}"'
        case Match.QUOTING:
            return f'"{word.text}"*'
        case Match.TYPING:
            return word.text + _CARET
    text = f"{word.text}*" if word.match is Match.PREFIX else word.text
    # The space keeps a bracket that the word opened from taking the one that closes its group.
    return f"{text} " if text.count("(") > text.count(")") else text


def _value(node: Is) -> str:
    return quote(node.value or "") + ("*" if node.prefix else "")


def _bounds(node: Range) -> str:
    equals = "=" if node.inclusive else ""
    if node.high is None:
        is_ago = node.inclusive and _AGO.fullmatch(str(node.low))
        return str(node.low) if is_ago else f">{equals}{node.low}"
    if node.low is None:
        return f"<{equals}{node.high}"
    return (
        node.low
        if node.low == node.high and node.low[0] not in "-+"
        else f"{node.low}..{node.high}"
    )
