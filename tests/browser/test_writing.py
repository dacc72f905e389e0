"""The editor, and every way in which typed text could be lost."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.network import held, intercept
from tracker import actions


@pytest.fixture
def box(page, item):
    return page.locator("#new-comment")


def test_a_comment_is_previewed_and_posted(page, box):
    box.fill("**Still** slow, see #1")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".editor-preview strong")).to_have_text("Still")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".comment .reference")).to_have_attribute("href", "/items/WEB-1")
    expect(box).to_be_visible()
    expect(box).to_have_value("")


def test_a_draft_outlives_a_reload_and_an_edit_of_a_field(page, box):
    box.fill("Half a thought")
    page.reload()
    page.keyboard.press("e")
    expect(page.locator("#status-value")).to_have_text("Closed")
    expect(box).to_have_value("Half a thought")


def test_a_draft_follows_its_item_to_another_project(page, item, box, jeff):
    box.fill("Half a thought")
    actions.edit_item(jeff, item, project="PUB")
    page.goto("/items/PUB-1")
    expect(box).to_have_value("Half a thought")


@pytest.mark.parametrize("path", ["/items/WEB-1", "/items/WEB-1/edit", "/items/new?title=Second"])
def test_a_text_is_finished_when_it_is_sent_and_the_next_keys_are_shortcuts(page, item, path):
    page.goto(path)
    if path == "/items/WEB-1":
        page.get_by_role("link", name="Edit", exact=True).click()
    editor = page.get_by_role("textbox", name="Description", exact=True)
    editor.fill("One")
    with held(page, re.compile(r"/(edit|new)\b")):
        editor.press("Control+Enter")
        page.keyboard.type("ph\n")
    expect(page.locator("#priority-value")).to_have_text("High")
    expect(page.locator("#item-description")).to_have_text("One")


def test_a_text_that_could_not_be_sent_has_the_focus_again_and_later_keys_do_nothing(page, item):
    page.keyboard.type("tVery ")
    title = page.get_by_role("textbox", name="Title", exact=True)
    expect(title).to_have_value("Very Checkout is slow")
    with held(page, "**/edit", then="abort"):
        page.keyboard.type("\ne")
    expect(title).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Very Checkout is slow")
    expect(page.locator("#status-value")).to_have_text("New")


def test_a_save_leaves_the_focus_in_another_editor(page, box):
    page.keyboard.type("tVery ")
    expect(page.get_by_role("textbox", name="Title")).to_have_value("Very Checkout is slow")
    with held(page, "**/edit"):
        page.keyboard.press("Control+Enter")
        box.fill("Half")
    expect(page.get_by_role("heading", level=1)).to_have_text("Very Checkout is slow")
    page.keyboard.type(" a thought")
    expect(box).to_have_value("Half a thought")


def test_the_second_editor_is_told_and_keeps_the_draft(page, item, ada):
    page.keyboard.press("t")
    description = page.get_by_role("textbox", name="Description", exact=True)
    description.fill("Mine")
    actions.edit_item(ada, item, description="Theirs")
    description.press("Control+Enter")
    expect(page.get_by_role("textbox", name="Their version")).to_have_value("Theirs")
    expect(description).to_have_value("Mine")
    with page.expect_response("**/edit") as unread:
        description.press("Control+Enter")
    assert unread.value.status == 409
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.get_by_label("Replace their version").check()
    description.press("Control+Enter")
    expect(page.locator("#item-description")).to_have_text("Mine")
    expect(description).to_have_count(0)


def test_an_open_comment_editor_outlives_a_refresh_of_the_timeline(page, item, jeff):
    actions.add_comment(jeff, item, "Frist")
    page.reload()
    page.get_by_role("link", name="Edit comment").click()
    editor = page.get_by_role("textbox", name="Edit comment")
    editor.fill("First")
    page.locator("#open-or-close").click()
    expect(page.locator(".change")).to_contain_text("closed this")
    editor.press("Control+Enter")
    expect(page.locator(".comment-body")).to_have_text("First")
    expect(editor).to_have_count(0)


@pytest.mark.parametrize(
    ("fail", "message"),
    [
        (lambda route: route.abort(), "reach Flyswat"),
        (lambda route: route.fulfill(status=502, content_type="text/html"), "error 502"),
    ],
    ids=["offline", "server error"],
)
def test_a_failed_request_is_shown_and_can_be_repeated(page, item, box, fail, message):
    intercept(page, "**/comments", fail, times=1)
    box.fill("Careful words")
    box.press("Control+Enter")
    expect(page.locator(".toast.error")).to_contain_text(message)
    box.press("Control+Enter")
    expect(page.locator(".comment-body")).to_have_text("Careful words")


def test_an_expired_sign_in_is_shown_and_keeps_the_text(page, sign_in, jeff, box):
    box.fill("Careful words")
    page.context.clear_cookies(name="sessionid")
    box.press("Control+Enter")
    expect(page.locator(".toast.error")).to_contain_text("signed out")
    sign_in(page, jeff)
    box.press("Control+Enter")
    expect(page.locator(".comment-body")).to_have_text("Careful words")


def test_a_comment_on_a_deleted_item_keeps_the_text(page, item, box):
    box.fill("Careful words")
    item.delete()
    box.press("Control+Enter")
    expect(page.locator(".toast.error")).to_contain_text("no longer exists")
    expect(box).to_have_value("Careful words")


@pytest.mark.parametrize("button", ["Save", "Close"])
def test_an_edit_of_a_deleted_comment_moves_to_the_box(page, item, box, jeff, ada, button):
    comment = actions.add_comment(jeff, item, "Frist")
    page.reload()
    box.fill("Another thought")
    page.get_by_role("button", name="Preview").click()
    expect(box).to_be_hidden()
    page.get_by_role("link", name="Edit comment").click()
    editor = page.get_by_role("textbox", name="Edit comment")
    editor.fill("First")
    actions.delete_comment(ada, comment)
    with held(page, "**/*edit"):
        page.locator("#open-or-close" if button == "Close" else ".comment .primary").click()
        editor.focus()
    expect(page.locator(".toast.error")).to_contain_text("has gone")
    page.keyboard.type(" at length")
    page.reload()
    expect(box).to_have_value("Another thought\n\nFirst at length")


def test_a_link_that_fills_the_form_in_and_an_old_draft_both_keep_their_text(page, item):
    title, confidential = page.get_by_label("Title"), page.get_by_role("combobox", name="Confid")
    page.goto("/items/new")
    title.fill("Old draft")
    confidential.select_option(index=1)
    chosen = confidential.input_value()
    page.goto("/items/new?title=From+a+link")
    expect(title).to_have_value("From a link")
    title.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("From a link")
    page.keyboard.press("c")
    expect(title).to_have_value("Old draft")
    expect(confidential).to_have_value(chosen)


def test_a_step_asks_before_it_drops_an_edit_and_keeps_each_item_its_draft(page, box, make_item):
    make_item("Second")
    page.goto("/items/WEB-1?q=sort:key-asc+")
    box.fill("About the first")
    box.blur()
    page.keyboard.type("tVery ")
    expect(page.locator("[data-editing=dirty]")).to_be_visible()
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("link", name="Next item").click()
    assert asked.value.message == "Discard your changes?"
    expect(page.get_by_role("textbox", name="Title")).to_have_value("Very Checkout is slow")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="Next item").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Second")
    expect(box).to_have_value("")
    page.go_back()
    expect(box).to_have_value("About the first")
