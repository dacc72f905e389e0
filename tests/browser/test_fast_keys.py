"""Keys and clicks that do not wait for replies, which take 200 ms, reach what was meant."""

import re
from urllib.parse import quote_plus

import pytest
from playwright.sync_api import expect

from tests.browser.network import PAUSE, delay, held, intercept
from tests.browser.test_searching import tick
from tracker import actions
from tracker.models import Item

BY_KEY = "?q=is:open+sort:key-asc+"
SEARCH = re.compile(r"/\?q=")


@pytest.fixture
def start(page, sign_in, jeff, make_item):
    def start(url, count=0):
        for number in range(1, count + 1):
            make_item(f"Fault {number}")
        sign_in(page, jeff)
        page.goto(url)
        delay(page)

    return start


def numbers(**conditions):
    return sorted(Item.objects.filter(**conditions).values_list("number", flat=True))


@pytest.mark.parametrize("gap", [0, 130])
def test_keys_follow_a_walk_and_undo_outlasts_its_steps(page, start, gap):
    start(f"/items/WEB-1{BY_KEY}", 5)
    page.keyboard.type("jejjejpl\n", delay=gap)
    expect(page.locator("#priority-value")).to_have_text("Low")
    assert (numbers(status="closed"), numbers(priority="low")) == ([2, 4], [5])
    assert numbers(labels__isnull=False) == []
    page.keyboard.type("zz", delay=gap)
    expect(page.locator(".toast")).to_have_text("WEB-4: closed. Undone.")
    assert (numbers(status="closed"), numbers(priority="low")) == ([2], [])


def test_an_item_that_has_gone_or_fails_to_load_harms_no_other(page, start, make_item):
    deleted = [make_item(title) for title in ("First", "Deleted", "Third")][1]
    start("/items/WEB-1?q=sort:created-asc+")
    expect(page.locator(".walk-position")).to_have_text("1 of 3")
    deleted.delete()
    page.keyboard.type("j")
    expect(page.locator("#frame")).to_contain_text("has been deleted")
    page.keyboard.type("eje")
    expect(page.locator(".toast.error")).to_contain_text("WEB-2 was not changed")
    expect(page.locator("#status-value")).to_have_text("Closed")
    with held(page, re.compile("/items/WEB-1"), then="abort"):
        page.keyboard.type("krMine")
    page.keyboard.press("Escape")
    expect(page.get_by_text("This was not saved: Mine")).to_be_visible()
    assert numbers(status="closed") == [3]


def paste(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("Control+v")


@pytest.mark.parametrize("url", [f"/{BY_KEY}#WEB-3", f"/items/WEB-3{BY_KEY}"])
def test_pastes_reach_the_input_and_the_item_that_they_were_meant_for(page, start, url):
    start(url, 7)
    delay(page, 600)
    for _ in range(3):
        page.keyboard.press("d")
        paste(page, "WEB-2")
        page.keyboard.type("\nj")
    page.keyboard.type("lui\njm")
    paste(page, "v3.1")
    page.keyboard.type("\nr")
    paste(page, "Pasted")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".comment-body")).to_have_text("Pasted")
    assert numbers(duplicate_of__number=2) == [3, 4, 5]
    assert (numbers(labels__name="ui"), numbers(milestone__name="v3.1")) == ([6], [7])


def test_going_back_to_a_list_keeps_the_place_and_z_keeps_to_the_last_change(page, start):
    start(f"/{BY_KEY}#WEB-2", 4)
    page.keyboard.type("\neuj\nejsnew\nz")
    expect(page.locator(".toast.info")).to_contain_text("WEB-4: no change was needed.")
    assert numbers(status="closed") == [2, 3]


def test_z_does_not_reach_past_a_change_that_it_cannot_undo(page, start):
    start(f"/{BY_KEY}#WEB-1", 2)
    page.keyboard.type("ejwz")
    expect(page.locator(".toast.info")).to_contain_text("nothing to undo there")
    assert numbers(status="closed") == [1]


def test_a_boards_keys_do_not_depend_on_replies_or_on_others(page, start, ada):
    start("/board?q=is:open+sort:key-asc+", 6)
    page.keyboard.type("j>j>jsopen\n>je")
    expect(page.locator("#WEB-4")).to_have_count(0)
    assert (numbers(status="open"), numbers(status="in_progress")) == ([1, 2], [3])
    actions.edit_item(ada, Item.objects.get(number=6), status="qa")
    expect(page.locator("[data-value=qa] #WEB-6")).to_be_visible()
    page.keyboard.type("je")
    expect(page.locator("#WEB-5")).to_have_count(0)
    assert numbers(status="closed") == [4, 5]


def test_a_title_is_not_edited_from_a_version_that_is_out_of_date(page, start, ada):
    start(f"/{BY_KEY}#WEB-1", 1)
    actions.edit_item(ada, Item.objects.get(), title="Theirs")
    with held(page, re.compile("frame=")):
        for key in ("t", "End", "Backspace", "Enter", "e"):
            page.keyboard.press(key)
    expect(page.locator(".toast.error")).to_contain_text("it has become “Theirs”")
    assert numbers(title="Theirs", status="new") == [1]


def test_an_editor_that_back_has_hidden_comes_back_for_its_key(page, start):
    start(f"/{BY_KEY}#WEB-1", 1)
    page.keyboard.type("\ntabc")
    title = page.get_by_role("textbox", name="Title", exact=True)
    expect(title).to_have_value("abcFault 1")
    page.go_back()
    page.keyboard.type("tthe ")
    expect(title).to_have_value("the abcFault 1")
    assert numbers(status="closed") == []


