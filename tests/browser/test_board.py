"""Moving cards, and what an editor and a checklist do in place."""

import pytest
from playwright.sync_api import expect

from tests.browser.network import PAUSE, delay, intercept
from tracker import actions
from tracker.models import Item


@pytest.fixture
def board(page, sign_in, jeff, make_item):
    make_item("Slow checkout")
    make_item("Crash on save")
    sign_in(page, jeff)
    page.set_viewport_size({"width": 1500, "height": 800})
    page.goto("/board")
    return lambda status: page.locator(f".column[data-value={status}]")


def drag(page, card, column):
    card.hover()
    page.mouse.down()
    box = column.bounding_box()
    page.mouse.move(box["x"] + 50, box["y"] + 200, steps=4)
    page.mouse.up()


def test_a_card_is_dragged_and_that_is_undone(page, board):
    drag(page, page.locator("#WEB-1"), board("qa"))
    expect(board("qa").locator(".count")).to_have_text("1")
    assert page.url.endswith("/board") and Item.objects.get(number=1).status == "qa"
    page.get_by_role("link", name="Undo").click()
    expect(board("new").locator(".row")).to_have_count(2)


def test_a_card_goes_back_if_the_move_fails(page, board):
    intercept(page, "**/items/quick-edit", lambda route: route.abort())
    drag(page, page.locator("#WEB-1"), board("qa"))
    expect(page.locator(".toast.error")).to_be_visible()
    expect(board("new").locator(".row")).to_have_count(2)
    page.wait_for_timeout(PAUSE)


def test_fast_keys_move_one_card_several_columns(page, board):
    delay(page)
    page.locator("#q").press("Enter")
    expect(page.locator("#WEB-2")).to_have_class("row current")
    for key in (">", "Shift+ArrowRight", ">", "<"):
        page.keyboard.press(key)
    expect(page.locator(".toast")).to_contain_text("In progress")
    page.keyboard.type("phigh\n")
    expect(page.locator("#WEB-2 .i-priority-high")).to_be_attached()
    assert [item.status for item in Item.objects.order_by("pk")] == ["new", "in_progress"]


def test_a_finger_drags_by_the_grip(page, board):
    session = page.context.new_cdp_session(page)
    start, end = page.locator("#WEB-1 .grip").bounding_box(), board("open").bounding_box()
    for kind, box in (("touchStart", start), ("touchMove", end), ("touchEnd", None)):
        points = [{"x": box["x"] + 15, "y": box["y"] + 15}] if box else []
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(board("open").locator(".count")).to_have_text("1")


def test_it_follows_keystrokes_and_other_people(page, board, ada):
    page.locator("#q").press_sequentially("crash")
    expect(page.locator(".row")).to_have_count(1)
    actions.edit_item(ada, Item.objects.get(number=2), status="closed")
    expect(board("closed").locator(".row")).to_have_count(1)
    expect(page.locator("#q")).to_be_focused()


def test_any_field_is_two_choices_away(page, item, ada):
    actions.define_field(ada, item.project, "sprint")
    page.reload()
    page.keyboard.type("fspr\n12\nD2027-03-01\n")
    expect(page.locator("#due-value")).to_contain_text("1 Mar")
    assert Item.objects.get().fields == {"sprint": "12"}


def test_boxes_are_ticked_faster_than_they_are_saved(page, item, jeff):
    actions.edit_item(jeff, item, description="- [ ] One\n- [ ] Two\n- [ ] Three")
    page.reload()
    delay(page)
    for name in ("One", "Three", "Two", "One"):
        page.get_by_role("checkbox", name=name).click()
    expect(page.locator(".checklist-progress")).to_contain_text("2 of 3")
    expect(page.get_by_role("checkbox", name="One")).to_be_focused()
    assert Item.objects.get().description == "- [ ] One\n- [x] Two\n- [x] Three"


def test_sub_items_are_typed_one_after_another(page, item):
    delay(page)
    page.keyboard.type("nFirst\n")
    expect(page.locator("#sub-items")).to_contain_text("0 of 1")
    page.keyboard.type("Second\n")
    expect(page.locator("#sub-items")).to_contain_text("0 of 2")
    assert [child.title for child in item.children.order_by("pk")] == ["First", "Second"]


def test_a_new_item_follows_its_project_and_type(page, item, ada):
    item.project.templates = {"bug": "Steps:", "task": "Why?"}
    item.project.save()
    actions.define_field(ada, item.project, "sprint")
    page.goto("/items/new?project=PUB")
    text, sprint = page.get_by_role("textbox", name="Description"), page.locator(".custom-field")
    expect(sprint).to_be_hidden()
    page.get_by_label("Project").select_option("WEB")
    expect(sprint).to_be_visible()
    page.get_by_label("Type").select_option("task")
    expect(text).to_have_value("Why?")
    text.fill("Mine")
    page.get_by_label("Type").select_option("bug")
    expect(text).to_have_value("Mine")
