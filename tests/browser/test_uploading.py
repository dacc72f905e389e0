"""Files in an editor. The text that stands for one while it uploads is never saved."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.network import held, intercept
from tracker import actions

GIVE_FILE = """async (textarea, how) => {
    const canvas = new OffscreenCanvas(12, 12);
    canvas.getContext("2d");
    const files = new DataTransfer();
    files.items.add(new File([await canvas.convertToBlob()], "shot.png"));
    const options = {bubbles: true, cancelable: true, clipboardData: files, dataTransfer: files};
    textarea.dispatchEvent(new (how === "paste" ? ClipboardEvent : DragEvent)(how, options));
}"""
LINK = re.compile(r"!\[shot\.png\]\(/attachments/")


@pytest.fixture
def box(page, item):
    """The comment box, and on other pages the description's."""
    return page.locator(".editor textarea")


@pytest.mark.parametrize("how", ["paste", "drop"])
def test_a_screenshot_is_attached_before_it_can_be_sent(page, item, box, how):
    with held(page, "**/attachments"):
        box.evaluate(GIVE_FILE, how)
        box.press("Control+Enter")
        expect(page.locator(".toast")).to_contain_text("Wait for the upload")
    expect(box).to_have_value(LINK)
    box.press("Control+Enter")
    expect(page.locator(".comment img")).to_have_js_property("naturalWidth", 12)
    assert item.attachments.get().name == "shot.png"


def test_a_file_pasted_after_a_comment_was_sent_belongs_to_the_next(page, item, box):
    intercept(page, "**/attachments", lambda route: None)
    with held(page, "**/quick-edit"):
        page.keyboard.press("e")
        box.fill("Look")
        box.press("Control+Enter")
        box.evaluate(GIVE_FILE, "paste")
    expect(page.locator(".comment-body")).to_have_text("Look")
    expect(box).to_have_value(re.compile("Uploading"))


@pytest.mark.parametrize("back_in_time", [True, False])
def test_an_upload_goes_on_after_a_key_leaves_the_page(page, box, back_in_time):
    def go_back():
        page.go_back()
        expect(page.get_by_role("heading", level=1)).to_have_text("Checkout is slow")

    with page.expect_response("**/attachments"), held(page, "**/attachments"):
        box.evaluate(GIVE_FILE, "paste")
        box.blur()
        page.keyboard.press("c")
        expect(page.get_by_role("heading", level=1)).to_have_text("New item")
        if back_in_time:
            go_back()
    if not back_in_time:
        go_back()
    expect(box).to_have_value(LINK)


@pytest.mark.parametrize(
    ("path", "how"),
    [("WEB-1", "reload"), ("WEB-1", "link"), ("new", "reload"), ("WEB-1/edit", "link")],
)
def test_an_unload_asks_first_and_then_names_the_file_that_it_lost(page, box, path, how):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    intercept(page, "**/attachments", lambda route: None)
    page.goto(f"/items/{path}")
    box.clear()
    box.press_sequentially("Look")
    box.evaluate(GIVE_FILE, "paste")
    if how == "reload":
        page.reload()
    else:
        page.get_by_role("link", name="Projects").click()
        page.wait_for_url("/projects")
        page.go_back()
    expect(box).to_have_value("Look\n\n")
    expect(page.locator(".toast.error")).to_contain_text("shot.png was not attached")
    assert asked == ["beforeunload"]


def test_a_failed_upload_names_its_file_and_leaves_nothing_to_save(page, item, jeff):
    comment = actions.add_comment(jeff, item, "Frist")
    page.reload()
    page.get_by_role("link", name="Edit comment").click()
    editor = page.get_by_role("textbox", name="Edit comment")
    editor.fill("First")
    with held(page, "**/attachments", then="abort"):
        editor.evaluate(GIVE_FILE, "paste")
    expect(page.get_by_text("shot.png was not attached")).to_be_visible()
    editor.press("Control+Enter")
    expect(editor).to_have_count(0)
    comment.refresh_from_db()
    assert comment.body.strip() == "First"
