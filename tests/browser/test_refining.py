"""The model's rows arrive after a keystroke's, and move nothing that someone is about to use."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.network import held

QUERY = "the monthly bill is emailed two times"
REFINEMENT = re.compile(r"/\?(?!.*caret).*q=")
BY_WORDS, BY_MEANING = ["PUB-2"], ["PUB-1", "PUB-2"]


@pytest.fixture
def box(page, make_item, public_project, meaning):
    make_item("Each invoice is sent twice", project=public_project)
    padding = " The build runner keeps its compiler cache on a disk." * 9
    scattered = f"{padding} ".join(QUERY.split())
    make_item("Runner notes", description=scattered, project=public_project)
    meaning()
    page.goto("/")
    return page.get_by_role("combobox", name="Search")


def expect_rows(page, keys):
    expect(page.locator(".row .key")).to_have_text(keys)


def test_they_replace_the_rows_at_a_pause(page, box):
    with held(page, REFINEMENT):
        box.fill(QUERY)
        expect_rows(page, BY_WORDS)
    expect_rows(page, BY_MEANING)
    expect(page).not_to_have_url(re.compile("rank="))
    expect(box).to_be_focused()


@pytest.mark.parametrize("how", ["pointer", "pointer leaving", "keys"])
def test_they_are_only_offered_while_a_row_is_in_use(how, page, box):
    with held(page, REFINEMENT):
        box.fill(QUERY)
        expect_rows(page, BY_WORDS)
        if how != "keys":
            page.locator(".row").hover()
        else:
            box.blur()
            page.keyboard.press("j")
    expect(page.locator("#refine")).to_be_visible()
    expect_rows(page, BY_WORDS)
    if how == "pointer":
        page.locator("#refine").dblclick()
    elif how == "pointer leaving":
        box.hover()
    else:
        page.keyboard.press(".")
    expect_rows(page, BY_MEANING)
    expect(page.locator(".row.current .key")).to_have_text(BY_WORDS if how == "keys" else [])


def test_a_quick_enter_goes_to_the_best_row(page, box):
    box.fill(QUERY)
    page.keyboard.type("\njk\n")
    expect(page).to_have_url(re.compile("/items/PUB-1"))


def test_a_late_or_lost_reply_changes_nothing(page, box):
    with held(page, REFINEMENT, then="abort"):
        box.fill(QUERY)
        expect_rows(page, BY_WORDS)
    page.keyboard.press("Enter")
    expect(page.locator(".row.current .key")).to_have_text(BY_WORDS)
    expect(page.locator(".toast")).to_have_count(0)
