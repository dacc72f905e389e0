import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.conftest import make_user
from tracker import actions, limits
from tracker.models import Comment, Role
from tracker.views.items import timeline


def test_anyone_reads_a_public_item(client, make_item, public_project):
    make_item(
        "Slow <b>", project=public_project, description="**Very**", original={"status": "Triage"}
    )
    page = client.get("/items/PUB-1").text
    for shown in (
        "<h1>Slow &lt;b&gt;</h1>",
        "<strong>Very</strong>",
        "Triage",
        "Sign in</a> to comment",
    ):
        assert shown in page
    assert "data-quick-edit" not in page


@pytest.mark.parametrize("key", ["WEB-1", "WEB-2", "NO-1", "WEB-" + "9" * 30, "WEB-%00", "x"])
def test_private_and_missing_items_are_both_not_found(client, otto, make_item, key):
    make_item("Secret")
    client.force_login(otto)
    for tail in ("", "/edit", "/delete", "/description", "/similar"):
        assert client.get(f"/items/{key}{tail}").status_code == 404


def test_comments_and_changes_share_one_timeline(client, jeff, make_item):
    item = make_item("Slow", labels=["ui"])
    actions.add_comment(jeff, item, "First")
    actions.edit_item(jeff, item, status="qa", estimate=1.5, labels=["db"], description="New")
    actions.add_comment(jeff, item, "Last")
    client.force_login(jeff)
    page = " ".join(client.get("/items/WEB-1").text.split())
    parts = [
        "First",
        "from <b>New</b> to <b>QA</b>",
        "estimate to <b>1.5</b>",
        "edited the description",
        "<p>Last",
    ]
    assert sorted(parts, key=page.index) == parts


def test_an_earlier_description_can_be_read(client, jeff, make_item):
    item = actions.edit_item(jeff, make_item("Slow", description="Old words"), description="New")
    client.force_login(jeff)
    assert client.get(f"/items/WEB-1/description/{item.changes.get().pk}").text == "Old words"


def test_a_long_timeline_is_paged_from_the_newest(client, jeff, make_item, monkeypatch):
    monkeypatch.setattr(timeline, "ENTRIES_PER_PAGE", 2)
    item = make_item("Slow")
    for word in ("alpha", "beta", "gamma"):
        actions.add_comment(jeff, item, word)
    client.force_login(jeff)
    newest = client.get("/items/WEB-1").text
    assert ("alpha" in newest, "gamma" in newest, "(1 more)" in newest) == (False, True, True)
    assert "alpha" in client.get("/items/WEB-1?page=2").text


def test_a_huge_comment_shows_its_start_and_links_to_the_whole(client, jeff, make_item):
    body = "A line of the log\n" * 200_000
    comment = Comment.objects.create(item=make_item("Slow"), body=body)
    client.force_login(jeff)
    page = client.get("/items/WEB-1").text
    assert len(page) < 4 * limits.SHOWN_LENGTH
    assert "3,600,000 characters" in page
    whole = client.get(f"/items/WEB-1/comments/{comment.pk}")
    assert (whole["Content-Type"], whole.text) == ("text/plain; charset=utf-8", body)


def test_a_duplicate_and_its_original_link_to_each_other(client, jeff, make_item):
    make_item("Slow")
    actions.edit_item(jeff, make_item("Sluggish"), duplicate_of="WEB-1")
    client.force_login(jeff)
    assert 'href="/items/WEB-2"' in client.get("/items/WEB-1").text
    assert 'href="/items/WEB-1"' in client.get("/items/WEB-2").text


def test_duplicate_links_reveal_nothing_of_a_private_project(
    client, jeff, make_item, public_project
):
    make_item("Secret original")
    actions.edit_item(jeff, make_item("Public", project=public_project), duplicate_of="WEB-1")
    actions.edit_item(jeff, make_item("Secret copy"), duplicate_of="PUB-1")
    page = client.get("/items/PUB-1").text
    assert "Closed as a duplicate" in page
    assert "WEB" not in page
    assert "Secret" not in page


def test_the_number_of_queries_does_not_grow_with_the_page(client, ada, project, make_item):
    item = make_item("Slow")
    client.force_login(ada)

    def grow_and_count(names):
        for name in names:
            person, other = make_user(name, Role.MEMBER, [project]), make_item(name)
            actions.add_comment(person, item, f"@{name} see {other.key}")
            actions.edit_item(person, item, add_labels=[name], description=name, owner=name)
            actions.edit_item(person, other, duplicate_of=item.key)
            item.attachments.create(uploader=person, name=name, size=1, content=b"x")
        with CaptureQueriesContext(connection) as queries:
            assert client.get("/items/WEB-1").status_code == 200
        return len(queries)

    assert grow_and_count(["one"]) == grow_and_count(["two", "three", "four"])
