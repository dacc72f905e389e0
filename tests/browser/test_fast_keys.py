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


def test_a_walk_passes_what_has_gone_and_ends_without_harm(
    page, start, make_item, public_project, jeff
):
    make_item("First")
    make_item("Hidden", project=public_project, confidential=True)
    deleted = make_item("Deleted")
    make_item("Last")
    start("/items/WEB-1?q=sort:created-asc+")
    expect(page.locator(".walk-position")).to_have_text("1 of 4")
    deleted.delete()
    jeff.memberships.filter(project=public_project).delete()
    with held(page, re.compile("/items/PUB-1")):
        page.keyboard.type("jeje")
    expect(page.locator(".toast.info")).to_contain_text("were ignored")
    expect(page.locator(".walk-position")).to_have_text("2 of 2")
    assert numbers(status="closed") == [3]

    page.wait_for_timeout(PAUSE)
    with held(page, re.compile("/items/WEB-1"), then="abort"):
        page.keyboard.type("kpl\n")
    expect(page.locator(".toast.error")).to_contain_text("Can’t reach Flyswat")
    expect(page.locator("#picker")).to_be_hidden()

    page.wait_for_timeout(PAUSE)
    page.evaluate("history.back()")
    page.wait_for_url(re.compile("WEB-1"))
    page.keyboard.type("phi\n")
    expect(page.locator("#priority-value")).to_have_text("High")
    expect(page.locator(".toast.error")).to_have_count(0)
    assert numbers(priority__gt="") == [1]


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
    page.keyboard.type("ux\n")
    expect(page.locator("#labels-value .chip")).to_have_text(["build", "ux"])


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
