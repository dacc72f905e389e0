"""A form that is sent twice is done once, and both copies get the same response."""

import copy
import os
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connections, transaction
from django.test import Client
from django.utils import timezone

from tests.conftest import PASSWORD
from tracker import actions
from tracker.middleware import once
from tracker.models import (
    ApiToken,
    Attachment,
    BulkEdit,
    Comment,
    Invitation,
    Item,
    Label,
    Milestone,
    Project,
    SavedSearch,
    Submission,
    Task,
    User,
)

ITEM = {"project": "WEB", "title": "Crash", "type": "bug", "status": "new"}
ACCOUNT = {"username": "nina", "password1": PASSWORD, "password2": PASSWORD}
NEW_PASSWORD = dict.fromkeys(("new_password1", "new_password2"), "staple of the stable")


def browser_of(user=None):
    browser = Client(enforce_csrf_checks=True)
    if user:
        browser.force_login(user)
    return browser


def fill(browser, page="/account", **fields):
    """The fields, with the hidden ones of a form on the page."""
    hidden = r'name="(csrfmiddlewaretoken|once|items)" value="([^"]+)"'
    return dict(re.findall(hidden, browser.get(page).text)) | fields


def twin_of(browser):
    """The same browser, before the response to its next request has arrived."""
    twin = browser_of()
    twin.cookies = copy.deepcopy(browser.cookies)
    return twin


def in_turn(browser, url, data):
    return [browser.post(url, data), browser.post(url, data)]


def first_response_lost(browser, url, data):
    return [twin_of(browser).post(url, data), browser.post(url, data)]


def at_once(browser, url, data):
    browsers = [twin_of(browser), twin_of(browser), twin_of(browser), browser]
    start = threading.Barrier(len(browsers))

    def send(each):
        start.wait()
        try:
            return each.post(url, data)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(browsers)) as pool:
        return list(pool.map(send, browsers))


@pytest.fixture(params=[in_turn, first_response_lost, at_once])
def repeat(request):
    def repeat(browser, url, data):
        responses = request.param(browser, url, data)
        assert len({(each.status_code, each.get("Location"), each.text) for each in responses}) == 1
        assert responses[-1].status_code < 400
        return responses[-1]

    return repeat


@pytest.fixture
def admin(root, project):
    return browser_of(root)


def test_each_form_has_its_own_once(admin):
    values = re.findall(r'name="once" value="([^"]{22})"', admin.get("/account").text)
    assert len(values) == len(set(values)) == 2


