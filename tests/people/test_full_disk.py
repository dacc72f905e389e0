"""A full disk gets a clear error, and loses nothing that was typed."""

import html
import re
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.core.files import uploadedfile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from tracker.models import ApiToken, Attachment, Comment

TEXT = "\nA <b>long</b> & careful comment. " * 3000 + "The end."
HTMX = {"HX-Request": "true"}

on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="It fills SQLite's file.")


@pytest.fixture(autouse=True)
def _member_and_item(client, jeff, make_item):
    make_item("Crash")
    client.force_login(jeff)


@contextmanager
def full_database():
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")  # It cannot go below the present size.
    try:
        yield
    finally:
        connection.close()


def upload(client, size):
    file = SimpleUploadedFile("a.log", b"a" * size)
    return client.post("/attachments", {"file": file, "once": "1"}, headers=HTMX)


def says_full(response):
    return response.status_code == 503 and "disk is full" in response.text


@on_sqlite
def test_a_page_keeps_the_comment_and_sends_it_again(client):
    with full_database():
        response = client.post("/items/WEB-1/comments", {"body": TEXT, "once": "1"})
    assert says_full(response)
    kept = html.unescape(re.search(r"<textarea.*?>\n(.*)</textarea>", response.text, re.S)[1])
    assert kept == TEXT
    assert 'name="once" value="1"' in response.text
    client.post("/items/WEB-1/comments", {"body": kept, "once": "1"})
    assert Comment.objects.get().body.strip() == TEXT.strip()


@on_sqlite
def test_a_script_gets_plain_text(client):
    with full_database():
        response = client.post("/items/WEB-1/comments", {"body": TEXT}, headers=HTMX)
    assert says_full(response)
    assert response["Content-Type"].startswith("text/plain")


@on_sqlite
def test_the_api_gets_json(client, jeff):
    headers = {"Authorization": f"Bearer {ApiToken(user=jeff, name='CI').issue()}"}
    with full_database():
        response = client.post(
            "/api/items/WEB-1/comments", {"body": TEXT}, "application/json", headers=headers
        )
    assert (response.status_code, list(response.json())) == (503, ["error"])
    assert says_full(response)


@on_sqlite
def test_an_upload_can_be_sent_again(client):
    with full_database():
        assert says_full(upload(client, 500_000))
    assert upload(client, 500_000).status_code == 201


@on_sqlite
def test_a_password_is_not_sent_back(client):
    with full_database():
        response = client.post("/items/WEB-1/comments", {"body": TEXT, "password": "hunter2"})
    assert says_full(response)
    assert "hunter2" not in response.text


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It writes to /dev/full.")
def test_no_room_for_an_uploads_temporary_file(client, monkeypatch):
    def full_file(**options):
        return Path("/dev/full").open("w+b")

    monkeypatch.setattr(uploadedfile.tempfile, "NamedTemporaryFile", full_file)
    assert says_full(upload(client, 3_000_000))
    assert not Attachment.objects.exists()


def test_no_folder_for_an_uploads_temporary_file(client, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    response = upload(client, 3_000_000)
    assert (response.status_code, "Not saved" in response.text) == (503, True)
