"""An existing account takes over an imported one."""

import pytest
from django.core.exceptions import PermissionDenied

from tracker import actions
from tracker.account_permissions import attributable_by
from tracker.accounts.merging import take_over
from tracker.models import Comment, FormerUsername, Invitation, Project, Role, User
from tracker.search_index import searcher_for


@pytest.fixture
def imported(make_item):
    user = User.objects.create_user("O.Jira")
    item = make_item("From the old tracker", reporter=user, owner=user)
    Comment.objects.create(item=item, author=user, body="Still broken")
    item.changes.create(actor=user, field="status", old="open", new="new")
    return user


@pytest.fixture
def link(ada, project, imported):
    secret = (invitation := Invitation(inviter=ada, claims=imported)).issue()
    invitation.projects.add(project)
    return f"/invitations/{secret}"


def assert_taken_over_by(user):
    assert not User.objects.filter(username="O.Jira").exists()
    assert FormerUsername.successors() == {"o.jira": user.username}
    assert (user.owned.count(), user.comments.count(), user.changes.count()) == (1, 1, 1)
    for field in ("owner", "reporter", "commenter", "updater"):
        assert searcher_for(user).search(f"{field}:@me ").total == 1
        assert searcher_for(user).search(f"{field}:O.Jira ").total == 0


def test_accepting_a_claim_while_signed_in_keeps_one_login(client, otto, link):
    client.force_login(otto)
    assert "move to your account" in client.get(link).text
    assert "are now yours" in client.post(link, follow=True).text
    assert_taken_over_by(otto)


def test_an_administrator_merges_directly(client, root, otto, imported):
    client.force_login(root)
    url = f"/people/{imported.pk}/merge"
    assert client.post(url, {"account": "O.Jira", "role": 2}).status_code == 422
    client.post(url, {"account": "otto", "project": "WEB", "role": 2})
    assert_taken_over_by(otto)


def test_an_account_in_use_cannot_be_taken_over(client, root, jeff, otto):
    client.force_login(root)
    assert (
        client.post(f"/people/{jeff.pk}/merge", {"account": "otto", "role": 2}).status_code == 404
    )
    with pytest.raises(PermissionDenied):
        take_over(root, otto, jeff)


def test_an_admin_hands_over_nothing_from_another_project(client, otto, imported, link, make_item):
    make_item("Secret", project=Project.objects.create(key="OPS"), reporter=imported)
    client.force_login(otto)
    assert client.post(link).status_code == 404
    assert not otto.reported.exists()


def test_the_accounts_own_watches_and_higher_roles_stay(root, jeff, imported, project, make_item):
    both, theirs = make_item("Both"), make_item("Theirs")
    jeff.watches.create(item=both, watching=False)
    for item in (both, theirs):
        imported.watches.create(item=item)
    imported.memberships.create(project=project, role=Role.VIEWER)
    take_over(root, jeff, imported)
    assert dict(jeff.watches.values_list("item", "watching")) == {both.pk: False, theirs.pk: True}
    assert jeff.memberships.get(project=project).role == Role.MEMBER


def test_undo_gives_an_item_back_to_the_surviving_account(root, ada, jeff, imported):
    item = imported.owned.get()
    edit = actions.bulk_edit(ada, [item.pk], owner="ada")
    take_over(root, jeff, imported)
    actions.undo_bulk_edit(ada, edit)
    assert jeff.owned.get() == item


def test_a_former_username_follows_a_second_merge(root, jeff, imported):
    from_github = User.objects.create_user("o-github")
    take_over(root, from_github, imported)
    take_over(root, jeff, from_github)
    assert FormerUsername.successors() == {"o.jira": "jeff", "o-github": "jeff"}


def test_an_import_credits_only_people_whom_its_maker_can_see(
    ada, jeff, otto, root, imported, make_item
):
    theirs = Project.objects.create(key="OPS", is_public=True)
    for name in ("public", "confidential"):
        person = User.objects.create_user(name)
        make_item("Bug", project=theirs, reporter=person, confidential=name == "confidential")
    User.objects.create_user("nowhere")
    names = {user.username for user in attributable_by(ada)}
    assert names == {"ada", "jeff", "O.Jira", "public", "nowhere"}
    assert attributable_by(root).count() == User.objects.count()
