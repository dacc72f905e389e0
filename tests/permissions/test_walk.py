import re
from collections import defaultdict
from difflib import unified_diff
from itertools import islice
from uuid import UUID

import pytest
from django.db.models import Q
from django.urls import URLResolver, get_resolver, resolve

from tests.conftest import make_user
from tests.permissions.conftest import MARKER, Walker
from tests.permissions.visits import (
    ADMIN,
    ANONYMOUS,
    NONE_OF_THEM,
    OUTSIDER,
    PARTS,
    VISITS,
    Who,
    get,
    post,
)
from tracker import actions
from tracker.models import (
    ApiToken,
    BulkEdit,
    Change,
    ImportJob,
    Item,
    Label,
    Membership,
    Milestone,
    Notification,
    Project,
    Repository,
    Role,
    SavedSearch,
    User,
)


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern).removeprefix("^")
        yield from routes(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def everything_seen(walker, visits=VISITS):
    return {
        f"{visit.method} {visit.url} {visit.data or ''} htmx={htmx}": walker.visit(visit, htmx)
        for visit in visits
        for htmx in (False, True)
    }


def test_every_url_is_walked():
    ids = defaultdict(
        lambda: 1, dict.fromkeys(["attachment", "secret_attachment", "job"], UUID(int=1))
    )
    walked = {resolve(visit.url.format_map(ids).partition("?")[0]).route for visit in VISITS}
    assert {route for route in routes() if not route.startswith("admin/")} - walked == set()


@pytest.mark.parametrize("who", list(Who)[:-1], ids=lambda who: who.name.lower())
def test_each_url_admits_exactly_those_it_should(walker, who):
    person, wrong = walker(who), []
    for visit in VISITS:
        reply = person.visit(visit)
        if who >= visit.least:
            # A mistyped value in a query is a 400, whoever asks.
            right = not reply.is_refusal and reply.status < (401 if "q=" in visit.url else 400)
        else:
            right = reply.is_refusal and not reply.wrote
        if not right:
            wrong.append((visit.method, visit.url, reply.status))
    assert wrong == []


@pytest.mark.parametrize("who", [ANONYMOUS, OUTSIDER], ids=["anonymous", "outsider"])
def test_what_is_private_or_confidential_looks_exactly_like_nothing(walker, who, project):
    person = walker(who)
    private = everything_seen(person)
    assert [name for name, reply in private.items() if MARKER in str(reply).lower()] == []

    # An item may say that it is a duplicate, but not of what.
    twin = [private.pop(name) for name in list(private) if name.startswith("GET /items/PUB-3 ")]
    assert [("duplicate" in reply.text, "PUB-2" in reply.text) for reply in twin] == [
        (True, False)
    ] * 2

    actions.delete_project(None, project)
    Change.objects.filter(field="deleted").delete()
    Milestone.objects.filter(is_published=False).delete()
    Item.objects.filter(confidential=True).delete()
    User.objects.filter(username__startswith=MARKER).delete()
    ApiToken.objects.filter(name=MARKER).delete()
    for model in (BulkEdit, ImportJob, Label, Notification):
        model.objects.all().delete()

    assert differences(private, everything_seen(person)) == {}


@pytest.mark.parametrize("how", ["role", "open project"])
def test_a_reporter_learns_nothing_of_what_others_reported(ids, how, project, public_project):
    rita = make_user("rita", Role.REPORTER, [project, public_project] if how == "role" else [])
    Project.objects.update(open_to_reports=how != "role", name="Site")
    own = actions.create_item(rita, project, title="Crash of mine")
    actions.edit_item(None, own, parent="WEB-1", add_related=["WEB-1"], add_blocked_by=["WEB-1"])
    person = Walker(rita, ids)
    theirs = [
        *get(OUTSIDER, f"/items/{own.key}", f"/items/{own.key}/similar", f"/items/{own.key}?q="),
        *get(OUTSIDER, *(f"/api/items/{own.key}/{part}" for part in (*PARTS, "suggestions"))),
        *post(OUTSIDER, "/items/preview", project="WEB", text="@jeff @zanzibar.person WEB-1"),
    ]
    # What is added gets a new number or time. PUB-3 may say that it is a duplicate.
    adding = {"title", "body", "file"}
    visits = [v for v in VISITS if adding.isdisjoint(v.data or ()) and "PUB-3" not in v.url]
    private = everything_seen(person, visits + theirs)
    told = [name for name, reply in private.items() if MARKER in str(reply).lower()]
    assert [name for name in told if "@zanzibar" not in name] == []
    assert all(person.visit(each).status == 200 for each in theirs)

    Item.objects.filter(Q(confidential=True) | Q(project=project)).exclude(pk=own.pk).delete()
    Change.objects.filter(field="deleted").delete()
    Milestone.objects.filter(Q(is_published=False) | Q(project=project)).delete()
    Membership.objects.exclude(user=rita).delete()
    User.objects.filter(username__startswith=MARKER).delete()
    ApiToken.objects.filter(name=MARKER).delete()
    for model in (BulkEdit, ImportJob, Label, Notification, SavedSearch, Repository):
        model.objects.all().delete()
    for field in project.custom_fields.all():
        field.delete()
    found = differences(private, everything_seen(person, visits + theirs))
    assert {name: lines for name, lines in found.items() if "/invitations/" not in name} == {}


def differences(before, after):
    return {
        name: [*unified_diff(lines_of(before[name]), lines_of(reply), n=0)]
        for name, reply in after.items()
        if name in before and reply != before[name]
    }


def lines_of(reply):
    return [f"{reply.status} {reply.location}", *reply.text.splitlines()]


def test_the_walk_would_notice_the_marker(walker):
    person = walker(ADMIN)
    replies = (person.visit(visit) for visit in VISITS if visit.method == "GET")
    assert len([*islice((reply for reply in replies if MARKER in reply.text), 41)]) > 40


@pytest.mark.parametrize("who", [ANONYMOUS, ADMIN], ids=["anonymous", "admin"])
def test_django_admin_is_for_superusers_alone(walker, who, ada):
    User.objects.filter(pk=ada.pk).update(is_staff=True)
    person = walker(who)
    admin_routes = [route for route in routes() if route.startswith("admin/")]
    assert len(admin_routes) > 20
    urls = ["/" + re.sub(r"\(\?P<.*\)|<.*?>", "1", route).rstrip("$") for route in admin_routes]
    replies = {visit.url: person.visit(visit) for visit in get(NONE_OF_THEM, *urls)}
    let_in = [
        url
        for url, reply in replies.items()
        if not (reply.is_refusal or reply.location.startswith("/admin/"))
    ]
    assert let_in == []
