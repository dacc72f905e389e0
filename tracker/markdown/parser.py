"""Flyswat's dialect: CommonMark with tables, line breaks, bare links and references.

HTML stays text, because in a bug report `<View>` is the subject and not formatting.
"""

import re
import time
from collections.abc import Iterator, Sequence
from typing import Any

import regex
from linkify_it import LinkifyIt
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType
from markupsafe import Markup, escape

from search.text.words import FULL_WIDTH_PUNCTUATION, UNSPACED
from tracker.markdown import checklists, jira
from tracker.markdown.highlighting import highlight
from tracker.models.items import ITEM_NUMBER
from tracker.models.projects import PROJECT_KEY

IN_WORD = rf"[\w--{UNSPACED}]"
"""What continues a word. Chinese and Japanese put no space around a key or a name."""
_NAME = rf"{IN_WORD}(?:[{IN_WORD}.@+\-]{{0,148}}{IN_WORD})?|\w(?:[\w.@+\-]{{0,148}}\w)?"
REFERENCE = regex.compile(
    rf"(?<![{IN_WORD}@/#&\-])((?:#|{PROJECT_KEY}-){ITEM_NUMBER}(?!{IN_WORD})|@(?:{_NAME}))",
    regex.V1,
)
HARMLESS_TAG = re.compile(r"</?(?:details|summary|kbd)>|<details open(?:=\"\w*\")?>")
BRACED = re.compile(r"\{\{([^\n`{}]{1,300})\}\}")
ATTACHMENT = re.compile(r"/attachments/[0-9a-f-]{36}")
BRACED_HTML = '<code><span class="brace">{{</span>%s<span class="brace">}}</span></code>'
CHECKBOXES = {"[ ] ": "", "[x] ": " checked", "[X] ": " checked"}


class OutOfTime(Exception):
    pass


class _Linkify(LinkifyIt):
    """Ends a URL at `，` or `。`, which the library would take into it."""

    _UNTIL_THEN = re.compile(rf"[^\s{FULL_WIDTH_PUNCTUATION}]*")

    def match_at_start(self, text: str) -> Any:
        found = self._UNTIL_THEN.match(text)
        return found and super().match_at_start(found[0])


def parse(text: str, deadline: float) -> list[Token]:
    """Raises OutOfTime once time.thread_time() passes the deadline."""
    return _markdown.parse(text, {"deadline": deadline})


def references_in(tokens: Sequence[Token]) -> set[str]:
    """With the targets of its links."""
    inline = [child for token in tokens for child in token.children or ()]
    targets = {str(child.attrs["href"]) for child in inline if child.type == "link_open"}
    return {child.content for child in inline if child.type == "reference"} | {
        target for target in targets if "://" in target
    }


def to_html(tokens: Sequence[Token], links: dict[str, Markup], deadline: float) -> str:
    """Unsanitised HTML, in which the references that `links` lacks stay text."""
    env = {"links": links, "deadline": deadline}
    return str(_markdown.renderer.render(tokens, _markdown.options, env))


def _check_time(env: EnvType) -> None:
    if time.thread_time() > env["deadline"]:
        raise OutOfTime


def _watch_clock(state: StateBlock | StateInline, *_: object) -> bool:
    _check_time(state.env)
    return False


def _harmless_tag(state: StateInline, silent: bool) -> bool:
    found = HARMLESS_TAG.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            state.push("html_inline", "", 0).content = found[0]
        state.pos = found.end()
    return bool(found)


def _braced(state: StateInline, silent: bool) -> bool:
    """`{{name}}` is code in Jira and in templates alike. Only a template needs the braces."""
    found = BRACED.match(state.src, state.pos, state.posMax)
    if found:
        if not silent:
            state.push("html_inline", "", 0).content = BRACED_HTML % escape(found[1])
        state.pos = found.end()
    return bool(found)


def _refine(state: StateCore) -> None:
    lines = state.src.split("\n")
    for index, token in enumerate(state.tokens):
        if style := token.attrs.pop("style", None):  # The content security policy allows none.
            token.attrSet("align", str(style).removeprefix("text-align:"))
        if token.children:
            first = token.children[0]
            listed = index > 1 and state.tokens[index - 2].type == "list_item_open"
            if listed and first.type == "text" and first.content[:4] in CHECKBOXES:
                number = token.map[0] if token.map else 0
                box = Markup('<input data-box="{}" aria-label="{}"{}>').format(
                    checklists.name_of(number, lines[number]) or "",
                    token.content[4:].partition("\n")[0][: checklists.QUOTED_LENGTH],
                    CHECKBOXES[first.content[:4]],
                )
                first.content = first.content[4:]
                token.children.insert(0, Token("html_inline", "", 0, content=str(box)))
                state.tokens[index - 2].attrSet("class", "task")
            token.children = list(_split_references(token.children))


def _split_references(tokens: list[Token]) -> Iterator[Token]:
    open_links = 0
    for token in tokens:
        if token.tag == "a":
            open_links += token.nesting
        if token.type != "text" or open_links:
            yield token
            continue
        for position, piece in enumerate(REFERENCE.split(token.content)):
            yield Token("reference" if position % 2 else "text", "", 0, content=piece)


def _reference(_: RendererHTML, tokens: list[Token], index: int, __: Any, env: EnvType) -> str:
    text = tokens[index].content
    return str(env["links"].get(text, escape(text)))


def _link(html: RendererHTML, tokens: list[Token], index: int, options: Any, env: EnvType) -> str:
    target = str(tokens[index].attrs["href"])
    ours = "://" in target and env["links"].get(target)
    return str(ours or html.renderToken(tokens, index, options, env))


def _fence(_: RendererHTML, tokens: list[Token], index: int, __: Any, env: EnvType) -> str:
    code, language = tokens[index].content, tokens[index].info.strip().partition(" ")[0]
    if (tokens[index].markup[0], language) == ("~", jira.HTML_FENCE):
        return code
    return f"<pre><code>{highlight(code, language, lambda: _check_time(env))}</code></pre>\n"


def _image(_: RendererHTML, tokens: list[Token], index: int, __: Any, ___: EnvType) -> str:
    # An outside image would tell its host who reads the item and when, so it becomes a link.
    source = str(tokens[index].attrs["src"])
    name = "".join(child.content for child in tokens[index].children or ())
    if ATTACHMENT.fullmatch(source):
        return str(
            Markup('<a href="{0}"><img src="{0}" alt="{1}"></a>').format(source, name or "Image")
        )
    return str(Markup('<a href="{}">{}</a>').format(source, name or source))


# Link definitions are off: they would swallow log lines such as "[ERROR]: timeout".
_markdown = MarkdownIt("js-default", {"breaks": True, "linkify": True}).disable("reference")
_markdown.linkify = _Linkify()
# This leaves the inline rule, which needs a scheme: Ti.API.info is not a web site.
_markdown.core.ruler.disable("linkify")
_markdown.core.ruler.push("refine", _refine)
_markdown.block.ruler.before("table", "clock", _watch_clock)
_markdown.inline.ruler.before("text", "clock", _watch_clock)
_markdown.inline.ruler.push("harmless_tag", _harmless_tag)
_markdown.inline.ruler.push("braced", _braced)
_markdown.add_render_rule("reference", _reference)
_markdown.add_render_rule("link_open", _link)
_markdown.add_render_rule("fence", _fence)
_markdown.add_render_rule("image", _image)
