import re

import pytest
from playwright.sync_api import expect

from search import CatchingUp
from search.searcher import Searcher
from tests.browser.network import intercept
from tracker.models import Comment


@pytest.fixture
def items(make_item, public_project, jeff):
    def make(title, **fields):
        return make_item(title, project=public_project, **fields)

    return [
        make("Nginx timeout", status="open", owner=jeff, labels=["ops"], priority="low"),
        make("Nginx crash", status="qa", labels=["ui"], priority="high"),
        make("Login crash", status="closed", priority="high"),
        make("导出报表失败"),
    ]


@pytest.fixture
def box(page, items):
    page.goto("/")
    box = page.get_by_role("combobox", name="Search")
    expect(box).to_be_focused()
    return box


def expect_rows(page, *numbers):
    expect(page.locator(".row .key")).to_have_text([f"PUB-{number}" for number in numbers])


def tick(page, facet, name):
    return page.get_by_role("group", name=facet).get_by_role("checkbox", name=name)


def test_a_keystroke_comes_compressed(page, box):
    with page.expect_response(re.compile(r"\?q=n")) as reply:
        box.press("n")

    assert reply.value.headers["content-encoding"] in ("zstd", "gzip")
    expect(page.locator("#total")).to_have_text("2 items")


def test_typing_refreshes_everything_but_the_box(page, box):
    box.press_sequentially("nginx cra")
    expect_rows(page, 2)
    expect(page.locator("#total")).to_have_text("1 item")
    expect(page.locator("#facet-label")).to_have_text("ui 1")
    expect(page).to_have_url(re.compile(r"/\?q=nginx\+cra$"))
    for _ in "nginx cra":
        page.keyboard.press("ArrowLeft")
    page.keyboard.type("-")
    expect_rows(page, 3)
    expect(box).to_be_focused()
    assert box.evaluate("box => box.selectionStart") == 1


def test_the_newest_request_wins(page, box):
    held = []
    intercept(page, re.compile(r"q=login"), lambda route: held.append(route))
    with page.expect_request(re.compile(r"q=login")):
        box.fill("login")
    box.fill("timeout")
    expect_rows(page, 1)
    held[0].continue_()
    page.wait_for_load_state("networkidle")
    expect_rows(page, 1)


def compose(keyboard, text):
    caret = {"selectionStart": len(text), "selectionEnd": len(text)}
    keyboard.send("Input.imeSetComposition", {"text": text, **caret})


def test_only_the_finished_text_of_an_input_method_is_searched(page, box):
    keyboard, asked = page.context.new_cdp_session(page), []
    page.on("request", lambda request: asked.append(request.url))
    compose(keyboard, "bao")
    for key in ("ArrowDown", "Escape", "Enter"):  # Each is for the list of candidates.
        taken = {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229}
        keyboard.send("Input.dispatchKeyEvent", taken)
    keyboard.send("Input.insertText", {"text": "报表"})
    expect_rows(page, 4)
    expect(box).to_have_value("报表")
    assert not any("bao" in url for url in asked)
    # Safari sends the key that ends a composition after that end.
    keyboard.send("Input.dispatchKeyEvent", taken | {"key": "Escape"})
    expect(box).to_be_focused()


def test_a_korean_syllable_is_searched_while_it_is_composed(page, box):
    compose(page.context.new_cdp_session(page), "앱")
    expect_rows(page)


def test_pasted_lines_are_searched(page, box):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('login\\ncrash')")
    box.press("ControlOrMeta+v")
    expect_rows(page, 3)


def test_ticking_writes_the_query_and_typing_ticks(page, box):
    tick(page, "Status", "Open").check()
    tick(page, "Status", "QA").check()
    expect(box).to_have_value("status:open,qa ")
    expect(tick(page, "Status", "QA")).to_be_focused()
    tick(page, "Owner", "No owner").check()
    expect_rows(page, 2)
    box.fill("status:closed ")
    expect(tick(page, "Status", "Closed")).to_be_checked()
    expect(tick(page, "Status", "QA")).not_to_be_checked()


def test_ticks_faster_than_the_server_all_count(page, box):
    page.evaluate("""() => {
        for (const value of ["qa", "closed", "high"])
            document.querySelector(`[value=${value}]`).click()
    }""")
    expect(box).to_have_value("status:qa,closed priority:high ")


def test_a_long_list_is_narrowed_as_you_type(page, box):
    page.get_by_label("Find labels").press_sequentially("op")
    expect(page.locator("#facet-label")).to_have_text("ops 1")
    expect(page.get_by_label("Find labels")).to_be_focused()


def test_back_forward_and_reload_restore_each_view(page, box):
    box.press_sequentially("crash")
    expect_rows(page, 3, 2)
    tick(page, "Status", "QA").check()
    expect_rows(page, 2)
    page.go_back()
    expect(box).to_have_value("crash")
    expect_rows(page, 3, 2)
    page.go_back()
    expect_rows(page, 4, 3, 2, 1)
    page.go_forward()
    page.reload()
    expect(box).to_have_value("crash")
    expect_rows(page, 3, 2)


def test_the_sort_menu_builds_several_columns(page, box):
    page.locator(".sort summary").click()
    page.get_by_role("button", name="Priority", exact=True).click()
    page.get_by_role("button", name="Then by key").click()
    expect(box).to_have_value("sort:priority-desc,key-asc ")
    expect_rows(page, 2, 3, 1, 4)
    page.get_by_role("button", name="Key lowest first").click()
    expect_rows(page, 3, 2, 1, 4)


