import pytest
from django.contrib.auth.models import AnonymousUser

from tracker import limits
from tracker.markdown import jira
from tracker.markdown.mentions import people
from tracker.markdown.rendering import render_all


@pytest.fixture
def render(project, jeff):
    return lambda text, viewer=jeff, project=project: render_all([text], viewer, project)[0]


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**bold** ~~gone~~", "<strong>bold</strong> <s>gone</s>"),
        ("one\r\ntwo", "one<br>"),
        ("The <View> tag", "The &lt;View&gt; tag"),
        ("[ERROR]: timeout", "[ERROR]: timeout"),
        ("Call Ti.API.info", "<p>Call Ti.API.info</p>"),
        ("See https://example.com/a.", 'href="https://example.com/a"'),
        ("- [x] done", 'aria-label="done" checked=""'),
        ("|a|b|\n|-|-|\n|1|2|", "<td>2</td>"),
        ("<details><summary>Log</summary>\n\nlong\n\n</details>", "<summary>Log</summary>"),
        ("```python\ndef f(): pass\n```", '<span class="hl-keyword">def</span>'),
        ("```nonsense\na < b\n```", "a &lt; b"),
        ("# Title\n\nUse `{code}`", "<h1>Title</h1>\n<p>Use <code>{code}"),
        ("GET /coupons/{code} and {color}", "<p>GET /coupons/{code} and {color}</p>"),
        ("{code}a{code} h1. b", "<p>{code}a{code} h1. b</p>"),
        ("```{html}\n<View>\n```", "&lt;View&gt;"),
        ("# One\n# Two", "<h1>One</h1>\n<h1>Two</h1>"),
        ("|a|b|\n|-:|:-:|\n|1|2|", '<td align="right">1</td>\n<td align="center">2</td>'),
        ("<details open><summary>Log</summary></details>", '<details open="">'),
        ("Use {{__a__ <b>}}", '<code><span class="brace">{{</span>__a__ &lt;b&gt;<span'),
    ],
)
def test_markdown(render, text, html):
    assert html in render(text)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        (
            "h3. Steps\r\n# Run {{make}}\r\n# Wait",
            "<h3>Steps</h3>\n<ol>\n<li>Run <code>make</code>",
        ),
        ("Try {code:js}var a{code} now", '<span class="hl-keyword">var</span>'),
        ("{code:title=app.js}\r\nvar a\r\n{code}", '<span class="hl-keyword">var</span>'),
        ("{noformat}\r\n*a* ~~~ #1\r\n~~~\r\n{noformat}", "<code>*a* ~~~ #1\n~~~\n</code>"),
        ("{code}never closed", "<code>never closed"),
        ("{html}<div><p>fixed</p></div>{html}", "<div><p>fixed</p></div>"),
        ("{quote}a\r\n\r\nb{quote}", "<blockquote>\n<p>a</p>\n<p>b</p>"),
        (
            "*See* [the docs|https://example.com]",
            '<strong>See</strong> <a href="https://example.com"',
        ),
        ("||a||b||\r\n|1|2|", "<th>b</th>"),
        ("h1. Code\r\n{{a*b*c}} {{*p*}}", "<code>a*b*c</code> <code>*p*</code>"),
    ],
)
def test_jira_markup(render, text, html):
    assert jira.is_markup(text)
    assert html in render(jira.as_markdown(text, "jira"))


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "[x](javascript:alert(1))",
        "![x](https://example.com/pixel.png)",
        '{html}<img src="//example.com/a" onerror="alert(1)"><script>1</script>{html}',
        '{html}<a href="javascript:1" style="top:0" id="picker">x</a>{html}',
        '{html}<a hx-post="/" class="button">x</a>{html}',
        '{html}<form action="/"><input name="x"></form><svg onload="1"></svg>{html}',
    ],
)
def test_nothing_active_survives(render, text):
    html = render(jira.as_markdown(text, "jira") if jira.is_markup(text) else text)
    for active in (
        "<script",
        '="javascript',
        "src=",
        " on",
        "style=",
        "id=",
        "hx-",
        "<form",
        "button",
    ):
        assert active not in html


def test_unbalanced_html_cannot_close_the_page_around_it(render):
    assert (
        render(jira.as_markdown("{html}</div></li><b>x{html}", "jira")).replace("\n", "")
        == "<b>x</b>"
    )


def test_references_link_to_items_and_people(render, make_item):
    make_item('Slow "search"')
    html = render("#1, WEB-1 and @Jeff. But not `#1`, a#1 or mail@jeff")
    assert html.count('href="/items/WEB-1"') == 2
    assert 'title="Slow &quot;search&quot; (New)"' in html
    assert html.count('class="mention"') == 1


def test_a_private_item_reads_like_one_that_does_not_exist(render, make_item, public_project, otto):
    make_item("Secret")
    for viewer in (otto, AnonymousUser()):
        assert render("WEB-1 WEB-2", viewer, public_project) == "<p>WEB-1 WEB-2</p>\n"


def test_a_person_outside_the_project_is_not_confirmed_to_exist(render, otto):
    assert render("@otto @nobody") == "<p>@otto @nobody</p>\n"


def test_mentions_leave_out_code_and_addresses():
    assert people("@ada, see `@property` or a@b.c\n```\n@jeff\n```\n(@vera.w.)") == {
        "ada",
        "vera.w",
    }


def test_a_text_that_runs_out_of_time_is_shown_as_typed(render, monkeypatch):
    monkeypatch.setattr(limits, "RENDER_SECONDS", -1)
    assert render("**a** <b>") == '<p class="as-typed">**a** &lt;b&gt;</p>'


@pytest.mark.parametrize(
    "unit", ["[", "*a ", "> ", "- ", "![a](", "{code", "`a", "|a\n|-\n", "#1 "]
)
def test_a_megabyte_of_nesting_gives_a_page_of_bounded_size(render, unit):
    assert len(render(unit * 1_000_000)) < 20 * limits.SHOWN_LENGTH
