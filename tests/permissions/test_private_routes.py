"""Each route by which a private project or a confidential item could leak.

It shows a member something, and on the first request after their removal it does not.
test_walk.py compares whole replies.
"""

from tests.permissions.conftest import MARKER
from tests.permissions.visits import ADMIN, Visit

# The address, and what gives the project away. No address holds that text itself.
ROUTES = {
    "rows": ("/?q=crash", "/items/WEB-1"),
    "totals": ("/api/search?limit=0", '"total":9'),
    "facets": ("/api/search?limit=0", MARKER),
    "finding a facet's value": ("/?find-label=anzib", MARKER),
    "completed words": ("/?q=zanz&caret=4", MARKER),
    "completed values": ("/?q=label:&caret=6", MARKER),
    "corrections": ("/api/search?limit=0&q=zanzibor+", f'["{MARKER}"]'),
    "hints": ("/?q=label:zanzibor+", f"label:{MARKER}"),
    "terms to drop": ("/?q=again+qqqq+", "1 item"),
    "suggested duplicates": ("/api/similar?title=crash", "WEB-1"),
    "explain": ("/explain?q=zanzibor+", MARKER),
    "charts": ("/insights?by=milestone", MARKER),
    "sums": ("/api/aggregate?by=status&sum=estimate", '"sum":8'),
    "links from other items": ("/items/PUB-1", "/items/WEB-"),
    "attachments": ("/attachments/{attachment}", MARKER),
    "notifications": ("/inbox", "WEB-1"),
    "milestones": ("/milestones", MARKER),
    "confidential duplicates": ("/items/PUB-1", "/items/PUB-4"),
    "confidential attachments": ("/attachments/{secret_attachment}", MARKER),
    "exports": ("/export?format=csv", MARKER),
}


def routes_that_tell(person):
    return {
        name
        for name, (url, telltale) in ROUTES.items()
        for htmx in (True, False)
        if telltale in person.visit(Visit(ADMIN, "GET", url), htmx).text
    }


def test_every_route_closes_when_a_member_is_removed(walker, ada):
    person = walker(ADMIN)
    assert set(ROUTES) - routes_that_tell(person) == set()
    ada.memberships.all().delete()
    assert routes_that_tell(person) == set()
