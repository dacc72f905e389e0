import re

import pytest

from tracker.views.highlights import marked_title, title_html


@pytest.mark.parametrize(
    ("title", "html"),
    [
        ("Call `save()` twice", "Call <code>save()</code> twice"),
        ("`<b>` & <i>", "<code>&lt;b&gt;</code> &amp; &lt;i&gt;"),
        ("``a ` b`` and `c`", "<code>a ` b</code> and <code>c</code>"),
        ("It`s *plain* ```", "It`s *plain* ```"),
    ],
)
def test_a_title_has_code_spans_and_no_other_markup(title, html):
    assert title_html(title) == marked_title([(title, False)]) == html


def test_a_match_may_lie_across_the_edge_of_a_code_span():
    pieces = [("`a.", False), ("b` <c", True), (">", False)]
    assert marked_title(pieces) == "<code>a.</code><mark><code>b</code> &lt;c</mark>&gt;"


def test_every_page_shows_a_titles_code(visit, make_item, jeff):
    original = make_item("Call `save` twice", reporter=jeff)
    make_item("Call again", status="closed", duplicate_of=original)
    for url in (
        "/",
        "/?q=twice",
        "/items/WEB-1",
        "/items/WEB-2",
        "/items/WEB-1/delete",
        "/items/bulk-edit?q=twice",
        "/items/similar?title=save+twice",
        "/items/quick-edit?field=duplicate_of&item=WEB-2&find=WEB-1",
    ):
        html = re.sub("<title>.*</title>", "", visit(url).html)
        assert "<code>save</code>" in html and "`" not in html, url
    assert "<mark><code>save</code></mark>" in visit(q="save").html