@pytest.mark.parametrize(
    ("url", "fields", "model"),
    [
        ("/items/new", ITEM, Item),
        ("/items/WEB-1/comments", {"body": "Hello"}, Comment),
        ("/searches/new", {"name": "Crashes", "query": "crash"}, SavedSearch),
        ("/people/invite", {"project": "WEB", "role": 2}, Invitation),
        ("/account/tokens", {"name": "CI"}, ApiToken),
        ("/milestones/new", {"project": "WEB", "name": "1.0"}, Milestone),
        ("/projects/new", {"key": "APP", "name": "App"}, Project),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_one_is_made(admin, make_item, repeat, url, fields, model):
    make_item("First")
    before = model.objects.count()
    repeat(admin, url, fill(admin, **fields))
    assert model.objects.count() == before + 1


def test_a_second_click_on_delete_finds_no_error(admin, root, project, make_item, repeat):
    comment = actions.add_comment(root, make_item("Doomed"), "Hello")
    milestone = Milestone.objects.create(project=project, name="1.0")
    search = root.saved_searches.create(name="All", query="")
    (token := ApiToken(user=root, name="CI")).issue()
    (invitation := Invitation(inviter=root)).issue()
    for url, model in {
        f"/items/WEB-1/comments/{comment.pk}/delete": Comment,
        "/items/WEB-1/delete": Item,
        f"/milestones/{milestone.pk}/delete": Milestone,
        f"/searches/{search.pk}/delete": SavedSearch,
        f"/account/tokens/{token.pk}/revoke": ApiToken,
        f"/people/invitations/{invitation.pk}/revoke": Invitation,
        "/projects/WEB/delete": Project,
    }.items():
        repeat(admin, url, fill(admin, key="WEB"))
        assert not model.objects.exists()
    assert admin.get("/projects").text.count("WEB has been deleted.") == 1


def test_a_bulk_edit_keeps_its_result_and_its_undo(admin, make_item, repeat):
    item = make_item("Crash")
    form = fill(admin, "/items/bulk-edit?item=WEB-1", status="qa")
    result = repeat(admin, "/items/bulk-edit", form)["Location"]
    assert BulkEdit.objects.get().changed == 1
    assert "Undo" in admin.get(result).text
    repeat(admin, result, fill(admin, result))
    item.refresh_from_db()
    assert (item.status, BulkEdit.objects.get().restored) == ("new", 1)


def test_accepting_an_invitation_signs_in(root, repeat):
    link, browser = f"/invitations/{Invitation(inviter=root).issue()}", browser_of()
    repeat(browser, link, fill(browser, link, **ACCOUNT))
    assert get_user(browser).username == "nina"
    assert "Welcome to Flyswat" in browser.get("/projects").text


def test_signing_up_out_and_in(settings, repeat):
    settings.SIGN_UP_OPEN = True
    browser = browser_of()
    repeat(browser, "/sign-up", fill(browser, "/sign-up", **ACCOUNT))
    assert get_user(browser) == User.objects.get()
    repeat(browser, "/sign-out", fill(browser))
    assert get_user(browser).is_anonymous
    repeat(browser, "/sign-in", fill(browser, "/sign-in", username="nina", password=PASSWORD))
    assert get_user(browser).username == "nina"


def test_changing_a_password(jeff, repeat):
    browser = browser_of(jeff)
    form = fill(browser, old_password=PASSWORD, **NEW_PASSWORD)
    assert repeat(browser, "/account/password", form)["Location"] == "/account"
    assert get_user(browser).check_password(NEW_PASSWORD["new_password1"])


def test_resetting_a_password(jeff, smtp, repeat):
    browser = browser_of()
    repeat(browser, "/password/forgotten", fill(browser, "/sign-in", email=jeff.email))
    (message,) = smtp()
    page = browser.get(re.search(r"https://bugs.example.com(/\S+)", message.body)[1]).url
    assert repeat(browser, page, fill(browser, page, **NEW_PASSWORD))["Location"] == "/"
    assert get_user(browser) == jeff


def test_the_admins_forms(admin, repeat, project):
    url = "/admin/tracker/label/add/"
    assert repeat(admin, url, fill(admin, url, name="ui", project=project.pk)).status_code == 302
    url = f"/admin/tracker/label/{Label.objects.get().pk}/delete/"
    assert repeat(admin, url, fill(admin, url, post="yes"))["Location"] == "/admin/tracker/label/"
    assert not Label.objects.exists()


@pytest.mark.parametrize("size", [10, 3_000_000], ids=["in memory", "on disk"])
def test_an_upload_is_told_apart_by_its_bytes(admin, size):
    form, contents = fill(admin), [b"a" * size, b"b" * size]
    for content in contents * 2:
        admin.post("/attachments", form | {"file": SimpleUploadedFile("a.log", content)})
    assert [bytes(each.content) for each in Attachment.objects.all()] == contents


def test_other_content_or_another_once_is_a_new_request(admin):
    form = fill(admin, **ITEM)
    for data in (form, form | {"title": "Edited"}, fill(admin, **ITEM)):
        admin.post("/items/new", data)
    assert Item.objects.count() == 3


def test_a_renewed_csrf_token_does_not_make_a_new_request(admin):
    form = fill(admin, **ITEM)
    admin.post("/items/new", form)
    admin.post("/items/new", form | {"csrfmiddlewaretoken": admin.cookies["csrftoken"].value})
    assert Item.objects.count() == 1


def test_a_refused_post_can_be_sent_again(jeff):
    browser = browser_of()
    form = fill(browser, "/sign-in", username="jeff", password=PASSWORD)
    User.objects.update(is_active=False)
    assert browser.post("/sign-in", form).status_code == 422
    User.objects.update(is_active=True)
    assert browser.post("/sign-in", form).status_code == 302


def test_a_post_that_writes_nothing_is_not_recorded(admin):
    assert admin.post("/items/preview", fill(admin, project="WEB", text="Hi")).status_code == 200
    assert not Submission.objects.exists()


def test_a_write_that_follows_a_rollback_is_recorded(admin, monkeypatch):
    def create_item(*arguments, real=actions.create_item, **fields):
        with transaction.atomic():
            with transaction.atomic():
                Label.objects.create(name="undone")
                transaction.set_rollback(True)
            return real(*arguments, **fields)

    monkeypatch.setattr(actions, "create_item", create_item)
    in_turn(admin, "/items/new", fill(admin, **ITEM))
    assert Item.objects.count() == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(("committed", "status"), [(False, 302), (True, 503)])
def test_a_worker_that_dies_leaves_one_item(admin, monkeypatch, committed, status):
    def create_and_die(*arguments, real=actions.create_item, **fields):
        with transaction.atomic():
            real(*arguments, **fields)
            if not committed:
                os.kill(os.getpid(), signal.SIGKILL)
        os.kill(os.getpid(), signal.SIGKILL)

    form = fill(admin, **ITEM)
    connections.close_all()
    if not (worker := os.fork()):
        try:
            actions.create_item = create_and_die
            admin.post("/items/new", form)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]) == -signal.SIGKILL
    monkeypatch.setattr(once, "PATIENCE", timedelta(0))
    response = admin.post("/items/new", form)
    assert (response.status_code, Item.objects.count()) == (status, 1)
    assert ("already sent this" in response.text) == committed


