import pytest
from playwright.sync_api import expect

# Only a failing test waits this long. The default, 5 s, is too short for a busy machine.
expect.set_options(timeout=30_000)


@pytest.fixture
def item(page, sign_in, jeff, make_item):
    """An item whose page a member has open."""
    item = make_item("Checkout is slow", description="It takes a minute")
    sign_in(page, jeff)
    page.goto(item.get_absolute_url())
    return item
