from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.conftest import make_user
from tracker import actions
from tracker.models import ApiToken, Invitation, Milestone, Notification, Project, Role, User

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
            ApiToken(user=ada, name="CI").issue()
            Invitation(inviter=member, project=project, claims=imported).issue()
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
