import threading
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from tests.transfer.conftest import jsonl, only
from tracker import limits
from tracker.importers import jobs
from tracker.models import ImportJob, ImportPiece, Membership, Project

SHEET = "Key,Title,Fixer\nAPP-3,<b>Leak</b>,bo\n"


def finish():
    for thread in threading.enumerate():
        if thread.name == "import":
            thread.join()


@pytest.fixture
def upload(client):
    def upload(user, *texts, **fields):
        client.force_login(user)
        files = [SimpleUploadedFile("bugs.csv", text.encode()) for text in texts]
        response = client.post("/import", {"uploads": files, "into": "WEB"} | fields)
        finish()
        return response

    return upload


@pytest.fixture
def press(client):
    """Sends the preview's form as it stands, with these changes, and gives the next page."""

    def press(action, **changes):
        job = ImportJob.objects.get()
        columns = {f"column-{i}": each["target"] for i, each in enumerate(job.result["columns"])}
        form = {"into": job.choices["into"], "timezone": "UTC", "action": action} | columns
        response = client.post(job.get_absolute_url(), form | changes)
        finish()
        return client.get(response.get("Location", job.get_absolute_url()))

    return press


def test_the_preview_shows_rows_as_text_and_stores_nothing(client, upload, ada):
    page = client.get(upload(ada, SHEET).url).text
    assert "Would import 1 item" in page
    assert "&lt;b&gt;Leak" in page
    assert only("key") == []


def test_importing_puts_every_row_in_the_chosen_project(upload, press, ada, monkeypatch):
    monkeypatch.setattr(jobs, "PIECE", 8)
    upload(ada, SHEET, jsonl({"title": "Second file"}))
    assert "Imported 2 items" in press("import").text
    assert only("key") == ["WEB-3", "WEB-4"]
    assert not ImportPiece.objects.exists()


def test_a_changed_mapping_is_previewed_before_it_is_imported(upload, press, ada):
    upload(ada, SHEET)
    page = press("import", **{"column-2": "owner"}).text
    assert "Would import" in page
    assert "nothing was imported yet" in page
    press("import")
    assert only("owner") == ["bo"]


def test_the_page_names_no_option_of_the_command(client, upload, ada):
    assert "Map one to it.<" in client.get(upload(ada, "Snag,Room\nLeak,Attic\n").url).text


def test_refused_rows_stop_the_import_until_they_are_left_out(client, upload, press, ada):
    url = upload(ada, SHEET + "APP-4,,\n").url
    assert "bugs.csv, line 3" in press("import").text
    assert only("key") == []
    press("import", skip_bad="on")
    assert only("key") == ["WEB-3"]
    assert "line 3: The title cannot be empty." in client.get(f"{url}/report").text


def test_a_superuser_can_follow_the_files_keys_into_a_new_project(upload, press, root):
    upload(root, SHEET, into="")
    press("import")
    assert only("key") == ["APP-3"]
    assert not Project.objects.get().is_public


def test_members_who_run_no_project_cannot_upload(upload, jeff):
    assert upload(jeff, SHEET).status_code == 403


@pytest.mark.parametrize("key", ["SECRET", "ABSENT", ""])
def test_an_admin_can_choose_only_their_own_projects(upload, ada, key):
    Project.objects.create(key="SECRET")
    assert upload(ada, SHEET, into=key).status_code == 200
    assert not ImportJob.objects.exists()


def test_a_private_project_is_refused_like_one_that_does_not_exist(load, ada):
    absent = load(SHEET, actor=ada).errors
    Project.objects.create(key="APP")
    assert load(SHEET, actor=ada).errors == absent == ["file1, line 2: You cannot import into APP."]


def test_nobody_else_sees_an_upload(upload, ada, root):
    url = upload(ada, SHEET).url
    (other := Client()).force_login(root)
    assert [other.get(each).status_code for each in (url, f"{url}/report")] == [404, 404]


def test_losing_the_role_ends_access_to_the_upload(upload, press, ada):
    upload(ada, SHEET)
    Membership.objects.filter(project__key="WEB").delete()
    assert press("import").status_code == 403
    assert only("key") == []


def test_an_import_whose_worker_died_can_be_resumed(client, upload, press, ada):
    url = upload(ada, SHEET).url
    ImportJob.objects.update(state="importing", percent=40)
    assert 'value="40"' in client.get(url, headers={"HX-Request": "true"}).text
    ImportJob.objects.update(heard_from=timezone.now() - timedelta(minutes=5))
    assert "Resume" in client.get(url).text
    assert "Imported 1 item" in press("resume").text


def test_an_upload_past_the_limit_is_refused(upload, ada, monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_UPLOAD_BYTES", 10)
    assert "An upload can be at most" in upload(ada, SHEET).text


def test_discarding_deletes_the_files(client, upload, press, ada):
    url = upload(ada, SHEET).url
    press("discard")
    assert client.get(url).status_code == 404
    assert not ImportPiece.objects.exists()
