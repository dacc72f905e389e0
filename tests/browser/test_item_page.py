import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_triage import choose
from tracker import actions
from tracker.models import Item


@pytest.mark.parametrize(
    ("field", "typed", "shown"),
    [
        ("status", "prog", "In progress"),
        ("priority", "hi", "High"),
        ("type", "task", "Task"),
        ("owner", "me", "jeff"),
        ("labels", "payments", "payments"),
        ("milestone", "2.0", "2.0"),
        ("estimate", "1.5", "1.5"),
    ],
)
def test_a_field_is_edited_in_place(page, item, field, typed, shown):
    page.locator(f"#{field}-value").click()
    page.keyboard.type(typed)
    page.keyboard.press("Enter")
    expect(page.locator(f"#{field}-value")).to_contain_text(shown)
    expect(page.locator(".change")).to_contain_text(shown)
    expect(page.locator(f"#{field}-value")).to_be_focused()


def test_closing_can_be_undone(page, item):
    page.keyboard.press("e")
    expect(page.locator("#status-value")).to_have_text("Closed")
    page.get_by_role("link", name="Undo", exact=True).click()
    expect(page.locator("#status-value")).to_have_text("New")


def test_a_likely_original_is_shown_and_offered(page, item, make_item):
    make_item("Unrelated")
    make_item("The checkout is very slow")
    page.reload()
    expect(page.locator("#similar a")).to_have_text(re.compile("WEB-3"))
    page.keyboard.press("1")
    page.locator("#item-heading").get_by_role("link", name="WEB-3").click()
    expect(page.locator("#item-fields .item-link")).to_contain_text("WEB-1")


def test_a_new_item_shows_likely_duplicates_and_takes_chosen_values(page, item):
    page.keyboard.press("c")
    page.get_by_label("Title").press_sequentially("Slow checkout")
    expect(page.locator("#similar a")).to_contain_text("Checkout is slow")
    expect(page.get_by_label("Title")).to_be_focused()
    page.get_by_label("Project", exact=True).select_option("WEB")
    page.locator("#id_labels_chooser").click()
    page.keyboard.type("speed")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Create item").click()
    expect(page.locator("#labels-value")).to_have_text("speed")
    page.wait_for_load_state()
    page.keyboard.press("c")
    expect(page.get_by_label("Title")).to_have_value("")


def test_next_and_previous_keep_their_order_while_items_leave_the_query(page, item, make_item):
    make_item("Second"), make_item("Third")
    page.goto("/items/WEB-1?q=is:open+sort:key-asc+")
    for key, title in (("ej", "Second"), ("ej", "Third"), ("k", "Second")):
        page.keyboard.type(key)
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        page.wait_for_load_state()
    expect(page.locator(".walk-position")).to_have_text("2 of 3")
    assert {each.number for each in Item.objects.filter(status="closed")} == {1, 2}


def test_a_bulk_edit_is_counted_applied_and_undone(page, item, ada, make_item):
    actions.edit_item(ada, make_item("Search is slow"), owner="ada")
    make_item("Unrelated")
    page.goto("/items/bulk-edit?q=slow")
    page.locator("#id_owner_chooser").click()
    page.keyboard.type("jeff")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Change 2 items").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Changed 2 items")
    owners = Item.objects.order_by("pk").values_list("owner__username", flat=True)
    assert list(owners.all()) == ["jeff", "jeff", None]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Undone on 2 items")
    assert list(owners.all()) == [None, "ada", None]


def test_a_bulk_edit_clears_a_field_by_its_box_or_its_picker(page, item, ada):
    actions.edit_item(ada, item, owner="ada", estimate=3, priority="high")
    page.goto("/items/bulk-edit?q=slow")
    page.get_by_role("checkbox", name="Estimate").check()
    page.locator("#id_owner_chooser").click()
    page.get_by_role("option", name="No one").click()
    expect(page.get_by_role("checkbox", name="Owner")).to_be_checked()
    page.get_by_role("button", name="Change 1 item").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Changed 1 item")
    assert Item.objects.values_list("owner", "estimate", "priority").get() == (None, None, "high")


def test_z_undoes_one_change_after_another(page, item):
    choose(page, "p", "high")
    page.keyboard.press("e")
    expect(page.locator("#status-value")).to_have_text("Closed")
    page.keyboard.type("zzz")
    expect(page.locator(".toast")).to_contain_text("nothing to undo")
    assert Item.objects.values_list("status", "priority").get() == ("new", "")
