"""Rewrites Jira's wiki markup as Markdown, so that imported history reads as it was meant to.

The two languages disagree: `# step` is a list item in one and a heading in the other. So only a
text that an import marked as Jira's is rewritten.
"""

import re

HTML_FENCE = "{html}"

VERBATIM = re.compile(
    r"""
      ^(?P<fence>`{3,9}|~{3,9})[^`\n]*\n.*?(?:^(?P=fence)|\Z)
    | `[^`\n]{1,500}`
    | (?<![{/$])\{(?P<macro>code|noformat|html)(?::(?P<options>[^}\n]{0,200}))?\}
      (?P<content>.*?)(?:\{(?P=macro)\}|\Z)
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
TELLTALE = re.compile(
    r"^h[1-6]\.[ A-Z]|^# .*\n# |^\|\|\w|\{(?:quote|panel)[:}]|\{color:"
    r"|\|https?://\S{1,500}\]|\[[~^]\w+\.",
    re.MULTILINE,
)
# Most texts have none of these, and so need no closer look.
SIGNS = ("{", "||", "|http", "[~", "[^", "\n# ")
HEADING_SIGN = re.compile(r"h[1-6]\.")
MACRO = re.compile(r"\{(?<![{/$]\{)(?:code|noformat|html)(?::[^}\n]{0,200})?\}")
QUOTE = re.compile(r"\{quote\}(.*?)\{quote\}", re.DOTALL)
MONOSPACE = re.compile(r"\{\{([^\n`]{1,300}?)\}\}")
HEADER_ROW = re.compile(r"^\|\|(.+)$", re.MULTILINE)
NESTED_ITEM = re.compile(r"^ ?([#*]{1,6}) ", re.MULTILINE)
HEADING = re.compile(r"^ {0,3}h([1-6])\. ?", re.MULTILINE)
REWRITES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"(?<![\w*\\`/])\*([^\s*`](?:[^*`\n]{0,200}[^\s*`])?)\*(?![\w*`])", r"**\1**"),
        (r"\[([^\[\]|\n]{1,300})\|(https?://[^\s\]|]{1,1000})\]", r"[\1](<\2>)"),
        (r"\[(https?://[^\s\]|]{1,1000})\](?!\()", r"<\1>"),
        (r"\[~([\w.-]{1,150})\]", r"@\1"),
        (r"\{panel:title=([^}|\n]{1,200})[^}\n]{0,200}\}", r"\n\n**\1**\n\n"),
        (r"\{panel(?::[^}\n]{0,200})?\}|\{quote\}", r"\n\n"),
        (r"\{color(?::[^}\n]{0,30})?\}", ""),
        (r"^bq\. ", "> "),
    )
]


def is_markup(text: str) -> bool:
    """Whether a text of unknown origin shows signs of being Jira's markup."""
    if not (any(map(text.__contains__, SIGNS)) or HEADING_SIGN.search(text)):
        return False
    if "`" not in text and "~~~" not in text:  # No Markdown code can hide a sign.
        return bool(MACRO.search(text) or TELLTALE.search(text))
    verbatim, prose = _split(text.replace("\r\n", "\n"))
    return any(found["macro"] for found in verbatim) or any(map(TELLTALE.search, prose))


def as_markdown(text: str, markup: str) -> str:
    if markup != "jira":
        return text
    verbatim, prose = _split(text.replace("\r\n", "\n"))
    blocks = [*map(_block, verbatim), ""]
    return "".join(_prose(part) + block for part, block in zip(prose, blocks, strict=True))


def _split(text: str) -> tuple[list[re.Match[str]], list[str]]:
    """The code in a text, and the prose around it."""
    verbatim = list(VERBATIM.finditer(text))
    starts = [0, *(found.end() for found in verbatim)]
    ends = [*(found.start() for found in verbatim), len(text)]
    return verbatim, [text[start:end] for start, end in zip(starts, ends, strict=True)]


def _block(found: re.Match[str]) -> str:
    if not found["macro"]:
        return found[0]
    content = found["content"].strip("\n")
    # A fence must be longer than any run of its character inside.
    fence = "~" * max(map(len, re.findall("~{3,}", content)), default=2) + "~"
    if found["macro"] == "html":
        language = HTML_FENCE
    else:
        # {code:js}, {code:language=js} and {code:title=app.js} all end in the language.
        language = re.split("[=.]", (found["options"] or "").split("|")[0])[-1]
    return f"\n\n{fence} {language}\n{content}\n{fence}\n\n"


def _prose(text: str) -> str:
    text = MONOSPACE.sub(r"`\1`", text)
    text = NESTED_ITEM.sub(_list_item, text)
    text = HEADING.sub(lambda found: "#" * int(found[1]) + " ", text)
    text = QUOTE.sub(lambda found: "\n\n> " + found[1].strip().replace("\n", "\n> ") + "\n\n", text)
    for pattern, replacement in REWRITES:
        text = pattern.sub(replacement, text)
    return HEADER_ROW.sub(_table_head, text)


def _list_item(found: re.Match[str]) -> str:
    markers = ["1. " if mark == "#" else "- " for mark in found[1]]
    return " " * len("".join(markers[:-1])) + markers[-1]


def _table_head(found: re.Match[str]) -> str:
    cells = found[1].rstrip("| ").split("||")
    return f"\n|{'|'.join(cells)}|\n|{'-|' * len(cells)}"
