import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.conftest import make_user
from tracker import actions
from tracker.models import (
    ApiToken,
    Comment,
    Invitation,
    Item,
    Milestone,
    Notification,
    Project,
    Role,
    User,
)

PAGES = [
    "/account/tokens",
    "/inbox",
    "/inbox/{bulk}",
    "/milestones",
    "/people",
    "/people?show=imported",
    "/people/invite",
    "/projects",
    "/projects/WEB",
    "/projects/WEB/repositories",
]


def test_no_pages_query_count_grows_with_its_rows(client, ada, project, make_item):
    def add_rows(numbers):
        pks = []
        for n in numbers:
            other = Project.objects.create(key=f"P{n}", name="Other")
            other.memberships.create(user=ada, role=Role.ADMIN)
            member = make_user(f"member{n}", Role.MEMBER, [project, other])
            imported = User.objects.create_user(f"imported{n}")
            milestone = Milestone.objects.create(project=other, name="1.0")
            item = make_item("Bug", project=other, milestone=milestone, reporter=imported)
            actions.edit_item(member, item, owner="ada")
            (token := ApiToken(user=ada, name="CI", is_limited=True)).issue()
            token.projects.add(other)
            project.repositories.create(url=f"https://git.example.com/{n}").deliveries.create()
            (invitation := Invitation(inviter=member, claims=imported)).issue()
            invitation.projects.add(project, other)
            pks.append(item.pk)
        actions.bulk_edit(None, pks, status="qa")

    def counts():
        bulk = Notification.objects.filter(user=ada).latest("pk").pk
        for page in PAGES:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(page.format(bulk=bulk)).status_code == 200
            yield page, len(queries)

    client.force_login(ada)
    add_rows(range(2))
    few = dict(counts())
    add_rows(range(2, 8))
    assert dict(counts()) == few


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It counts SQLite's steps.")
@pytest.mark.parametrize(
    "url", ["/items/quick-edit?project=WEB&field=owner", "/people?show=imported"]
)
def test_a_list_of_people_does_not_read_the_items_once_for_each(client, ada, project, url):
    def grow_and_count_steps(numbers):
        people = User.objects.bulk_create(User(username=f"p{n}", password="!") for n in numbers)
        items = Item.objects.bulk_create(
            Item(project=project, number=n, title="Bug") for n in numbers
        )
        Comment.objects.bulk_create(
            Comment(item=item, author=person) for item, person in zip(items, people, strict=True)
        )
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 100)
        assert "p1" in client.get(url).text
        connection.connection.set_progress_handler(None, 0)
        return len(steps)

    client.force_login(ada)
    few = grow_and_count_steps(range(1, 101))
    assert grow_and_count_steps(range(101, 401)) < 6 * few
