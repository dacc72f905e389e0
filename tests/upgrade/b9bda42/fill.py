"""Made the two .gz files here, with release b9bda42's own code. All the content is fictional.

It runs only on that release, and never needs to run again. In this folder:

    FLYSWAT_DATA_DIR=$(mktemp -d) FLYSWAT_SECRET_KEY=upgrade-fixture EMAIL_HOST=mail.invalid \
        python RELEASE/manage.py shell --command "exec(open('fill.py').read(), {})"

No mail is sent, because no background process runs. The secrets that users would hold are
written to secrets.json.
"""

import gzip
import json
import re
import tempfile
import time
from datetime import date
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test import Client

from tracker import actions
from tracker.models import ApiToken, ImportJob, Item, Project, Role, User

PASSWORD = "correct horse battery"
TYPED = "Call GET /coupons/{code} twice.\n\n# First\n# Second\n"


def person(name, **fields):
    return User.objects.create_user(name, f"{name}@example.com", PASSWORD, **fields)


def signed_in(user):
    client = Client(headers={"Host": "localhost"})
    client.force_login(user)
    return client


root = person("root", is_superuser=True, is_staff=True)
ada = person("ada", first_name="Ada", last_name="Förster")
jeff, vera, otto = person("jeff"), person("vera", wants_email=False), person("otto")
gone = person("gone")
web = Project.objects.create(key="WEB", name="Website", is_public=True)
ops = Project.objects.create(key="OPS", name="Operations")
for project in (web, ops):
    for user, role in {ada: Role.ADMIN, jeff: Role.MEMBER, vera: Role.VIEWER}.items():
        project.memberships.create(user=user, role=role)
web.memberships.create(user=gone)
web.milestones.create(name="Spring", due=date(2027, 3, 1))
group = Group.objects.create(name="Auditors")
group.permissions.add(Permission.objects.get(codename="view_item"))
vera.groups.add(group)
vera.user_permissions.add(Permission.objects.get(codename="view_comment"))

upload = actions.upload(ada, SimpleUploadedFile("trace.bin", bytes(range(256))))
actions.upload(jeff, SimpleUploadedFile("draft.txt", b"Not linked from any text yet"))
coupon = actions.create_item(
    ada,
    web,
    title="Coupon is refused 連線",
    description=f"[trace]({upload.get_absolute_url()})",
    type="feature",
    status="open",
    priority="high",
    owner="jeff",
    labels=["checkout", "help wanted"],
    milestone="Spring",
    estimate=2.5,
)
actions.edit_item(jeff, coupon, description=TYPED + coupon.description, status="in_progress")
actions.add_comment(jeff, coupon, f"@ada Seen behind the balancer. {TYPED}")
actions.edit_comment(ada, actions.add_comment(ada, coupon, "Frist"), "Fixed my spelling")
actions.delete_comment(ada, actions.add_comment(ada, coupon, "Taken back"))
again = actions.create_item(gone, web, title="Coupon fails again")
actions.edit_item(ada, again, duplicate_of="WEB-1")
slow = [actions.create_item(jeff, web, title=f"Slow page {n}", labels=["speed"]) for n in (1, 2)]
actions.delete_item(ada, actions.create_item(ada, web, title="Its number is never used again"))
pks = [item.pk for item in slow]
actions.undo_bulk_edit(ada, actions.bulk_edit(ada, pks, type="task"))
actions.bulk_edit(ada, pks, priority="low", owner="jeff", milestone="Spring", add_labels=["later"])
vera.watches.create(item=coupon)
jeff.watches.create(item=slow[0], watching=False)
ada.saved_searches.create(name="Mine", query="owner:@me")
ada.saved_searches.create(name="Checkout work", query="label:checkout", project=web)
User.objects.filter(pk=gone.pk).update(is_active=False)

call_command("import_items", "jira.csv", "items.jsonl")
imported = {item.number: item for item in Item.objects.filter(project=ops)}
actions.add_comment(jeff, imported[1], TYPED)
actions.edit_item(jeff, imported[3], description=TYPED)
actions.delete_item(ada, imported[4])

browser = signed_in(ada)
sheet = SimpleUploadedFile("waiting.csv", b"Title\nPreviewed but not imported\n")
browser.post("/import", {"uploads": sheet, "into": "WEB"})
while ImportJob.objects.get().is_running:
    time.sleep(0.1)
invited = browser.post(
    "/people/invite", {"project": "OPS", "role": Role.MEMBER.value, "email": "nina@example.com"}
)
browser.get(f"/inbox/{ada.notifications.earliest('pk').pk}")
signed_in(root).post("/admin/tracker/label/add/", {"name": "unused"})
Client(headers={"Host": "localhost"}).post("/sign-in", {"username": "otto", "password": "wrong"})

secrets = {
    "token": ApiToken(user=ada, name="Deploy script").issue(),
    "session": signed_in(jeff).cookies["sessionid"].value,
    "invitation": re.search(r"/invitations/[\w-]{40,}", invited.text)[0],
}
Path("secrets.json").write_text(json.dumps(secrets, indent=2) + "\n")

empty = [model for model in apps.get_models(True) if not model._base_manager.exists()]
assert [model.__name__ for model in empty] == ["PendingChange"], empty
call_command("backup", "backup.gz")
with tempfile.TemporaryDirectory() as folder:
    connection.cursor().execute("VACUUM INTO %s", [f"{folder}/copy"])
    Path("flyswat.sqlite3.gz").write_bytes(gzip.compress(Path(folder, "copy").read_bytes()))
