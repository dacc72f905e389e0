"""Those who file and comment, and of what is hidden see only their own."""

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.api.conftest import api_as
from tests.conftest import make_user
from tracker import actions, limits, permissions
from tracker.accounts import members
from tracker.models import Invitation, Item, Project, Role, User
from tracker.notifications import unread_count
from tracker.search_index import searcher_for


@pytest.fixture(params=["role", "open project"])
def rita(request, project, public_project):
    if request.param == "role":
        return make_user("rita", Role.REPORTER, [project, public_project])
    Project.objects.update(open_to_reports=True)
    return make_user("rita")


@pytest.fixture
def report(rita, project):
    return actions.create_item(rita, project, title="Crash of mine")


def seen_by(viewer):
    keys = {item.pk: item.key for item in Item.objects.all()}
    by_sql = {item.pk for item in permissions.visible_items(viewer)}
    assert {*searcher_for(viewer).search("crash").pks} == by_sql
    if viewer.pk:
        told = {pk for _, pk in permissions.who_sees_what([(viewer.pk, pk) for pk in keys])}
        assert told == by_sql
    return sorted(keys[pk] for pk in by_sql)


def test_they_see_their_own_and_what_is_public(rita, report, jeff, project, public_project):
    twin = make_user("Rita", Role.REPORTER, [project])  # To the index, the two names are one.
    actions.create_item(twin, project, title="Crash of another")
    for actor, confidential in ((jeff, False), (jeff, True), (rita, True)):
        actions.create_item(actor, public_project, title="Crash", confidential=confidential)
    assert seen_by(rita) == ["PUB-1", "PUB-3", "WEB-1"]
    assert seen_by(AnonymousUser()) == ["PUB-1"]
    rita.memberships.all().delete()
    Project.objects.update(open_to_reports=False)
    assert seen_by(rita) == ["PUB-1"]


def test_a_limited_token_keeps_to_its_project_and_a_move_can_hide_a_report(
    rita, report, root, project, public_project
):
    actions.create_item(rita, public_project, title="Crash", confidential=True)
    limited = permissions.narrowed(
        User.objects.get(pk=rita.pk), permissions.Scope(rita.pk, (project.pk,))
    )
    assert [each.key for each in permissions.visible_items(limited)] == ["WEB-1"]
    assert searcher_for(limited).search("crash").pks == [report.pk]
    with pytest.raises(PermissionDenied):
        actions.create_item(limited, public_project, title="Elsewhere")
    Project.objects.create(key="OPS", name="Operations")
    actions.edit_item(root, report, project="OPS")
    assert (seen_by(rita), unread_count(rita)) == (["PUB-1"], 0)


def test_a_project_is_closed_by_default_and_never_open_to_the_signed_out(client, otto, project):
    assert api_as(otto).post("/api/items", {"project": "WEB", "title": "Hi"}).status_code == 404
    Project.objects.update(open_to_reports=True)
    assert api_as(otto).post("/api/items", {"project": "WEB", "title": "Hi"}).status_code == 201
    assert client.get("/projects/WEB").status_code == 404


def test_they_comment_and_attach_but_change_no_field(rita, report, project):
    comment = actions.add_comment(rita, report, "More")
    actions.edit_comment(rita, comment, "Much more")
    actions.delete_attachment(rita, actions.attach(rita, report, SimpleUploadedFile("a.log", b"a")))
    for attempt in (
        lambda: actions.edit_item(rita, report, title="Other"),
        lambda: actions.bulk_edit(rita, [report.pk], status="closed"),
        lambda: actions.delete_item(rita, report),
        lambda: actions.create_item(rita, project, title="Urgent", priority="critical"),
        lambda: actions.create_item(rita, project, title="Named", labels=["new"]),
    ):
        with pytest.raises(PermissionDenied):
            attempt()
    assert (Item.objects.get().comments.get().body, project.labels.count()) == ("Much more", 0)


def test_a_viewer_still_writes_nothing(vera, project):
    with pytest.raises(PermissionDenied):
        actions.create_item(vera, project, title="No")


def test_their_form_has_few_fields_and_no_private_name(client, rita, ada, project):
    actions.define_field(ada, project, "Secret customer")
    client.force_login(rita)
    form = client.get("/items/new").text
    assert 'name="confidential"' in form and 'name="priority"' not in form
    assert "ecret customer" not in form + client.get("/").text
    sent = {"project": "WEB", "title": "Slow", "type": "bug", "confidential": "false"}
    assert 'class="new-comment"' in client.post("/items/new", sent, follow=True).text


def test_members_are_told_that_the_reporter_reads_along(client, rita, report, jeff, make_item):
    own = make_item("Ours", reporter=jeff)
    client.force_login(jeff)
    for url in ("/items/WEB-1", "/items/WEB-1/edit", "/items/bulk-edit?item=WEB-1"):
        assert "outside the team" in client.get(url).text
    assert "outside the team" not in client.get(own.get_absolute_url()).text


def test_they_hear_only_of_their_own(rita, report, jeff, make_item):
    other = make_item("Theirs")
    actions.add_comment(jeff, other, "@rita")
    assert unread_count(rita) == 0
    actions.bulk_edit(jeff, [other.pk, report.pk], comment="@rita, fixed", status="closed")
    assert [each.item for each in rita.notifications.all()] == [report]


def test_they_cannot_be_given_work(rita, report, jeff):
    assert not permissions.may_assign(jeff, [report.project], "rita")


def test_filing_too_fast_is_refused_and_members_are_not_limited(rita, jeff, project):
    def file(user, title="Spam"):
        return api_as(user).post("/api/items", {"project": "WEB", "title": title})

    assert file(rita, title="").status_code == 400  # It does not count.
    for user in (rita, jeff):
        assert {file(user).status_code for _ in range(limits.REPORTS)} == {201}
    refused = file(rita)
    assert (refused.status_code, refused["Retry-After"]) == (429, "900")
    assert (file(jeff).status_code, rita.reported.count()) == (201, limits.REPORTS)


def test_the_role_is_given_and_taken_like_any_other(client, ada, otto, project):
    reply = api_as(ada).put(
        "/api/projects/WEB/members/otto", {"role": "reporter"}, content_type="application/json"
    )
    assert reply.json()["role"] == "reporter"
    client.force_login(ada)
    page = client.post(f"/projects/WEB/members/{otto.pk}", {"role": 0}, follow=True).text
    assert "otto now has the reporter role" in page
    (invitation := Invitation(inviter=ada, role=Role.REPORTER)).issue()
    invitation.projects.add(project)
    members.set_role(ada, project, otto, None)
    assert invitation.barred.contains(otto)
