"""A form that was left open saves what its user changed, and puts nothing else back."""

from datetime import date

from tests.items.test_forms import hidden_fields
from tracker.models import Milestone, Project, SavedSearch, User


def test_project_settings(client, ada):
    client.force_login(ada)
    shown = hidden_fields(client.get("/projects/PUB/settings"))
    Project.objects.update(is_public=False)
    client.post("/projects/PUB/settings", shown | {"name": "Renamed", "is_public": "on"})
    assert Project.objects.values_list("name", "is_public").get(key="PUB") == ("Renamed", False)


def test_a_milestone(client, ada, project):
    url = f"/milestones/{project.milestones.create(name='1.0', due=date(2030, 1, 1)).pk}"
    client.force_login(ada)
    shown = hidden_fields(client.get(url))
    Milestone.objects.update(due=date(2031, 1, 1))
    client.post(url, shown | {"name": "2.0", "due": "2030-01-01"})
    assert Milestone.objects.values_list("name", "due").get() == ("2.0", date(2031, 1, 1))


def test_a_saved_search(client, ada, project):
    search = ada.saved_searches.create(name="Mine", query="crash ", project=project)
    client.force_login(ada)
    shown = hidden_fields(client.get(f"/searches/{search.pk}"))
    SavedSearch.objects.update(project=None)
    client.post(
        f"/searches/{search.pk}", shown | {"name": "Crashes", "query": "crash ", "project": "WEB"}
    )
    assert SavedSearch.objects.values_list("name", "project").get() == ("Crashes", None)


def test_a_profile_and_its_address_cannot_change_without_the_password(client, ada):
    client.force_login(ada)
    shown = hidden_fields(client.get("/account")) | {"initial-email": "new@example.com"}
    client.post("/account", shown | {"first_name": "Ada", "email": "new@example.com"})
    assert User.objects.values_list("first_name", "email").get() == ("Ada", "ada@example.com")