def test_tab_completes_fields_people_and_words(page, box):
    for start, whole in (
        ("own", "owner:"),
        ("je", "owner:jeff "),
        ("timeo", "owner:jeff timeout "),
    ):
        page.keyboard.type(start)
        page.keyboard.press("Tab")
        expect(box).to_have_value(whole)
    expect_rows(page, 1)


def test_a_saved_search_is_recounted_after_an_edit(page, items, make_item, sign_in, jeff):
    make_item("Private")
    sign_in(page, jeff)
    page.goto("/")
    page.get_by_role("link", name="Unowned").click()
    expect(page.locator("#total")).to_have_text("3 items")
    page.locator("#WEB-1 .title").press("e")
    expect(page.locator("#saved [aria-current]")).to_have_text("Unowned 2")
    expect(page.locator(".row.gone .key")).to_have_text("WEB-1")


def test_the_syntax_is_one_key_away(page, box):
    box.press("F1")
    expect(page.get_by_role("heading", name="Query syntax")).to_be_visible()
    box.press("Escape")
    expect(page.get_by_role("heading", name="Query syntax")).to_be_hidden()
    expect(box).to_be_focused()


def test_a_deep_match_gets_its_snippet(page, box, items):
    Comment.objects.create(item=items[0], body="Lorem ipsum. " * 30_000 + "deadlock")
    box.fill("deadlock")
    expect(page.locator(".snippet mark")).to_have_text("deadlock")


def test_results_return_by_themselves_after_an_outage(page, box, monkeypatch):
    def fail(*args, **kwargs):
        raise CatchingUp

    monkeypatch.setattr(Searcher, "search", fail)
    box.fill("login")
    expect(page.get_by_role("heading", name="Search is catching up")).to_be_visible()
    monkeypatch.undo()
    expect_rows(page, 3)


def test_a_click_on_a_bar_filters(page, box):
    box.fill("crash ")
    expect_rows(page, 3, 2)
    page.get_by_label("Views of this search").get_by_role("link", name="Insights").click()
    page.get_by_label("Group by").select_option("label")
    page.get_by_role("link", name="ui", exact=True).click()
    expect(box).to_have_value("crash label:ui ")
    page.go_back()
    expect(page.get_by_role("heading", name="Items by label")).to_be_visible()


def test_a_phone_has_the_filters_in_a_drawer(page, box):
    page.set_viewport_size({"width": 360, "height": 740})
    expect(tick(page, "Status", "QA")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("button", name="Filters").click()
    tick(page, "Status", "QA").check()
    page.get_by_role("button", name="Done").click()
    expect_rows(page, 2)


def test_it_works_without_javascript(browser, live_server, sign_in, items, jeff):
    with browser.new_context(base_url=live_server.url, java_script_enabled=False) as context:
        sign_in(page := context.new_page(), jeff)
        page.goto("/")
        box = page.get_by_role("combobox", name="Search")
        box.fill("nginx ")
        box.press("Enter")
        expect_rows(page, 2, 1)
        page.locator(".sort summary").click()
        page.get_by_role("button", name="Key", exact=True).click()
        expect_rows(page, 1, 2)
        tick(page, "Status", "QA").check()
        page.get_by_role("button", name="Apply status").click()
        expect(box).to_have_value("nginx status:qa sort:key-asc ")
        page.get_by_label("Select PUB-2").check()
        page.get_by_role("button", name="Bulk edit").click()
        expect(page.get_by_role("heading", name="Edit 1 item")).to_be_visible()


def test_a_patched_page_equals_a_reloaded_one(page, box):
    def shown():
        parts = page.locator("#view, #sort-menu, .choices")
        return parts.evaluate_all("""parts => parts.map(part => [
            part.innerHTML.replace(/>\\s+</g, "><").trim(),
            [...part.querySelectorAll(":checked")].map(tick => tick.value)])""")

    tick(page, "Label", "ops").check()
    expect(box).to_have_value("label:ops ")  # Or the tick would join the next text.
    for query in (
        "crash label:ui",
        "status:opne x",
        "报表",
        "zebra",
        "nginx sort:key-asc label:ui,ops",
    ):
        box.fill(query)
        expect(page.locator("#view")).to_have_attribute("data-query", query)
    expect(page).to_have_url(re.compile("ops$"))
    patched = shown()
    page.reload()
    assert shown() == patched


def test_rows_below_the_fold_are_drawn_once_the_typing_stops(page, box, make_item, public_project):
    for _ in range(20):
        make_item("Zebra", project=public_project)
    box.press_sequentially("zebra")
    expect(page.locator(".row")).to_have_count(20)
    expect(page.locator(".row .title").last).to_be_visible()


def test_a_failed_request_is_reported_and_the_next_one_works(page, box):
    intercept(page, re.compile(r"q=login"), lambda route: route.abort())
    box.fill("login")
    expect(page.locator(".toast")).to_contain_text("Can’t reach Flyswat")
    expect(box).to_have_value("login")
    box.fill("timeout")
    expect_rows(page, 1)


def test_an_expired_sign_in_is_reported(page, box, sign_in, jeff):
    sign_in(page, jeff)
    page.reload()
    page.context.clear_cookies()
    box.fill("login")
    expect(page.locator(".toast")).to_contain_text("You are signed out")
    expect_rows(page, 3)
