import re

import pytest
from playwright.sync_api import expect

from tracker.models import Item


@pytest.fixture
def listing(page, sign_in, jeff, make_item):
    """Thirty new items, WEB-30 on top, with the first row current."""
    for number in range(1, 31):
        make_item(f"Fault {number}")
    sign_in(page, jeff)
    page.goto("/?q=fault")
    page.keyboard.press("/")
    page.keyboard.press("End")
    page.keyboard.type(" is:open ")
    page.keyboard.press("Enter")
    expect_current(page, 30)


def expect_current(page, number):
    expect(page.locator(f"#WEB-{number}.current .title")).to_be_focused()


def choose(page, key, text):
    page.keyboard.press(key)
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_ten_items_are_triaged_from_the_keyboard_alone(page, listing):
    for _ in range(5):
        choose(page, "a", "jeff")
        choose(page, "p", "high")
        choose(page, "l", "triaged")
        page.keyboard.type("jej")
    expect(page.locator(".row.gone")).to_have_count(5)
    expect(page.locator("#total")).to_have_text("25 items")
    expect(page.get_by_role("link", name="Mine")).to_have_text("Mine 5")
    expect_current(page, 20)
    kept = Item.objects.filter(owner__username="jeff", priority="high", labels__name="triaged")
    assert {item.number for item in kept} == {30, 28, 26, 24, 22}
    assert {item.number for item in Item.objects.filter(status="closed")} == {29, 27, 25, 23, 21}


def test_back_returns_to_the_same_row(page, listing):
    page.keyboard.type("jj")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("/items/WEB-28"))
    page.go_back()
    expect_current(page, 28)
    page.keyboard.press("j")
    expect_current(page, 27)


def test_moving_past_the_end_turns_the_page_and_skips_nothing(page, listing):
    page.keyboard.type("e")
    expect(page.locator(".row.gone")).to_have_count(1)
    page.keyboard.type("j" * 25)
    expect_current(page, 5)
    page.keyboard.press("j")
    expect_current(page, 4)
    page.keyboard.press("k")
    expect_current(page, 5)


def test_keys_act_on_the_selection(page, listing):
    expect(page.get_by_role("form", name="Selected rows")).to_be_hidden()
    page.keyboard.type("xjjx")
    expect(page.get_by_text("2 selected")).to_be_visible()
    page.keyboard.press("e")
    expect(page.locator(".row.gone .key")).to_have_text(["WEB-30", "WEB-28"])
    page.get_by_role("link", name="Undo").click()
    expect(page.locator(".row.gone")).to_have_count(0)


def test_bulk_edit_takes_the_selection_across_pages(page, listing):
    page.get_by_label("Select WEB-30").click()
    page.get_by_label("Select WEB-28").click(modifiers=["Shift"])
    page.keyboard.press("]")
    expect_current(page, 5)
    page.keyboard.type("xb")
    expect(page.get_by_role("heading", name="Edit 4 items")).to_be_visible()


def test_bulk_edit_takes_every_match_when_nothing_is_selected(page, listing):
    page.keyboard.press("x")
    page.keyboard.press("Escape")
    page.keyboard.press("b")
    expect(page.get_by_role("heading", name="Edit 30 items")).to_be_visible()


def test_the_keys_are_listed_and_c_creates(page, listing):
    page.keyboard.press("?")
    shown = page.get_by_role("dialog", name="Keyboard shortcuts").locator("kbd")
    assert {*"/jkxcalpe?", "Enter"} < set(shown.all_text_contents())
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    expect(page).to_have_url(re.compile("/items/new"))


def test_a_search_is_saved_into_the_sidebar(page, listing):
    page.get_by_role("link", name="Save").click()
    page.get_by_label("Name").fill("Open faults")
    page.keyboard.press("Enter")
    expect(page.locator("#saved [aria-current]")).to_have_text("Open faults 30")


def test_reports_are_triaged_in_the_pane_without_leaving_the_list(page, sign_in, jeff, make_item):
    for title in ("Card declined at checkout", "Checkout card form hangs", "Card checkout slow"):
        make_item(title, labels=["payments"], status="open")
    for title in ("Logo is blurred", "My card was declined at checkout", "Checkout wants a card"):
        make_item(title)
    sign_in(page, jeff)
    page.goto("/")
    page.get_by_role("link", name="Triage").click()
    pane = page.get_by_role("region", name="Current item")
    expect(pane.get_by_role("heading", level=1)).to_have_text("Checkout wants a card")
    expect(pane.get_by_role("button", name="Add payments")).to_be_visible()
    page.keyboard.type("yj1jrWhich page?")
    page.keyboard.press("Control+Enter")
    expect(pane.locator(".comment-body")).to_have_text("Which page?")
    expect(page.locator(".row.gone")).to_contain_text("Duplicate of WEB-1")
    assert Item.objects.get(number=6).labels.get().name == "payments"
    page.locator("#WEB-6 .title").click()
    expect(pane.locator("#labels-value")).to_have_text("payments")
    expect(page).to_have_url(re.compile(r"/\?q=status"))


@pytest.mark.parametrize(
    ("text", "address"),
    [("milest", "/milestones"), ("web-7", "/items/WEB-7"), ("website", "q=project%3AWEB")],
)
def test_ctrl_k_goes_to_a_page_an_item_or_a_project(page, listing, text, address):
    page.goto("/projects")
    choose(page, "Control+k", text)
    expect(page).to_have_url(re.compile(address))


def test_ctrl_k_shows_an_actions_key_and_does_it(page, listing):
    page.keyboard.press("Control+k")
    page.keyboard.type("prior")
    expect(page.get_by_role("option").first).to_have_text("Set the priorityp")
    page.keyboard.type("\nlow\n")
    expect(page.locator(".toast")).to_contain_text("WEB-30: priority set to Low")


def test_a_new_item_follows_the_query_and_a_list_is_copied(page, listing):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.keyboard.type("/project:WEB label:ui \ncBlurred")
    page.keyboard.press("Tab")
    page.keyboard.type("On a phone")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#labels-value")).to_have_text("ui")
    expect(page.locator("#item-description")).to_have_text("On a phone")
    page.keyboard.type("/label:ui \n")
    expect_current(page, 31)
    choose(page, "Control+k", "markdown")
    expect(page.locator(".toast")).to_have_text("Copied as Markdown.")
    assert page.evaluate("navigator.clipboard.readText()").endswith("/items/WEB-31) Blurred\n")
