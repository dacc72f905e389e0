"""A private project, and a confidential item in a public one, with a marker in every text.

Both are tied to public items in every way there is.
"""

import json
import re
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, reset_queries, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from search import upkeep
from tests.permissions.visits import BOX
from tracker import actions
from tracker.models import ApiToken, ImportJob, Invitation, Item, User, Webhook

MARKER = "zanzibar"

# What differs between any two replies: CSRF tokens, signatures, timings and a new row's id.
NOISE = re.compile(
    r'name="(csrfmiddlewaretoken|once|items)" value="[^"]*"|[\d.]+\s?ms\b|^\{"id":\d+'
)
WRITE = re.compile(r'(INSERT|UPDATE|DELETE)[A-Z ]* "tracker_(?!apitoken" SET "last_used)')


@pytest.fixture
def ids(project, public_project, ada, jeff, vera, otto, make_item):
    project.name = f"Project {MARKER}"
    project.save()
    public = make_item("Public crash", project=public_project, description="See WEB-1 and PUB-2")
    imported = User.objects.create_user(f"{MARKER}.person")
    item = make_item(f"Crash in {MARKER}", owner=imported, reporter=ada, description=MARKER)
    attachment = actions.upload(ada, SimpleUploadedFile(f"{MARKER}.txt", MARKER.encode()))
    comment = actions.add_comment(
        ada, item, f"{MARKER} PUB-1 {attachment.get_absolute_url()}\n{BOX}"
    )
    actions.edit_item(jeff, item, description=f"More {MARKER}\n{BOX}", milestone=MARKER, estimate=3)
    bulk_edit = actions.bulk_edit(ada, [item.pk], add_labels=[MARKER])
    make_item(f"Again {MARKER}", status="closed", duplicate_of=public)

    # The outsider was a member once, and was told of things then.
    membership = project.memberships.create(user=otto)
    actions.add_comment(ada, item, "@otto")
    membership.delete()

    secret = confidential_item(public, ada, otto, imported, make_item)

    custom = actions.define_field(ada, project, f"{MARKER}s", choices=[MARKER], is_facet=True)
    actions.define_field(ada, project, "customer")
    actions.define_field(ada, public_project, "stage", choices=[MARKER], is_facet=True)
    links = {"blocks": [public.key], "related": [public.key], "parent": public.key}
    actions.edit_item(ada, item, fields={custom.name: MARKER, "customer": MARKER}, **links)
    actions.edit_item(ada, secret, fields={"stage": MARKER}, **links)
    public.children.add(make_item(f"Below {MARKER}"))
    public.blocks.add(make_item(f"After {MARKER}"))
    Item.objects.filter(pk=public.pk).update(parent=make_item(f"Above {MARKER}"))
    label = actions.edit_label(ada, item.labels.get(), colour="red", description=MARKER)
    for each in (item, secret):
        each.labels.update(former_names=["former"])
    today = timezone.now().date()
    dates = {"start": today - timedelta(2), "due": today + timedelta(2)}
    project.milestones.update(is_published=True, **dates)
    former = {"former_names": ["former"], "is_published": False, **dates}
    secret_plan = public.project.milestones.create(name=f"{MARKER} plan", **former)
    Item.objects.filter(title=f"Twin {MARKER}").update(milestone=secret_plan)
    actions.edit_field(
        ada, actions.define_field(ada, project, "former"), "later", choices=[], is_facet=False
    )
    actions.delete_item(ada, actions.create_item(ada, project, title=MARKER, blocks=[public.key]))
    below = actions.edit_item(ada, Item.objects.get(title=f"Below {MARKER}"), parent=None)
    lost_link = item.changes.create(field="children", old=below.pk)
    public.children.add(below)

    repository = project.repositories.create(url=f"https://git.example.com/{MARKER}")
    for linked in (item, public):  # As if that had moved.
        repository.links.create(item=linked, sha="abcdef1" * 5, title=MARKER, state="pushed")
    webhook = Webhook.objects.create(query=MARKER, url=f"http://{MARKER}.invalid", is_active=False)

    (token := ApiToken(user=ada, name=MARKER)).issue()
    (invitation := Invitation(inviter=ada, email=f"{MARKER}@example.com")).issue()
    invitation.projects.add(project)
    public_secret = (public_invitation := Invitation(inviter=ada)).issue()
    public_invitation.projects.add(public_project)
    choices = {"into": "WEB", "public": False, "date_order": "", "timezone": "UTC", "columns": {}}
    job = ImportJob.objects.create(user=ada, names=[f"{MARKER}.csv"], choices=choices)
    upkeep.bring_up_to_date()  # As the background process would, which fills the new fields in.
    return {
        "attachment": attachment.pk,
        "bulk_edit": bulk_edit.pk,
        "change": item.changes.get(field="description").pk,
        "comment": comment.pk,
        "custom_field": custom.pk,
        "label": label.pk,
        "lost_link": lost_link.pk,
        "forge_account": project.forge_accounts.create(host=MARKER, number=1, login=MARKER).pk,
        "imported": imported.pk,
        "invitation": invitation.pk,
        "item": item.pk,
        "jeff": jeff.pk,
        "job": job.pk,
        "milestone": item.milestone_id,
        "notification": ada.notifications.first().pk,
        "public_invitation": public_secret,
        "repository": repository.pk,
        "webhook": webhook.pk,
        "saved_search": ada.saved_searches.create(project=project, name=MARKER, query=MARKER).pk,
        "token": token.pk,
        "secret": secret.pk,
        "secret_attachment": secret.attachments.get().pk,
        "secret_change": secret.changes.get(field="description").pk,
        "secret_comment": secret.comments.first().pk,
        "secret_notification": otto.notifications.latest("pk").pk,
    }


