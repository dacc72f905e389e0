from axe_playwright_python.sync_playwright import Axe
from django.utils import timezone
from playwright.sync_api import expect

from tracker import actions
from tracker.models import SavedSearch

PAGES = [
    "/",
    "/?q=exeption+status:new+",
    "/?q=exception+status:qa+",
    "/?q=status:opne+",
    "/insights?by=label&measure=sum",
    "/insights?q=milestone:2.0+",
    "/board",
    "/?q=group:label+",
    "/labels",
    "/projects/WEB/fields",
    "/projects/WEB/fields/new",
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
    "/account/tokens",
    "/projects/WEB/repositories",
    "/inbox",
    "/sign-in",
    "/import",
    "/nowhere",
]


def serious_violations(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = []
    # The markup is the same in the dark, so only its colours can be at fault.
    for scheme, rules in (
        ("light", {}),
        ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}),
    ):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        options = {"resultTypes": ["violations"], **rules}
        found += [
            (scheme, violation["id"], node["html"][:160])
            for violation in page.evaluate(
                "async (how) => (await axe.run(how)).violations", options
            )
            for node in violation["nodes"][:3]
            if violation["impact"] in ("serious", "critical")
        ]
    return found


def test_the_main_pages_have_no_serious_violation(page, sign_in, ada, jeff, make_item):
    item = make_item("Exception on save", labels=["ops", "ui", "db"], estimate=2, reporter=jeff)
    actions.edit_item(jeff, item, owner="ada", milestone="2.0", description="An `exception`")
    actions.add_comment(
        jeff, item, "Again, @ada, in {{save}}. See #2\n```js\nlet a = 'b' // c\n```"
    )
    actions.define_field(ada, item.project, "sprint", is_facet=True)
    child = actions.create_item(ada, item.project, title="Step", parent="WEB-1", blocks=["WEB-1"])
    actions.edit_item(ada, item, due="2020-01-01", fields={"sprint": "7"})
    actions.edit_item(ada, child, description="For WEB-1", due=str(timezone.localdate()))
    actions.add_comment(ada, item, "- [ ] Check\n- [x] Done")
    for number in range(26):
        make_item(f"Fault {number}", status="open")
    SavedSearch.objects.create(owner=ada, name="Faults", query="fault")
    sign_in(page, ada)
    found = {}
    for url in PAGES:
        page.goto(url)
        found[url] = serious_violations(page)

    page.goto("/")
    page.get_by_role("combobox", name="Search").fill("fau")
    expect(page.get_by_role("option", name="fault")).to_be_visible()
    for key in ("ArrowDown", "F1", "F1", "Escape", "Escape", "x", "o", "?", "Escape", "a"):
        page.keyboard.press(key)
        found[f"after {key}"] = found.get(f"after {key}", []) + serious_violations(page)
    assert {where: violations for where, violations in found.items() if violations} == {}