def test_someone_else_never_gets_the_response(jeff, ada, shown_secret):
    secrets = set()
    for browser in (browser_of(jeff), browser_of(ada)):
        response = browser.post("/account/tokens", fill(browser, name="CI", once="the same"))
        secrets.add(shown_secret(response))
    assert (len(secrets), jeff.tokens.count(), ada.tokens.count()) == (2, 1, 1)


@pytest.mark.parametrize("ending", ["sign-out", "deactivation", "new password"])
def test_nothing_is_replayed_once_the_session_has_ended(jeff, ending):
    browser = browser_of(jeff)
    form = fill(browser, name="CI")
    browser.post("/account/tokens", form)
    if ending == "sign-out":
        twin_of(browser).post("/sign-out", form)
    else:
        User.objects.update(
            **{"is_active": False} if ending == "deactivation" else {"password": ""}
        )
    assert browser.post("/account/tokens", form).url.startswith("/sign-in")


def test_the_database_reveals_no_secret(admin, smtp, shown_secret):
    form = fill(admin, name="CI", role=2)
    secrets = [
        shown_secret(admin.post(url, form)).rpartition("/")[2]
        for url in ("/account/tokens", "/people/invite")
    ]
    stored = [(each.digest, bytes(each.response)) for each in Submission.objects.all()]
    assert len(stored) == 2
    everything = str([stored, *Task.objects.values_list()])
    assert [each for each in (*secrets, form["once"]) if each in everything] == []


def test_records_expire(admin):
    form = fill(admin, **ITEM)
    admin.post("/items/new", form)
    admin.post("/items/new", fill(admin, **ITEM))
    Submission.objects.update(created=timezone.now() - once.LIFETIME)
    admin.post("/items/new", form)
    assert (Item.objects.count(), Submission.objects.count()) == (3, 1)


def test_a_failure_after_the_commit_is_not_offered_for_sending_again(jeff, make_item, monkeypatch):
    def fail(*_):
        raise OperationalError

    make_item("Slow")
    browser = browser_of(jeff)
    data = fill(browser, body="Hello")
    with monkeypatch.context() as patched:
        patched.setattr("tracker.views.items.comments.added", fail)
        assert "probably been saved" in browser.post("/items/WEB-1/comments", data).text
    assert "probably been saved" in browser.post("/items/WEB-1/comments", data).text
    assert Comment.objects.count() == 1
