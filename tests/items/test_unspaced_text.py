"""Keys, names and URLs in scripts that put no space around them."""

import pytest

from tracker.integrations.git import naming
from tracker.markdown.mentions import references

URL = "https://example.com/a?b=1"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("见WEB-1的说明", {"WEB-1"}),
        ("これは#12と同じ、WEB-3을 보세요", {"#12", "WEB-3"}),
        ("请@ann 看看", {"@ann"}),
        ("@ann看看，@bob.k님", {"@ann", "@bob.k"}),
        ("请@张三 看看", {"@张三"}),
        ("@андрей и @josé", {"@андрей", "@josé"}),
        (f"见{URL}，请@ann看WEB-2。", {"@ann", "WEB-2"}),
        ("见https://bugs.example.com/items/WEB-4。", {"WEB-4"}),
        ("ann@example.com éWEB-1 WEB-1б", set()),
    ],
)
def test_references(text, expected):
    assert references(text) == expected


def test_a_page_links_them(client, ada, make_item):
    first = make_item("First")
    text = f"见{first.key}的说明，请@ada看看{URL}，还有https://zh.example.org/wiki/北京。好"
    client.force_login(ada)
    page = client.get(make_item("Second", description=text).get_absolute_url()).text
    assert f'href="{first.get_absolute_url()}"' in page.partition("见")[2].partition("的说明")[0]
    assert f"{URL}</a>，" in page
    assert "/wiki/北京</a>。好" in page


def test_a_commit_and_a_branch_name_their_items():
    assert naming.read("修复WEB-21的崩溃，见web-22", "WEB").keys == {"WEB-21", "WEB-22"}
    assert naming.read("这个fixes WEB-21了", "WEB").fixes == {"WEB-21"}
    assert naming.named_by_branch("修复web-21崩溃", "WEB") == {"WEB-21"}
