"""What a text says in sentences: its start, without code, markup, headings and links."""

import re

from search.text.words import FULL_WIDTH_PUNCTUATION

MOST_READ = 6_000
MOST_KEPT = 600
_NO_PROSE = re.compile(
    rf"""
      (```|~~~) .*? (?:\1|\Z)
    | \{{(code|noformat)\b .*? (?:\{{\2\}}|\Z)
    | <(pre|code)\b .*? (?:</\3>|\Z)
    | <!-- .*? (?:-->|\Z)
    | </?[a-zA-Z][^<>]*> | \{{\w+(?::[^{{}}]*)?\}}
    | (?a:\b\w+)://[^\s{FULL_WIDTH_PUNCTUATION}]+
    | ^[ \t]* (?:h[1-6]\.|\#+[ ]) [^\n]{{0,40}}$
    | [*_|\#`=]+
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)


def prose(text: str) -> str:
    """It knows Markdown, Jira's markup and HTML."""
    return " ".join(_NO_PROSE.sub(" ", text[:MOST_READ]).split())[:MOST_KEPT]
