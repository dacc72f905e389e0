"""Suggestions, duplicates, a bulk edit's comment, and text that Enter hands to the server."""

from itertools import pairwise

import pytest
from django.core.exceptions import ValidationError

from tests.api.conftest import api_as
from tests.conftest import make_user
from tracker import actions, limits
from tracker.models import Comment, Item, Role
from tracker.notifications import is_watching, set_watching
from tracker.search_index import searcher_for


def suggested(user, key):
    found = api_as(user).get(f"/api/items/{key}/suggestions").json()
    return found["labels"], found["owners"], [each["key"] for each in found["similar"]]


def test_earlier_items_that_the_viewer_sees_vote(
    client, jeff, ada, otto, public_project, make_item
):
    def make(title, **fields):
        return make_item(title, project=public_project, **fields)

    for title in ("Card declined at checkout", "Checkout card form hangs", "Card checkout slow"):
        make(title, labels=["payments"], owner=ada, confidential=True)
    make("Logo is blurred", labels=["design"], owner=jeff)
    report = make("Checkout refuses my card")
    for _ in range(9):
        make("Checkout refuses my card again", labels=["later"], owner=jeff, confidential=True)
    labels, owners, similar = suggested(jeff, report.key)
    assert (labels, owners, len(similar)) == (["payments"], ["ada"], 3)
    assert suggested(otto, report.key) == ([], [], [])
    assert report.labels.count() == 0

    client.force_login(jeff)
    assert 'data-value="payments"' in client.get(f"/items/{report.key}/similar").text
    owners = client.get("/items/quick-edit", {"item": report.key, "field": "owner"}).text
    assert owners.index('"jeff"') < owners.index('"ada"') < owners.index("No one")
    actions.edit_item(jeff, report, labels=["payments"])
    assert suggested(jeff, report.key)[0] == []


def test_a_fixed_item_is_shown_with_its_milestone_and_commit(client, jeff, project, make_item):
    fixed = actions.edit_item(jeff, make_item("Slow checkout"), milestone="2.1", status="closed")
    repository = project.repositories.create(url="https://git.example.com/web")
    closing = fixed.changes.get(field="status")
    repository.links.create(item=fixed, sha="abcdef1" * 5, state="merged", closing=closing)
    make_item("Checkout is slow")
    client.force_login(jeff)
    page = client.get("/items/WEB-2/similar").text
    assert "Fixed in 2.1" in page and ">abcdef1<" in page and 'data-offer="1"' in page


def test_a_duplicate_brings_those_who_may_see_its_original(jeff, ada, vera, project, make_item):
    rita = make_user("rita", Role.REPORTER, [project])
    original, twin = make_item("Original"), make_item("Twin", reporter=rita, owner=ada)
    set_watching(vera, twin, True)
    edit = actions.bulk_edit(jeff, [twin.pk], duplicate_of=original.key)
    assert [is_watching(each, original) for each in (ada, vera, rita)] == [True, True, False]
    actions.undo_bulk_edit(jeff, edit)
    assert [is_watching(each, original) for each in (ada, vera)] == [False, False]

    set_watching(ada, original, False)
    actions.edit_item(jeff, twin, duplicate_of=original.key)
    actions.edit_item(jeff, original, status="closed")
    told = [each.notifications.filter(item=original).count() for each in (ada, vera, rita)]
    assert told == [0, 1, 0]


def test_a_duplicate_of_a_duplicate_leads_on_to_the_original(jeff, vera, make_item):
    original = make_item("Slow checkout")
    twin = actions.edit_item(jeff, make_item("Checkout is slow"), duplicate_of=original.key)
    report = make_item("Checkout is slow", reporter=vera)
    assert suggested(jeff, report.key)[2] == [original.key]
    actions.edit_item(jeff, report, duplicate_of=twin.key)
    assert is_watching(vera, original)


@pytest.mark.parametrize("reopened", [0, 1])
def test_a_watcher_leaves_when_any_link_of_a_chain_does(jeff, vera, make_item, reopened):
    chain = [make_item("Report", reporter=vera), make_item("Twin"), make_item("Original")]
    for duplicate, original in pairwise(chain):
        actions.edit_item(jeff, duplicate, duplicate_of=original.key)
    assert is_watching(vera, chain[2])
    actions.edit_item(jeff, chain[reopened], status="open")
    assert [is_watching(vera, each) for each in chain] == [True, reopened == 1, False]


