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
def _lexers() -> dict[str, type["Lexer"]]:
    from pygments.lexers import find_lexer_class_by_name

    classes = map(find_lexer_class_by_name, LANGUAGES.split())
    lexers = {alias: lexer for lexer in classes for alias in lexer.aliases}
    return lexers | {"yml": lexers["yaml"], "jsx": lexers["js"], "tsx": lexers["ts"]}


def highlight(code: str, language: str, checkpoint: Callable[[], None]) -> str:
    """The code as HTML. `checkpoint` is called at each token, and may raise to give up."""
    lexer = _lexers().get(language.lower())
    if not lexer or len(code) > LONGEST_BLOCK or max(map(len, code.split("\n"))) > LONGEST_LINE:
        return escape(code)
    return "".join(_spans(lexer(stripnl=False, startinline="<?" not in code), code, checkpoint))


def _spans(lexer: "Lexer", code: str, checkpoint: Callable[[], None]) -> Iterator[str]:
    for token, text in lexer.get_tokens(code):
        checkpoint()
        kind = next((KINDS[each] for each in reversed(token.split()) if each in KINDS), None)
        yield f'<span class="{kind}">{escape(text)}</span>' if kind else escape(text)
