"""A piece of Markdown, Jira's markup or HTML as one line of plain text, to quote from."""

import re
from functools import lru_cache
from html import unescape

# Not any name in angle brackets, since `<Window>` and `List<String>` are what a bug is about.
_TAGS = (
    "a|b|blockquote|br|code|details|div|em|h[1-6]|hr|i|img|li|ol|p|pre|span|strong|summary"
    "|table|tbody|td|th|thead|tr|tt|ul"
)
# What a group captures stays. A piece may end within markup.
# Each branch starts with a literal, for speed.
_MARKUP = re.compile(
    rf"""
      ```+\w* | ~~~+\w* | `([^`]{{1,200}})` | `(?<!\w`) | `(?!\w)
    | </?(?:{_TAGS})(?:\s[\w-]+=[^<>]*(?:>|$)|[ ]?/?>) | <!--.*?-->
    | \{{(?<![{{/$]\{{)(?:code|noformat|quote|panel|color|html)(?::[^{{}}]*)?(?:\}}|$)
    | \{{\{{([^{{}}]*)(?:\}}\}}?|$)
    | \*(?<![\w*/]\*)\*?([^\s*][^*\n]*)\*\*?(?![\w*])
    | _(?<=\s_)([^\s_][^_]{{0,200}})_(?!\w)
    | !\[[^\[\]]*\]\([^()]*\) | ![^\s!][^!]{{0,200}}?\.(?i:gif|jpe?g|png)(?:\|[^!]*)?!
    | \[([^\[\]]+)\]\((?:https?:|/)[^()\s]*(?:\)|$) | \[([^\[\]|]+)\|[^\[\]\s]*(?:\]|$)
    | \[(?:~|\^(?=[^\]]+\.\w)|(?=https?://))([^\[\]]+)\]
    | \|\|(?:(?<!\s\|\|)|(?!\s))
    | \n(?: \#+ | \*+ | bq\. | > | -(?:[ ]\[[ x]\])? )(?=\s)
    | \s(?: (?:[-|:=]{{3,}} | \|)(?=\s) | h[1-6]\.(?=[\sA-Z*]) )
    """,
    re.VERBOSE | re.DOTALL,
)
# An underscore between two letters or digits is never emphasis.
_SPECIAL = re.compile(r"[\\\[\]*`<&~]|(?<![^\W_])_|_(?![^\W_])")
_ENTITY = re.compile(r"&(?:[a-z]+|#[0-9]{1,6});")
_LOOSE_STOP = re.compile(r"\0+(?=[.,;:)])")


@lru_cache(maxsize=256)
def plain(piece: str) -> str:
    """It may begin and end anywhere in a text."""
    lines = "".join(f"\n{' '.join(line.split())}" for line in piece.splitlines())
    text = _LOOSE_STOP.sub("", _without_markup(f"{lines}\n"))
    return " ".join(_ENTITY.sub(lambda found: unescape(found[0]), text).replace("\0", " ").split())


def escaped(text: str) -> str:
    """The other way: Markdown that shows this very text within a line."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def _without_markup(text: str) -> str:
    return _MARKUP.sub(_content, text)


def _content(found: re.Match[str]) -> str:
    """NUL stands for a space that punctuation does not need."""
    if not found.lastindex:
        return " " if found[0][0].isspace() else "\0"
    content = found[found.lastindex]
    return content if found[0][0] in "`{" else _without_markup(content)
