"""Colours code with CSS classes, since the content security policy allows no inline style."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import escape
from pygments.token import Token

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Pygments' lexers are regular expressions, some of which take minutes on crafted input and cannot
# be interrupted. So only common languages are coloured, and only code of an ordinary shape.
LANGUAGES = (
    "bash c console cpp csharp css diff docker go html ini java javascript json kotlin lua make "
    "objective-c php python pytb ruby rust sql swift toml typescript xml yaml"
)
LONGEST_BLOCK = 8_000
LONGEST_LINE = 400

KINDS = {
    Token.Comment: "hl-comment",
    Token.Generic.Deleted: "hl-deleted",
    Token.Generic.Inserted: "hl-inserted",
    Token.Generic.Prompt: "hl-comment",
    Token.Generic.Subheading: "hl-name",
    Token.Keyword: "hl-keyword",
    Token.Name.Attribute: "hl-constant",
    Token.Name.Builtin: "hl-constant",
    Token.Name.Class: "hl-name",
    Token.Name.Decorator: "hl-name",
    Token.Name.Function: "hl-name",
    Token.Name.Tag: "hl-tag",
    Token.Number: "hl-constant",
    Token.Operator.Word: "hl-keyword",
    Token.String: "hl-string",
}


@cache
def _names() -> dict[str, str]:
    """What a code block may call each language. Only a lexer that is wanted is ever loaded."""
    from pygments.lexers import get_all_lexers

    known = [aliases for _, aliases, _, _ in get_all_lexers(plugins=False)]
    names = {
        alias: name
        for name in LANGUAGES.split()
        for aliases in known
        if name in aliases
        for alias in aliases
    }
    return names | {"yml": "yaml", "jsx": "javascript", "tsx": "typescript"}


@cache
def _lexer(name: str) -> type["Lexer"]:
    from pygments.lexers import find_lexer_class_by_name

    return find_lexer_class_by_name(name)


def highlight(code: str, language: str, checkpoint: Callable[[], None]) -> str:
    """The code as HTML. `checkpoint` is called at each token, and may raise to give up."""
    name = _names().get(language.lower())
    if not name or len(code) > LONGEST_BLOCK or max(map(len, code.split("\n"))) > LONGEST_LINE:
        return escape(code)
    lexer = _lexer(name)(stripnl=False, startinline="<?" not in code)
    return "".join(_spans(lexer, code, checkpoint))


def _spans(lexer: "Lexer", code: str, checkpoint: Callable[[], None]) -> Iterator[str]:
    for token, text in lexer.get_tokens(code):
        checkpoint()
        kind = next((KINDS[each] for each in reversed(token.split()) if each in KINDS), None)
        yield f'<span class="{kind}">{escape(text)}</span>' if kind else escape(text)