def test_someone_with_two_duplicates_stays_when_one_is_reopened(jeff, vera, make_item):
    original, twins = make_item("Original"), [make_item(title, reporter=vera) for title in "ab"]
    actions.bulk_edit(jeff, [each.pk for each in twins], duplicate_of=original.key)
    actions.edit_item(jeff, twins[0], status="open")
    assert is_watching(vera, original)


def test_duplicates_are_counted_as_the_viewer_sees_them(jeff, otto, public_project, make_item):
    loud, quiet, _ = (make_item(title, project=public_project) for title in "abc")
    for original, hidden in ((loud, False), (loud, False), *[(quiet, True)] * 3):
        closed = {"status": "closed", "duplicate_of": original, "confidential": hidden}
        make_item("Twin", project=public_project, **closed)
    query = "duplicates:>1 sort:duplicates-desc "
    assert searcher_for(jeff).search(query).pks == [quiet.pk, loud.pk]
    assert searcher_for(otto).search(query).pks == [loud.pk]
    assert searcher_for(otto).count("is:open duplicates:0 ") == 2


def test_a_bulk_edit_carries_a_comment_and_undo_takes_it_back(jeff, ada, make_item):
    items = [make_item("One", status="closed"), make_item("Two", reporter=ada), make_item("Three")]
    body = {"keys": [each.key for each in items], "comment": "Stale, says @ada: WEB-3"}
    made = api_as(jeff).post("/api/bulk-edits", body | {"changes": {"status": "closed"}}).json()
    searcher = searcher_for(jeff)
    assert made["changed"] == searcher.count("stale mentions:ada status:closed ") == 3
    assert ada.notifications.count() == 1
    actions.edit_comment(jeff, items[2].comments.get(), "Not so stale")
    assert api_as(jeff).post(f"/api/bulk-edits/{made['id']}/undo").json()["restored"] == 3
    assert [each.body for each in Comment.objects.all()] == ["Not so stale"]
    assert api_as(jeff).post("/api/bulk-edits", body).json()["changed"] == 3


def test_a_long_comment_on_very_many_items_is_refused(jeff):
    with pytest.raises(ValidationError, match="keep it to 500 characters"):
        actions.bulk_edit(jeff, range(limits.BULK_EDIT_ITEMS), comment="x" * 501)


@pytest.mark.parametrize(
    ("field", "text", "said"),
    [
        ("labels", "ui", "no change was needed"),
        ("labels", "UX", "added the label ux"),
        ("labels", "uild", "added the label uild"),
        ("labels", "u", "“u” could be a new “u”, ui or ux."),
        ("labels", "bui", "“bui” could be a new “bui” or build."),
        ("labels", "", "Type the labels, or choose"),
        ("milestone", "2", "milestone set to Sprint 2"),
        ("milestone", "none", "no change was needed"),
        ("priority", "h", "priority set to High"),
        ("priority", "zz", "Nothing matches “zz”."),
        ("status", "c", "closed"),
        ("owner", "", "owner set to jeff"),
        ("owner", "@ada", "owner set to ada"),
        ("owner", "ad", "“ad” could be ada or adam."),
        ("due", "3/4", "“3/4” could be"),
        ("estimate", "1", "estimate set to 1"),
        ("duplicate_of", "web-2", "closed as a duplicate of WEB-2"),
        ("duplicate_of", "#2", "closed as a duplicate of WEB-2"),
        ("duplicate_of", "other", "“other” is no key."),
        ("duplicate_of", "", "or choose with the arrow keys"),
    ],
)
def test_a_text_changes_an_item_only_if_it_means_one_thing(
    client, jeff, ada, project, make_item, field, text, said
):
    item = make_item("Fault", labels=["ui"])
    make_item("Other fault", labels=["ux", "build"])
    make_user("adam", Role.MEMBER, [project])
    for name in ("Sprint 2", "Sprint 12", "2.1"):
        project.milestones.create(name=name)
    client.force_login(jeff)
    reply = client.post("/items/quick-edit", {"item": item.key, "field": field, "find": text})
    assert said in reply.text
    is_changed = reply.status_code == 200 and said != "no change was needed"
    assert item.changes.exists() == ("Undo-Location" in reply) == is_changed
    assert Item.objects.filter(pk=item.pk, labels__name="ui").exists()
