"""In whose name a repository closes an item."""

import re

from tests.integrations.forges import (
    AUTHOR,
    PUSHER,
    Account,
    commit,
)
from tests.integrations.git.conftest import is_closed
from tracker import actions


def say_who(client, admin, username):
    client.force_login(admin)
    page = client.get("/projects/WEB/repositories").text
    path = re.findall(r"/projects/WEB/forge-accounts/\d+", page)[0]
    shown = re.search(r'name="initial-user"(?: value="(\w+)")?', client.get(path).text)[1]
    return client.post(path, {"user": username, "initial-user": shown or ""})


def test_no_name_or_address_that_a_pusher_can_choose_closes_as_a_member(
    forge, make_item, jeff, client
):
    items, impostor = [make_item(title) for title in "ab"], Account(666, "jeff")
    author = {"name": "jeff", "username": "jeff", "email": jeff.email}
    forge.push(commit("Fixes WEB-1", author=author, committer=author), by=impostor)
    forge.pull("merged", "Fixes WEB-2", by=impostor)
    assert [(is_closed(each), each.closer) for each in items] == [(True, None)] * 2
    client.force_login(jeff)
    for each in items:
        page = client.get(each.get_absolute_url()).text
        assert ", by jeff on git.example.com" in page
        assert re.search(r"<b>jeff on git.example.com</b>\s+closed", page)


def test_the_closer_is_the_member_whom_an_admin_linked_to_the_forges_account(
    forge, project, make_item, ada, jeff, client
):
    items = [make_item(title) for title in "abcdef"]
    forge.push("Begin", branch="work")
    assert say_who(client, ada, "jeff").status_code == 302
    forge.push(commit("Fixes WEB-1", email=ada.email))
    forge.pull("merged", "Fixes WEB-2")
    forge.push("Fixes WEB-3", by=Account(PUSHER.id, "renamed"))
    forge.push("Fixes WEB-4", by=Account(666, PUSHER.login))
    elsewhere = project.repositories.create(url="https://other.example.com/example/web")
    type(forge)(elsewhere).push("Fixes WEB-5")
    jeff.memberships.filter(project=project).delete()
    forge.push("Fixes WEB-6")
    assert [(is_closed(each), each.closer) for each in items] == [
        (True, closer) for closer in (jeff, jeff, jeff, None, None, None)
    ]


def test_an_account_is_linked_only_to_someone_who_can_edit_and_can_be_unlinked(
    github, project, ada, jeff, vera, otto, client
):
    github.pull("opened", "From a stranger", by=AUTHOR)
    github.push("Begin")
    for username, linked in ("Jeff", jeff), ("vera", jeff), ("otto", jeff), ("", None):
        say_who(client, ada, username)
        assert project.forge_accounts.get().user == linked


def test_a_pull_request_starts_an_item_once_and_gives_it_to_its_author(
    forge, make_item, project, jeff, ada
):
    first, owned, *_ = (make_item(title) for title in "abcd")
    actions.edit_item(ada, owned, owner="ada", status="qa")
    forge.pull("opened", "Fixes WEB-4", target="release", by=AUTHOR)
    forge.pull("opened", "Fixes WEB-1", by=AUTHOR)
    project.forge_accounts.filter(number=AUTHOR.id).update(user=jeff)
    first.refresh_from_db()
    assert (first.status, first.owner) == ("in_progress", None)

    actions.edit_item(ada, first, status="open")
    forge.pull("opened", "Fixes WEB-1, WEB-2 and WEB-4. See WEB-3", by=AUTHOR, hour=10)
    found = project.items.order_by("number").values_list("status", "owner__username")
    assert [*found] == [("open", None), ("qa", "ada"), ("new", None), ("in_progress", "jeff")]
