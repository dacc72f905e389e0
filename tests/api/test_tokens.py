from datetime import date, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from tests.api.conftest import Api
from tracker import actions
from tracker.forms.tokens import TokenForm
from tracker.models import ApiToken, Item


def token_for(user, **choices):
    form = TokenForm(user, {"name": "Test"} | choices)
    assert form.is_valid(), form.errors
    return form.issue()


def api_with(token):
    return Api(headers={"Authorization": f"Bearer {token}"})


def test_a_read_only_token_reads_and_changes_nothing(jeff, make_item):
    make_item("Crash")
    api = api_with(token_for(jeff, is_read_only=True))
    assert api.get("/api/items/WEB-1").status_code == 200
    refused = api.patch("/api/items/WEB-1", {"status": "qa"})
    assert (refused.status_code, refused.json()) == (403, {"error": "That token is read-only."})


def test_a_token_works_through_its_last_day(jeff):
    api = api_with(token_for(jeff, expires=(today := timezone.now().date()) + timedelta(1)))
    ApiToken.objects.update(expires=today)
    assert api.get("/api/me").json()["username"] == "jeff"
    ApiToken.objects.update(expires=today - timedelta(2))
    assert "expired after" in api.get("/api/search").json()["error"]


@pytest.mark.parametrize("holder", ["ada", "root"])
def test_a_token_for_some_projects_sees_no_other_not_even_a_public_one(
    request, holder, public_project, make_item
):
    make_item("Crash", confidential=True)
    make_item("Crash", project=public_project)
    api = api_with(token_for(request.getfixturevalue(holder), projects=["WEB"]))
    assert [each["key"] for each in api.get("/api/search?q=crash").json()["items"]] == ["WEB-1"]
    assert api.patch("/api/items/WEB-1", {"status": "qa"}).status_code == 200
    refusals = [
        api.get("/api/items/PUB-1"),
        api.post("/api/items", {"project": "PUB", "title": "New"}),
        api.patch("/api/items/WEB-1", {"project": "PUB"}),
        api.patch("/api/items/WEB-1", {"related": ["PUB-1"]}),
        api.post("/api/projects", {"key": "NEW", "name": "New"}),
        api.post("/api/searches", {"name": "All", "query": "", "alerts": True}),
        api.get("/api/webhooks"),
    ]
    assert [each.status_code in (400, 403, 404) for each in refusals] == [True] * 7
    assert Item.objects.count() == 2


def test_a_token_whose_projects_are_gone_opens_no_others(ada, project, public_project, make_item):
    make_item("Crash")
    api = api_with(token_for(ada, projects=["PUB"]))
    actions.delete_project(ada, public_project)
    assert api.get("/api/search").json()["total"] == 0


def test_a_limit_never_gives_more_than_its_holder_has(vera, project, make_item):
    make_item("Crash")
    api = api_with(token_for(vera, projects=["WEB"]))
    assert api.patch("/api/items/WEB-1", {"status": "qa"}).status_code == 403
    project.memberships.all().delete()
    assert api.get("/api/items/WEB-1").status_code == 404


def test_the_terminal_makes_limited_tokens(jeff, project):
    call_command("create_token", "jeff", "--read-only", "--project=web", "--expires=2099-01-31")
    token = ApiToken.objects.get()
    assert (token.is_read_only, token.expires) == (True, date(2099, 1, 31))
    assert [*token.projects.all()] == [project]
    for wrong, said in ("--project=NO", "no project NO"), ("--expires=2001-01-01", "has passed"):
        with pytest.raises(CommandError, match=said):
            call_command("create_token", "jeff", wrong)
