"""The editor, and every way in which typed text could be lost."""

import pytest
from playwright.sync_api import expect

from tracker import actions

GIVE_FILE = """async (textarea, how) => {
    const canvas = new OffscreenCanvas(12, 12);
    canvas.getContext("2d");
    const files = new DataTransfer();
    files.items.add(new File([await canvas.convertToBlob()], "shot.png"));
    const options = {bubbles: true, cancelable: true, clipboardData: files, dataTransfer: files};
    textarea.dispatchEvent(new (how === "paste" ? ClipboardEvent : DragEvent)(how, options));
}"""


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


@pytest.mark.parametrize("how", ["paste", "drop"])
def test_a_screenshot_is_attached(page, item, box, how):
    box.evaluate(GIVE_FILE, how)
    page.wait_for_function("() => document.querySelector('#new-comment').value.startsWith('![')")
    box.press("Control+Enter")
    expect(page.locator(".comment img")).to_have_js_property("naturalWidth", 12)
    assert item.attachments.get().name == "shot.png"


def test_a_draft_outlives_a_reload_and_an_edit_of_a_field(page, box):
    box.fill("Half a thought")
    page.reload()
    page.keyboard.press("e")
    expect(page.locator("#status-value")).to_have_text("Closed")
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
    page.route("**/comments", fail, times=1)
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


def test_an_edit_of_a_comment_that_someone_deletes_moves_to_the_box(page, item, box, jeff, ada):
    comment = actions.add_comment(jeff, item, "Frist")
    page.reload()
    box.fill("Another thought")
    page.get_by_role("link", name="Edit comment").click()
    page.get_by_role("textbox", name="Edit comment").fill("First, and at length")
    actions.delete_comment(ada, comment)
    page.locator("#open-or-close").click()
    expect(page.locator(".toast.error")).to_contain_text("has gone")
    page.reload()
    expect(box).to_have_value("Another thought\n\nFirst, and at length")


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
