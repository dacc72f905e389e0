import pytest
from django.core.exceptions import ValidationError

from tracker.importers.values.rich_text import from_adf, from_html


def node(kind, *content, **attrs):
    inner = [text(each) if isinstance(each, str) else each for each in content]
    return {"type": kind, "content": inner, "attrs": attrs}


def text(words, *marks):
    return {"type": "text", "text": words, "marks": [*marks]}


def line(*content):
    return node("paragraph", *content)


def row(kind, *cells):
    return node("tableRow", *(node(kind, line(cell)) for cell in cells))


URL = "https://example.org/a?b=1&c=2"


@pytest.mark.parametrize(
    ("block", "markdown"),
    [
        (node("heading", "Steps", level=2), "## Steps"),
        (line(text("a_b", node("strong"), node("code")), node("hardBreak"), "c"), "**`a_b`**  \nc"),
        (line(text("here", node("link", href=URL))), f"[here]({URL})"),
        (line(node("inlineCard", url=URL)), f"<{URL}>"),
        (line("<View> in C++, snake_case"), "<View> in C++, snake_case"),
        (line("# *a* __init__ [b](c)"), r"\# \*a\* \_\_init\_\_ [b]\(c)"),
        (node("codeBlock", "if a < b:\n  *x", language="py"), "```py\nif a < b:\n  *x\n```"),
        (node("codeBlock", "```\nx"), "````\n```\nx\n````"),
        (node("orderedList", node("listItem", line("a")), order=3), "3. a"),
        (
            node("taskList", node("taskItem", "a", state="DONE"), node("taskItem", "b")),
            "- [x] a\n- [ ] b",
        ),
        (
            node("table", row("tableHeader", "a", "b"), row("tableCell", "1|2", "3")),
            "| a | b |\n| --- | --- |\n| 1\\|2 | 3 |",
        ),
        (node("panel", line("Careful"), panelType="warning"), "> Careful"),
        (
            line(node("mention", text="@Ada Fern"), " ", node("date", timestamp="1681806600000")),
            "@ada.fern 2023-04-18",
        ),
        (node("mediaSingle", node("media", alt="shot.png")), "(Attached: shot.png)"),
        (node("newKind", line("Kept", node("status", text=" OK"))), "Kept OK"),
    ],
)
def test_adf(block, markdown):
    assert from_adf(node("doc", block)) == markdown


@pytest.mark.parametrize("block", [7, {"type": "text", "text": 7}, node("heading", level="x")])
def test_what_is_not_adf_is_refused(block):
    with pytest.raises(ValidationError, match="not valid"):
        from_adf({"type": "doc", "content": [block]})


def test_html_of_any_depth_is_read_or_refused():
    with pytest.raises(ValidationError, match="too deeply"):
        from_html("<div>" * 5000)
