import pytest
from django.db import connection
from django.urls import reverse
from playwright.sync_api import expect

from tracker.search_index import searcher_for


@pytest.fixture(autouse=True)
def _stale_index(page, sign_in, root, make_item):
    """Two titles that raw SQL has changed behind the index's back."""
    make_item("First"), make_item("Second")
    assert found("first OR second ") == 2
    with connection.cursor() as cursor:
        cursor.execute("UPDATE tracker_item SET title = 'Walrus'")
    assert found("walrus ") == 0
    sign_in(page, root)


def found(query):
    return searcher_for(None).count(query)


def test_reindexing_repairs_the_selected_items(page):
    page.goto(reverse("admin:tracker_item_changelist"))
    page.get_by_role("row", name="WEB-1").get_by_role("checkbox").check()
    page.locator("[name=action]").select_option(label="Reindex selected items")
    page.get_by_role("button", name="Go", exact=True).click()
    expect(page.locator(".messagelist")).to_have_text("Reindexed 1 item.")
    assert found("walrus ") == 1


def test_rebuilding_repairs_every_item(page):
    page.goto(reverse("admin:search_indexstate_changelist"))
    expect(page.get_by_role("row", name="In the index")).to_contain_text("2")
    with page.expect_navigation():
        page.get_by_role("button", name="Rebuild").click()
    # The button gives way to a progress bar, and returns when the rebuild is over.
    expect(page.get_by_role("button", name="Rebuild")).to_be_visible()
    assert found("walrus ") == 2
