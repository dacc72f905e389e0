import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tracker import actions
from tracker.models import SavedSearch

PAGES = [
    "/",
    "/?q=exeption+status:new+",
    "/?q=exception+status:qa+",
    "/?q=status:opne+",
    "/insights?by=label&measure=sum",
    "/explain?q=exception+-status:qa",
    "/searches/new?q=exception",
    "/items/WEB-1?q=exception",
    "/items/new",
    "/items/bulk-edit?q=",
    "/milestones",
    "/projects",
    "/projects/WEB",
    "/people",
    "/people/invite",
    "/account",
    "/inbox",
    "/sign-in",
    "/import",
    "/nowhere",
]


def serious_violations(page, scheme):
    # The markup is the same in the dark, so only its colours can be at fault.
    rules = {"runOnly": ["color-contrast", "link-in-text-block"]} if scheme == "dark" else {}
    violations = (
        Axe().run(page, options={"resultTypes": ["violations"], **rules}).response["violations"]
    )
    return [
        (violation["id"], node["html"][:160])
        for violation in violations
        for node in violation["nodes"][:3]
        if violation["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_main_pages_have_no_serious_violation(page, sign_in, ada, jeff, make_item, scheme):
    item = make_item("Exception on save", labels=["ops", "ui", "db"], estimate=2, reporter=jeff)
    actions.edit_item(jeff, item, owner="ada", milestone="2.0", description="An `exception`")
    actions.add_comment(
        jeff, item, "Again, @ada, in {{save}}. See #2\n```js\nlet a = 'b' // c\n```"
    )
    for number in range(26):
        make_item(f"Fault {number}", status="open")
    SavedSearch.objects.create(owner=ada, name="Faults", query="fault")
    sign_in(page, ada)
    page.emulate_media(color_scheme=scheme)
    found = {}
    for url in PAGES:
        page.goto(url)
        found[url] = serious_violations(page, scheme)

    page.goto("/")
    page.get_by_role("combobox", name="Search").fill("fau")
    expect(page.get_by_role("option", name="fault")).to_be_visible()
    for key in ("ArrowDown", "F1", "F1", "Escape", "Escape", "x", "o", "?", "Escape", "a"):
        page.keyboard.press(key)
        found[f"after {key}"] = found.get(f"after {key}", []) + serious_violations(page, scheme)
    assert {where: violations for where, violations in found.items() if violations} == {}
