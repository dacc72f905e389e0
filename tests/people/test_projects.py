import pytest
from django.test import Client

from tests.conftest import make_user
from tracker import actions
from tracker.accounts import invitations
from tracker.models import Invitation, Item, Project, Role
from tracker.search_index import searcher_for


def role_of(user, project):
    return project.memberships.filter(user=user).values_list("role", flat=True).first()


def test_a_new_project_is_private_and_run_by_its_maker(client, root):
    client.force_login(root)
    client.post("/projects/new", {"key": "app", "name": "App"})
    project = Project.objects.get(key="APP")
    assert (project.is_public, role_of(root, project)) == (False, Role.ADMIN)


@pytest.mark.parametrize("key", ["web", "1ST", "A-B", "", "A\0", "X" * 21, "ß" * 20])
def test_a_bad_or_taken_key_is_refused(client, root, project, key):
    client.force_login(root)
    assert client.post("/projects/new", {"key": key, "name": "App"}).status_code == 422


def test_an_admin_publishes_a_project_but_cannot_change_its_key(client, ada, make_item):
    item = make_item("Soon public")
    client.force_login(ada)
    client.post("/projects/WEB/settings", {"name": "Site", "is_public": "on", "key": "NEW"})
    assert Client().get(f"/items/{item.key}").status_code == 200


def test_an_admin_names_a_projects_languages(client, ada, make_item):
    item = make_item("Bestellungen")
    client.force_login(ada)
    form = {"name": "Site", "languages": ["de", "en"]}
    assert client.post("/projects/WEB/settings", form).status_code == 302
    assert searcher_for(ada, corrects=False).search("Bestellung ").pks == [item.pk]
    refused = client.post("/projects/WEB/settings", form | {"languages": ["xx"]})
    assert (refused.status_code, Project.objects.get(key="WEB").languages) == (422, ["de", "en"])


def test_deleting_a_project_takes_its_key(client, ada, make_item):
    make_item("Doomed")
    client.force_login(ada)
    client.post("/projects/WEB/delete", {"key": "PUB"})
    assert Item.objects.exists()
    client.post("/projects/WEB/delete", {"key": "WEB"})
    assert not Item.objects.exists()


def test_the_list_counts_open_items(client, jeff, make_item):
    make_item("One")
    make_item("Two", status="closed")
    client.force_login(jeff)
    assert "2 items · 1 open" in client.get("/projects").text


def test_an_admin_adds_promotes_and_removes_a_member(client, ada, otto, project):
    client.force_login(ada)
    client.post("/projects/WEB/members", {"username": "@otto", "role": 1})
    assert role_of(otto, project) == Role.VIEWER
    client.post(f"/projects/WEB/members/{otto.pk}", {"role": 3})
    assert role_of(otto, project) == Role.ADMIN
    client.post(f"/projects/WEB/members/{otto.pk}", {"remove": ""})
    assert role_of(otto, project) is None


def test_adding_someone_never_demotes_them(client, root, ada, vera, project):
    client.force_login(root)
    for name in ("ada", "vera"):
        client.post("/projects/WEB/members", {"username": name, "role": 2})
    assert (role_of(ada, project), role_of(vera, project)) == (Role.ADMIN, Role.MEMBER)
    assert "ada already has the admin role" in client.get("/projects/WEB").text


def test_removal_takes_effect_on_the_next_request(client, ada, jeff, make_item):
    url, browser = make_item("Private").get_absolute_url(), Client()
    browser.force_login(jeff)
    assert browser.get(url).status_code == 200
    client.force_login(ada)
    client.post(f"/projects/WEB/members/{jeff.pk}", {"remove": ""})
    assert browser.get(url).status_code == 404


def test_a_member_may_leave_but_not_rise(client, jeff, project):
    client.force_login(jeff)
    assert client.post(f"/projects/WEB/members/{jeff.pk}", {"role": 3}).status_code == 403
    assert client.post(f"/projects/WEB/members/{jeff.pk}", {"remove": ""}).url == "/projects"
    assert role_of(jeff, project) is None


@pytest.mark.parametrize("change", [{"remove": ""}, {"role": 2}])
def test_the_last_admin_cannot_step_down(client, ada, project, change):
    client.force_login(ada)
    client.post(f"/projects/WEB/members/{ada.pk}", change)
    assert role_of(ada, project) == Role.ADMIN


def test_a_public_projects_members_are_not_public(client, ada):
    assert "<b>ada</b>" not in client.get("/projects/PUB").text


def test_names_are_found_whatever_their_case_and_accents(client, root, project):
    person = make_user("Olga", first_name="Zoë", last_name="Šimek")
    project.milestones.create(name="Été")
    client.force_login(root)
    assert all("Olga" in client.get("/people", {"q": q}).text for q in ("zoe", "šimek", "zoe sim"))
    assert "Été" in client.get("/milestones", {"q": "ete"}).text
    client.post("/projects/WEB/members", {"username": "olga", "role": 2})
    assert person.memberships.exists()


def test_an_invitation_ends_with_its_last_project(root, project, public_project):
    invitation = Invitation(inviter=root)
    secret = invitation.issue()
    invitation.projects.add(project, public_project)
    actions.delete_project(root, project)
    assert invitations.find(secret)
    actions.delete_project(root, public_project)
    assert invitations.find(secret) is None
