"""What only a browser can tell: whether things fit, and where they stand."""

from datetime import UTC, datetime

from playwright.sync_api import expect

from tracker.models import Item

CUT_MARKS = """marks => marks.filter(mark => {
    const own = mark.getBoundingClientRect();
    const line = mark.closest(".title, .snippet").getBoundingClientRect();
    return own.right > line.right + 1 || own.bottom > line.bottom + 1;
}).length"""
CRUSHED = """chips => chips.filter(chip => {
    const [own, all] = [chip, chip.parentElement].map(e => e.getBoundingClientRect());
    return own.width && own.top < all.bottom && chip.scrollWidth > chip.clientWidth;
}).length"""


def test_matches_and_labels_stay_readable_at_every_width(page, sign_in, jeff, make_item):
    words = "the `list` of rows is drawn again " * 4
    make_item(f"When {words} a java.lang.NullPointerException follows", labels=["android", "qe"])
    make_item(
        "Crash", description=f"{'W' * 25}.NullPointerException {words}", labels=["regression"]
    )
    sign_in(page, jeff)
    page.goto("/?q=NullPointerException")
    expect(page.locator(".row mark")).to_have_count(2)
    assert page.locator(".title *:not(mark, code)").count() == 0  # So only its end can be cut.
    for width in (1280, 950, 740, 360):
        page.set_viewport_size({"width": width, "height": 740})
        assert page.locator(".snippet mark").evaluate_all(CUT_MARKS) == 0, width
        assert page.locator(".row .chip").evaluate_all(CRUSHED) == 0, width


def test_a_phone_keeps_the_words_in_sight_and_counts_the_filters(page, item):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/?q=checkout is slow")
    page.get_by_role("button", name="Filters").click()
    for name in ("New", "Bug", "No priority", "No owner"):
        page.locator("#sidebar").get_by_role("checkbox", name=name).click()
    expect(page.locator("#filter-count")).to_have_text("4")
    hidden = "box => box.scrollWidth - box.clientWidth - box.scrollLeft"
    assert page.locator("#q").evaluate("box => box.scrollLeft") > 100
    assert page.locator("#q").evaluate(hidden) <= 1


def test_a_phone_shows_likely_duplicates_before_the_create_button(page, item):
    page.set_viewport_size({"width": 360, "height": 740})
    page.keyboard.type("cSlow checkout")
    likely, create = page.locator("#similar a"), page.get_by_role("button", name="Create item")
    assert likely.bounding_box()["y"] < create.bounding_box()["y"]


def test_a_first_page_counts_months_in_the_browsers_zone(
    browser, live_server, make_item, public_project
):
    make_item("Late", project=public_project)
    Item.objects.update(created=datetime(2020, 1, 31, 20, tzinfo=UTC))
    with browser.new_context(base_url=live_server.url, timezone_id="Asia/Tokyo") as context:
        page = context.new_page()
        page.goto("/insights?step=month")
        expect(page.get_by_role("link", name="Feb 2020: 1 created")).to_be_attached()
        context.clear_cookies()
        page.goto("/items/PUB-1")
        expect(page.locator(".item-byline time")).to_have_text("1 Feb 2020")
