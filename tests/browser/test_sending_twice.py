"""Double clicks, second keys, reloads and retries do a thing once."""

import re

from playwright.sync_api import expect

from tests.browser.network import delay, held, lost_reply
from tracker.models import ApiToken, BulkEdit, Item, SavedSearch


def submit_twice(page, name):
    """The second click comes apart from the first, so that only the server can tell."""
    page.get_by_role("button", name=name).evaluate("""button => {
        button.click();
        setTimeout(() => button.click(), 100);
    }""")


def test_an_item_is_filed_once(page, item):
    delay(page)
    title, heading = page.get_by_label("Title"), page.get_by_role("heading", level=1)
    page.keyboard.type("cClicked")
    expect(title).to_have_value("Clicked")
    page.get_by_role("button", name="Create item").dblclick()
    expect(heading).to_have_text("Clicked")

    page.keyboard.type("cPressed")
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Control+Enter")
    expect(heading).to_have_text("Pressed")

    page.keyboard.type("cRetried")
    expect(title).to_have_value("Retried")
    with lost_reply(page, "**/items/new"):
        title.press("Control+Enter")
    page.reload()
    title.press("Control+Enter")
    expect(heading).to_have_text("Retried")
    assert Item.objects.count() == 4


def test_a_comment_is_added_once_for_each_time_it_is_meant(page, item):
    delay(page)
    box, comments = page.locator("#new-comment"), page.locator(".comment-body")
    box.fill("+1")
    page.get_by_role("button", name="Comment").dblclick()
    expect(box).to_have_value("")

    box.fill("+1")
    with held(page, "**/comments"):
        box.press("Control+Enter")
        box.press("Control+Enter")
        page.keyboard.type("Next")
    expect(box).to_have_value("Next")

    with lost_reply(page, "**/comments"):
        box.press("Control+Enter")
    box.press("Control+Enter")
    expect(box).to_have_value("")
    box.press("Control+Enter")
    expect(comments).to_have_text(["+1", "+1", "Next"])
    expect(page.locator(".toast")).to_have_count(0)
    assert item.comments.count() == 3


def test_a_toggle_follows_every_key_but_not_a_double_click(page, item, jeff):
    page.locator("#open-or-close").dblclick(delay=150)
    expect(page.locator("#status-value")).to_have_text("Closed")
    delay(page)
    page.keyboard.type("wwwr!")
    expect(page.locator("#new-comment")).to_have_value("!")
    expect(page.locator("#watch")).to_contain_text("Stop watching")
    expect(page.locator("#status-value")).to_have_text("Closed")


def test_an_edit_keeps_its_undo_when_it_is_sent_again(page, item):
    with lost_reply(page, "**/quick-edit"):
        page.keyboard.press("e")
    page.keyboard.type("ez")
    expect(page.locator(".toast")).to_have_text("WEB-1: closed. Undone.")

    page.goto("/items/bulk-edit?q=slow")
    page.get_by_role("combobox", name="Priority").select_option("high")
    change = page.get_by_role("button", name="Change 1 item")
    with lost_reply(page, re.compile("/bulk-edit")):
        change.click()
    change.dblclick()
    expect(page.get_by_role("heading", level=1)).to_have_text("Changed 1 item")
    page.reload()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert BulkEdit.objects.count() == 2


def test_plain_forms_save_once(page, item):
    page.goto("/searches/new?q=slow")
    delay(page)
    page.get_by_label("Name").fill("Slow ones")
    submit_twice(page, "Save")
    expect(page.locator("#saved")).to_contain_text("Slow ones")
    assert SavedSearch.objects.count() == 1

    page.goto("/account/tokens")
    page.get_by_label("Name").fill("Script")
    submit_twice(page, "Create token")
    secret = page.locator("input[readonly]").input_value()
    page.reload()
    expect(page.locator("input[readonly]")).to_have_value(secret)
    assert ApiToken.objects.count() == 1
