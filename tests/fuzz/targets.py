"""What must hold for any text at all. The suite and the fuzzer both feed these."""

from contextlib import suppress

from search import QueryError
from search.query import editing
from search.query.grammar import Grammar
from search.query.parser import MOST_CHARACTERS, parse
from search.query.pasting import as_plain_text
from search.query.printer import to_text
from search.query.tree import EVERYTHING, Is, any_of
from search.text.folding import Folded, fold
from search.text.highlight import Highlighter
from search.text.patterns import Pattern
from search.text.words import runs, tokens, without_breaks

GRAMMAR = Grammar(
    lookups={"status": ("new", "in_progress", "closed"), "label": (), "owner": ()},
    numbers=("estimate",),
    dates=("created",),
    scopes=("title", "body"),
    sorts=("created", "status"),
    aliases={"tag": "label"},
    shorthands={
        "open": any_of([Is("status", "new"), Is("status", "in_progress")]),
        "issue": EVERYTHING,
    },
)
PIECES = [
    *" " * 8,
    *'()"“”-*,:#@.+<>=\n\0',
    *("AND ", "OR ", "NOT ", "..", "::", ">=", "--", '""'),
    *("status:", "label:", "tag:", "owner:", "estimate:", "created:", "is:", "no:", "has:"),
    *("in:", "sort:", "new", "closed", "open", "issue", "title", "body", "label", "created"),
    *("-asc", "today", "-2w", "2024", "-03", "1", "9999", "@me", "WEB-1"),
    *("crash", "crashes", "conect", "ti.ui", "in the", "C++", "getURL", "x", "é", "ß", "ﬁ", "İ"),
    *("报表", "한", "🔥", "\u0301", "\u200b", "\u00a0", "\x01", "½", "（"),
]


def parser(text):
    try:
        query = parse(text, GRAMMAR)
    except QueryError as error:
        assert str(error)
        return
    printed = to_text(query, GRAMMAR)
    if len(printed) <= MOST_CHARACTERS:
        assert parse(printed, GRAMMAR) == query, printed
    with suppress(QueryError):
        editing.select(query, "label", ["a b", None])
        assert not parse(as_plain_text(text), GRAMMAR).negates


def analyser(text):
    assert Folded(text).text == fold(text)
    # Items are folded before they are cut, and queries after.
    assert tokens(without_breaks(fold(text))) == tokens(text)
    for token in tokens(text):
        assert all(word and runs(word)[0] == (0, len(word)) for word in token)


def highlighter(text):
    """Every token of a text, and all of it as a phrase, is found in it."""
    text = without_breaks(text)
    found = tokens(text)
    patterns = [Pattern(words, stemmed=len(words) == 1) for words in found[:4]]
    if len(found) > 1:
        patterns.append(Pattern(sum(found, ()), phrase=True))
    for pattern in patterns:
        folded = without_breaks(fold(text))
        assert pattern.find(folded, folded.lower(), 1), pattern
        pieces = Highlighter([pattern]).mark(text)
        assert "".join(piece for piece, _ in pieces) == text
        assert any(marked for _, marked in pieces), pattern
        assert Highlighter([pattern]).line(text), pattern


TARGETS = {target.__name__: target for target in (parser, analyser, highlighter)}
