import re
from html import unescape

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.files.uploadedfile import SimpleUploadedFile

from tracker import actions, limits, text_files
from tracker.search_index import searcher_for

QUIET = "12:00 INFO request served in 12 ms\n"
RUSSIAN = "ERROR Не удалось открыть соединение с базой данных\n"


@pytest.fixture
def attach(ada, make_item):
    def attach(name, content, item=None):
        content = content.encode() if isinstance(content, str) else content
        return actions.attach(ada, item or make_item("Stalls"), SimpleUploadedFile(name, content))

    return attach


def test_names_and_texts_are_found_with_a_snippet_that_names_the_file(
    attach, make_item, titles, visit, keystroke
):
    attach("worker.log", f"{QUIET * 9_000}\x1b[31mdeadlock\x1b[0m in the pool\n")
    attach("kitchen sink.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR deadlock", make_item("Picture"))
    make_item("A deadlock")
    assert titles("deadlock ") == ["A deadlock", "Stalls"]
    assert titles('in:attachments "deadlock in"') == titles("attachment:Worker.log") == ["Stalls"]
    assert titles("has:attachment") == titles("has:attachments") == ["Picture", "Stalls"]
    assert titles("no:attachment") == ["A deadlock"]
    assert re.search(r"worker\.log [^<]*deadlock in the pool", visit(q="deadlock").text)
    assert visit(q="kitchen").marks == ["kitchen"]
    late = re.search(r'data-late="([^"]*)"', keystroke("deadlock", caret=8).html)[1]
    assert "worker.log" in visit(unescape(late)).text


def test_a_long_file_is_searched_at_its_start_and_its_end(attach, titles):
    half = QUIET * (limits.ATTACHMENT_TEXT_LENGTH // len(QUIET))
    attach("long.log", f"opening {half} middle {half} ending")
    assert [len(titles(f'"{word}"')) for word in ("opening", "middle", "ending")] == [1, 0, 1]


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "utf-16", "utf-16-le", "utf-8-sig"])
def test_a_log_in_another_encoding_is_read(encoding, attach, titles, client, visit):
    content = f"{QUIET * 500}{RUSSIAN}".encode(encoding)
    reply = client.get(attach("db.log", content).get_absolute_url())
    assert reply.content == content and RUSSIAN in reply.text
    assert titles("соединение ") == ["Stalls"]


@pytest.mark.parametrize("damage", [b"bad \xff byte\n", b"\0" * 512, b"50%\b\b\b" * 60])
def test_a_damaged_log_is_still_read(damage, attach, titles):
    attach("db.log", f"{QUIET * 300}{RUSSIAN}".encode() + damage + b" deadlock")
    assert titles("соединение deadlock ") == ["Stalls"]


def test_a_long_file_with_no_spaces_is_read():
    text = '{"a":1},' * 100_000 + "Größe"
    assert text_files.read(text.encode()) == ("utf-8", text)


def test_a_log_is_quoted_as_it_is(attach, visit):
    attach("db.log", line := "deadlock at <div> in *a* a||b")
    assert line in visit(q="deadlock").text


def test_a_file_is_found_only_while_it_is_on_an_item_that_the_viewer_sees(
    ada, make_item, public_project
):
    def found():
        visitor = searcher_for(AnonymousUser())
        return visitor.counts(["deadlock ", "has:attachment", "attachment:a*"])

    item = make_item("Stalls", project=public_project)
    file = actions.upload(ada, SimpleUploadedFile("a.log", b"deadlock"))
    assert found() == [0, 0, 0]
    comment = actions.add_comment(ada, item, f"[log]({file.get_absolute_url()})")
    assert found() == [1, 1, 1]
    actions.edit_item(ada, item, confidential=True)
    assert found() == [0, 0, 0]
    actions.edit_item(ada, item, confidential=False)
    actions.delete_comment(ada, comment)
    assert found() == [0, 0, 0]


def test_a_custom_field_that_had_the_name_first_keeps_it(project, make_item, titles):
    project.custom_fields.create(name="attachment", title="Attachment")
    make_item("Has it", fields={"attachment": "Bracket"})
    assert titles("attachment:bracket") == titles("has:attachment") == ["Has it"]
