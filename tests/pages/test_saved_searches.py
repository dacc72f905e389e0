import pytest
from django.test import Client

from tracker import limits
from tracker.accounts.members import set_role
from tracker.models import ApiToken, Project, Role, SavedSearch


@pytest.fixture
def shared(jeff, project):
    return SavedSearch.objects.create(owner=jeff, project=project, name="Secret", query="crash ")


def save(client, url="/searches/new", **fields):
    return client.post(url, {"name": "Crashes", "query": "crash "} | fields)


def test_the_built_in_searches_have_counts(visit, items):
    assert "All items 4 Triage 1 Mine 1 Unowned 1 Recently updated 4" in visit().text


def test_a_saved_search_keeps_its_text_and_counts_live(client, visit, items, make_item):
    assert save(client)["Location"] == "/?q=crash+"
    assert "Crashes 2" in visit().text
    make_item("Another crash")
    assert "Crashes 3" in visit("/searches").text


def test_a_private_search_is_its_owners_alone(client, visit, ada, root):
    save(client)
    for other in (ada, root):
        client.force_login(other)
        assert "Crashes" not in visit().text
        assert client.get(f"/searches/{SavedSearch.objects.get().pk}").status_code == 404


def test_a_shared_search_goes_no_further_than_its_project(client, visit, shared, vera, otto, jeff):
    client.force_login(vera)
    assert "Secret" in visit().text
    shared.project.memberships.filter(user=jeff).delete()
    for outsider in (otto, jeff):
        client.force_login(outsider)
        assert "Secret" not in visit().text


@pytest.mark.parametrize("key, role", [("PUB", None), ("PUB", Role.VIEWER), ("WEB", Role.VIEWER)])
def test_someone_who_may_no_longer_share_gets_their_search_back(
    client, visit, ada, jeff, key, role
):
    save(client, project=key)
    set_role(ada, Project.objects.get(key=key), jeff, role)
    assert "Crashes" in visit().text
    client.force_login(ada)
    assert "Crashes" not in visit().text


def test_a_limited_token_names_no_other_private_project(jeff, public_project):
    (token := ApiToken(user=jeff, is_limited=True)).save()
    token.projects.add(public_project)
    client = Client(headers={"Authorization": f"Bearer {token.issue()}"})
    hidden, missing = (
        client.post(
            "/api/searches",
            {"name": "A", "query": f"project:{key} ", "project": "PUB"},
            "application/json",
        )
        for key in ("WEB", "NONE")
    )
    assert (hidden.status_code, hidden.text) == (400, missing.text.replace("NONE", "WEB"))


def test_each_viewer_counts_only_what_they_see(client, visit, items, make_item, public_project):
    make_item("Public crash", project=public_project)
    save(client, project="PUB")
    save(client, project="PUB", name="Yours", query="owner:@me ")
    assert "Crashes 3" in visit().text
    client.logout()
    assert "Crashes 1" in visit().text


def test_a_private_project_is_not_named_to_a_wider_audience(client, visit):
    for query in ("project:web ", "crash -project:PUB,WEB", "project: web"):
        assert "WEB, which is not a public" in save(client, project="PUB", query=query).text
    assert not SavedSearch.objects.exists()
    assert save(client, project="WEB", query="project:web ").status_code == 302


def test_sharing_needs_the_member_role(client, vera):
    client.force_login(vera)
    assert save(client, project="WEB").status_code == 422


def test_a_wrong_query_is_refused_and_the_form_kept(client, visit):
    reply = save(client, query="status:opne ")
    assert reply.status_code == 422
    assert "is not a value of status" in reply.text
    assert 'value="Crashes"' in reply.text


def test_the_owner_and_the_projects_admins_may_change_it(client, shared, vera, jeff, ada):
    url = f"/searches/{shared.pk}"
    client.force_login(vera)
    assert save(client, url).status_code == client.post(f"{url}/delete").status_code == 404
    client.force_login(jeff)
    assert 'value="WEB" selected' in client.get(url).text
    save(client, url, name="Renamed", project="WEB")
    assert SavedSearch.objects.get().name == "Renamed"
    client.force_login(ada)
    client.post(f"{url}/delete")
    assert not SavedSearch.objects.exists()


def test_the_limit_is_named(client, visit, monkeypatch):
    monkeypatch.setattr(limits, "SAVED_SEARCHES", 1)
    save(client)
    assert "1 saved searches, the limit" in save(client).text