def test_a_composed_text_is_finished_before_its_field_is_exchanged(page, start):
    start(f"/{BY_KEY}#WEB-1", 1)
    session = page.context.new_cdp_session(page)
    page.keyboard.press("r")
    session.send(
        "Input.imeSetComposition", {"text": "にほ", "selectionStart": 2, "selectionEnd": 2}
    )
    expect(page.locator("#new-comment")).to_be_attached()
    session.send("Input.insertText", {"text": "日本"})
    expect(page.locator("#new-comment")).to_have_value("日本")
    expect(page.locator("#new-comment")).to_be_focused()


def test_keys_carry_on_from_the_box_to_rows_items_and_forms(page, start):
    start("/", 4)
    page.keyboard.type("fault sort:key-asc \nej\njpl\nue")
    expect(page.locator("#WEB-3 [aria-label=Closed]")).to_be_visible()
    assert (numbers(status="closed"), numbers(priority="low")) == ([1, 3], [3])
    page.keyboard.type("jcSlow sale")
    expect(page.get_by_label("Title")).to_have_value("Slow sale")
    page.go_back()
    expect(page.locator(".row")).to_have_count(4)
    assert numbers(status="closed") == [1, 3]


def test_keys_follow_the_list_across_pages_and_a_selection_ends_with_its_edit(page, start):
    start(f"/{BY_KEY}#WEB-1", 56)
    page.keyboard.type("xe]ph\n]e")
    expect(page.locator(".row.gone .key")).to_have_text("WEB-27")
    assert (numbers(status="closed"), numbers(priority="high")) == ([1, 27], [26])
    page.keyboard.type("j" * 25 + "e")
    expect(page.locator(".row.gone .key")).to_have_text("WEB-52")
    page.keyboard.type("jx[")
    expect(page.locator("#selected")).to_have_text("1 selected, 1 not on this page")


def test_enter_in_a_picker_takes_the_name_typed(page, start, make_item, jeff):
    item = make_item("Fault", labels=["build"])
    actions.edit_item(jeff, item, milestone="1.2.1")
    start("/items/WEB-1")
    page.keyboard.type("lui\nm1.2\n")
    expect(page.locator("#milestone-value")).to_have_text("1.2")
    expect(page.locator("#labels-value .chip")).to_have_text(["build", "ui"])
    page.keyboard.type("lui")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("ux\nl")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("\nlu\nph\n")
    expect(page.locator("#priority-value")).to_have_text("High")
    expect(page.locator("#labels-value .chip")).to_have_text(["ui", "ux"])
    expect(page.locator(".toast.error")).to_contain_text("WEB-1 was not changed. “u” could be")


def test_ticks_sorts_and_typing_all_reach_the_query_and_its_links(page, start, make_item):
    for status in ("open", "qa", "closed"):
        make_item("Nginx crash", status=status, labels=["a", "b", "c"])
    start("/?q=label:a+label:b+")
    box = page.get_by_role("combobox", name="Search")

    with held(page, SEARCH):
        tick(page, "Status", "Open").click()
        box.press("End")
        page.keyboard.type('"nginx c')
    expect(box).to_have_value('label:a label:b status:open "nginx c')

    with held(page, SEARCH):
        box.fill("status:qa label:a label:b ")
        tick(page, "Status", "Closed").click()
    expect(box).to_have_value("status:qa,closed label:a label:b ")

    page.locator(".sort summary").click()
    page.evaluate("""() => {
        for (const control of ["[name=label][value=c]", "[value=qa]", "[value=key-asc]"])
            document.querySelector(control).click()
    }""")
    query = "status:closed label:a label:b label:c sort:key-asc "
    expect(box).to_have_value(query)

    page.get_by_label("More actions").click()
    with page.expect_download() as download:
        page.evaluate("""() => {
            document.querySelector("[value=open]").click();
            document.querySelector("[href*='format=csv']").click();
        }""")
    assert quote_plus("status:closed,open ") in download.value.url

    with held(page, SEARCH):
        box.fill("crash")
        for link in page.locator("a[data-with-query]").all():
            assert "q=crash" in link.get_attribute("href")
    box.press_sequentially("es")
    page.get_by_role("link", name="Save").click()
    expect(page.get_by_label("Query")).to_have_value("crashes")


def test_a_tick_low_in_the_sidebar_stays_under_the_pointer(page, start, make_item):
    for number in range(25):
        make_item("Fault", labels=[f"area-{number % 6}"])
    page.set_viewport_size({"width": 1280, "height": 500})
    start("/")
    page.mouse.wheel(0, 400)
    project = tick(page, "Project", "WEB")
    project.scroll_into_view_if_needed()
    top = project.bounding_box()["y"]
    project.click()
    expect(page.locator("#q")).to_have_value("project:WEB ")
    assert project.bounding_box()["y"] == top


def test_a_failed_search_leaves_stale_rows_out_of_reach_and_retries(page, start):
    start("/?q=fault#WEB-2", 2)
    intercept(page, SEARCH, lambda route: route.fulfill(status=502, content_type="text/html"))
    page.locator("#q").fill("#1")
    expect(page.get_by_text("These results are out of date")).to_be_visible()
    expect(page.locator(".toast.error")).to_contain_text("error 502")
    expect(page.locator("#total")).to_be_hidden()
    expect(page.locator("#view")).to_have_js_property("inert", True)
    page.wait_for_timeout(PAUSE)
    page.keyboard.press("Escape")
    page.keyboard.type("je")
    page.unroute(SEARCH)
    expect(page.locator("#total")).to_have_text("1 item")
    expect(page.locator("#total")).to_be_visible()
    expect(page.locator(".toast.error")).to_have_count(0)
    assert numbers(status="closed") == []
