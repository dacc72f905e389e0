"""Questions, long pastes and the views of one query, as a browser has them."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.network import delay, held, intercept

LOG = "12:00 INFO served /a/b/c in 4 ms " * 5_000 + "FatalError: checkout took a minute at pay.js:4"


@pytest.fixture
def box(page, item):
    page.goto("/")
    expect(box := page.get_by_role("combobox", name="Search")).to_be_focused()
    return box


def test_tab_takes_a_reading_even_before_it_has_come(page, box):
    delay(page)
    page.keyboard.type("unassigned bugs about checkout")
    page.keyboard.press("Tab")
    expect(box).to_have_value("no:owner type:bug checkout")
    expect(box).to_be_focused()
    expect(page.locator("#sidebar").get_by_role("checkbox", name="Bug")).to_be_checked()
    expect(page.locator("#reading")).to_be_hidden()
    page.go_back()
    expect(box).to_have_value("unassigned bugs about checkout")


def test_enter_leaves_a_reading_on_offer(page, box):
    box.fill("open bugs")
    box.press("Enter")
    expect(page.locator("#reading")).to_contain_text("is:open type:bug 1 item")
    expect(box).to_have_value("open bugs")
    box.blur()
    page.keyboard.press("i")
    expect(page.locator(".row")).to_have_count(1)


def test_a_long_paste_gives_way_to_its_telling_part(page, box):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    intercept(page, "**/shorten", lambda route: route.abort(), times=1)
    box.fill(LOG)
    expect(page.locator(".stale-notice")).to_be_visible()
    expect(box).to_have_value(re.compile("^INFO served .{0,100}FatalError"))
    expect(page.locator(".toast")).to_contain_text("most telling part")
    expect(page.locator("#view")).to_have_attribute("data-query", box.input_value())
    assert max(map(len, addresses)) < 1_000

    box.fill(LOG * 9)
    expect(page.locator(".toast.error")).to_contain_text("200,000")
    box.fill("checkout")
    expect(page.locator(".toast.error")).to_have_count(0)


def test_what_is_typed_after_a_long_paste_stays(page, box):
    with held(page, "**/shorten"):
        box.fill(LOG)
        page.keyboard.type(" -android zebra")
    expect(box).to_have_value(re.compile("^INFO .{0,200} -android zebra$"))


def test_a_board_of_exact_matches_stays_so(page, item, make_item):
    make_item("Checkout is slow for guests")
    page.goto("/board?q=checkout is slow for guests")
    page.get_by_role("link", name="Exact only").click()
    expect(page.locator(".row")).to_have_count(1)
    make_item("Checkout is slow for guests again")
    expect(page.locator("#summary")).to_contain_text("2 items Show close matches")


def test_a_chart_follows_the_querys_group_and_is_saved_with_its_choices(page, item):
    page.goto("/insights?q=group:owner+")
    expect(by := page.get_by_label("Group by")).to_have_value("owner")
    by.select_option("type")
    expect(page.locator("#q")).to_have_value("group:type ")
    page.get_by_label("Step").select_option("year")
    expect(page.locator("#flow-heading")).to_contain_text("per year")
    page.get_by_role("link", name="Save", exact=True).click()
    page.get_by_label("Name").fill("Yearly")
    page.get_by_role("button", name="Save").click()
    page.goto("/")
    page.get_by_role("link", name="Yearly").first.click()
    expect(page.locator("#groups-heading")).to_have_text("Items by type")
    expect(page.locator("#flow-heading")).to_contain_text("per year")
