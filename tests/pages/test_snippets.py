import re
from html import unescape

import pytest

from tracker.markdown.plain import plain
from tracker.models import Comment

FILLER = "Lorem ipsum dolor sit amet. "


def test_stems_are_marked_in_the_title(keystroke, make_item):
    make_item("It crashes on start")
    assert keystroke("crash ").marks == ["crashes"]


def test_the_snippet_shows_the_word_that_the_title_lacks(keystroke, make_item):
    make_item("Nginx fails", description=f"Nginx again. {FILLER * 30} Then nginx has a timeout.")
    reply = keystroke("nginx timeout ")
    assert reply.marks == ["Nginx", "nginx", "timeout"]
    assert "Then nginx has a timeout." in reply.text


def test_a_snippet_is_the_one_stretch_with_most_of_the_words(keystroke, make_item):
    text = f"First nginx starts. {FILLER * 30} It ends. Then nginx has a timeout."
    make_item("It fails", description=text)
    reply = keystroke("nginx timeout ")
    assert reply.marks == ["nginx", "timeout"]
    assert 'class="snippet">Then <mark>nginx</mark> has a <mark>timeout</mark>.</p>' in reply.html


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('{html}<div><p>See <a href="http://x.test/">it</a>.<br>Go</p></div>{html}', "See it. Go"),
        ("a &lt;b&gt; &amp; `<div>` <Window> List<String>", "a <b> & <div> <Window> List<String>"),
        ("*Steps:* _now_ {{a*b}} !shot 1.png|thumbnail! [~ada]", "Steps: now a*b ada"),
        ("[the *docs*|https://x.test] [log](/attachments/1) ![](/a)", "the docs log"),
        ("||a||b||\n# one\n* two\n----\nbq. three", "a b one two three"),
        ("if (a || b) x = 2 * y * z; __init__ a[i] Hi! Bye!", None),
        ("See [the docs|https://x.te", "See the docs"),
        ("Run {{ti bui", "Run ti bui"),
        ("src/*.js and lib/*.js, arr[^abc], a <b and c is wrong", None),
    ],
)
def test_markup_is_left_out_and_code_is_not(text, line):
    assert plain(text) == (line or text)


def test_prose_is_quoted_before_code(keystroke, make_item):
    make_item("It fails", description=f"if (photo) {{ go(); }} {FILLER * 20} The photo turns.")
    make_item("So does this", description=f"{FILLER * 20} takePhoto();")
    reply = keystroke("photo ")
    assert "The photo turns." in reply.text and "takePhoto();" in reply.text


def test_a_match_in_a_links_address_is_passed_over(keystroke, make_item):
    make_item("It fails", description=f"[See|https://x.test/nginx] {FILLER * 20} So nginx stops.")
    assert "So nginx stops." in keystroke("nginx ").text


def test_a_snippet_starts_at_a_word(keystroke, make_item):
    for length in range(360, 385):
        make_item("It fails", description=f"go(photo); {'x' * length} elephantine photo turns")
    snippets = re.findall(r'class="snippet">…?(?:<mark>)?(\w+)', keystroke("photo ").html)
    assert len(snippets) == 25 and set(snippets) <= {"go", "elephantine", "photo"}


def test_a_snippet_leaves_out_the_layout_of_markdown(keystroke, make_item):
    text = "## Steps\n**Run** `nginx -t` in C#\n```\nf(**kwargs)\n```\n| a | b |\n|---|---|"
    make_item("It fails", description=text)
    for query in ("nginx ", "fails "):
        assert "Steps Run nginx -t in C# f(**kwargs) a b " in keystroke(query).text


def test_a_snippet_leaves_out_the_layout_of_jira(keystroke, make_item):
    make_item(
        "It fails", description="h6.Steps\r\n{code:js}nginx({a: 1}){code}\r\nh1. End", markup="jira"
    )
    make_item("Typed", description="GET /coupons/{code} fails")
    assert "Steps nginx({a: 1}) End" in keystroke("nginx ").text
    assert "GET /coupons/{code} fails" in keystroke("coupons ").text


def test_a_snippet_from_a_comment_names_its_author(keystroke, make_item, ada):
    item = make_item("Slow page", description="It takes a minute.")
    Comment.objects.create(item=item, body="Nothing of interest")
    Comment.objects.create(item=item, author=ada, body="I suspect a deadlock.")
    reply = keystroke("deadlock")
    assert "ada I suspect a deadlock." in reply.text
    assert "/snippets" not in reply.html


def test_a_scoped_search_shows_the_match_in_that_scope(keystroke, make_item, ada):
    item = make_item("Deadlock", description="A deadlock here")
    Comment.objects.create(item=item, author=ada, body="Two deadlocks")
    assert keystroke("in:comments deadlock ").marks == ["deadlocks"]


def test_a_label_that_matched_is_shown_first(keystroke, make_item):
    make_item("Slow page", labels=["a", "b", "c", "zoology"])
    assert keystroke("zoology ").marks == ["zoology"]


def test_a_match_deep_in_a_huge_comment_arrives_afterwards(visit, keystroke, make_item, ada):
    item = make_item("Slow page")
    Comment.objects.create(item=item, author=ada, body=f"{FILLER * 40_000} at last a deadlock")
    reply = keystroke("deadlock")
    assert (reply.keys, reply.marks) == (["WEB-1"], [])
    late = visit(unescape(re.search(r'data-late="(/snippets[^"]*)"', reply.html)[1]))
    assert late.marks == ["deadlock"]
    assert len(late.html) < 1_000


def test_users_text_stays_text(visit, make_item):
    hostile = '"><img src=x onerror=alert(1)>'
    make_item(hostile, description=hostile, labels=[hostile, f"2{hostile}", f"3{hostile}"])
    for url in ("/", "/insights", "/explain"):
        for query in ("", "onerror", hostile):
            assert "<img src=x" not in visit(url, q=query, by="label").html
    assert hostile in visit(q="onerror").text