def confidential_item(public, ada, otto, imported, make_item):
    """PUB-2, the only open item of a milestone. Public PUB-3 duplicates it, as PUB-4 does PUB-1."""
    make = partial(make_item, project=public.project)
    milestone = public.project.milestones.create(name="Launch")
    item = make(
        f"Crash of {MARKER}",
        confidential=True,
        labels=[f"{MARKER}-secret"],
        owner=imported,
        reporter=otto,
        milestone=milestone,
        estimate=5,
    )
    actions.edit_item(ada, make("Public twin", milestone=milestone), duplicate_of=item.key)
    make(f"Twin {MARKER}", confidential=True, status="closed", duplicate_of=public)
    # The outsider reported it, as a member.
    membership = public.project.memberships.create(user=otto)
    attachment = actions.upload(ada, SimpleUploadedFile(f"{MARKER}.log", MARKER.encode()))
    actions.edit_item(ada, item, description=f"All about {MARKER}")
    actions.add_comment(ada, item, f"{MARKER} PUB-1 @otto {attachment.get_absolute_url()}")
    membership.delete()
    return item


@dataclass
class Reply:
    status: int
    location: str
    text: str
    wrote: bool = field(compare=False)

    @property
    def is_refusal(self):
        return self.status in (401, 403, 404) or self.location.startswith("/sign-in")


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Walker:
    """One of the cast, with a session and a token. No visit leaves a trace for the next."""

    def __init__(self, user, ids):
        self.ids, self.headers, self.client = ids, {}, Client()
        if user:
            (client := Client()).force_login(user)
            self.headers["Cookie"] = client.cookies.output(attrs=[], header="").strip()
            token = ApiToken(user=user, name="Walk", last_used=timezone.now().date())
            self.headers["Authorization"] = f"Bearer {token.issue()}"

    def visit(self, visit, htmx=False):
        client, headers = self.client, self.headers | ({"HX-Request": "true"} if htmx else {})
        client.cookies.clear()
        reset_queries()  # A full log would hide this visit's writes.
        url = visit.url.format_map(self.ids)
        scope = nullcontext() if visit.method == "GET" else undone()
        with scope, CaptureQueriesContext(connection) as queries:
            if url.startswith(("/api/", "/mcp")) and visit.data and "file" not in visit.data:
                response = client.generic(
                    visit.method, url, json.dumps(visit.data), headers=headers
                )
            elif visit.method == "POST":
                file = {"file": SimpleUploadedFile("a.txt", b"a")} if "file" in visit.data else {}
                response = client.post(url, visit.data | file, headers=headers)
            else:
                response = client.generic(visit.method, url, headers=headers)
            text = NOISE.sub("", response.getvalue().decode())
        location = response.get("Location") or response.get("HX-Redirect", "")
        wrote = any(WRITE.match(query["sql"]) for query in queries)
        return Reply(response.status_code, location, text, wrote)


@pytest.fixture
def walker(ids, otto, vera, jeff, ada):
    return lambda who: Walker([None, otto, vera, jeff, ada][who], ids)
