import re
from html import unescape

import pytest

from tests.search.conftest import searcher, titles  # noqa: F401


class Shown:
    """A reply of the search page, read as a person would."""

    def __init__(self, response):
        self.response, self.html = response, response.text
        self.text = " ".join(unescape(re.sub(r"<[^>]*>", "", self.html)).split())
        self.keys = re.findall(r'<li id="([^"]+)" class="row', self.html)
        self.marks = [unescape(mark) for mark in re.findall(r"<mark>(.*?)</mark>", self.html)]

    @property
    def query(self):
        return unescape(re.search(r'id="view" data-query="([^"]*)"', self.html)[1])

    def facet(self, name):
        boxes = rf'type="checkbox" name="{name}" value="([^"]*)"( checked)?>.*?<small>([\d,]+)<'
        found = re.findall(boxes, self.html)
        return {
            unescape(value): (int(count.replace(",", "")), bool(ticked))
            for value, ticked, count in found
        }

    def link(self, text):
        for href, inside in re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', self.html, re.S):
            if text in unescape(re.sub(r"<[^>]*>", "", inside)):
                return unescape(href)
        raise AssertionError(f"No link says {text!r}.")


@pytest.fixture
def visit(client, jeff):
    client.force_login(jeff)
    return lambda url="/", **parameters: Shown(client.get(url, parameters or None, follow=True))


@pytest.fixture
def keystroke(client, visit):
    def keystroke(q, url="/", **parameters):
        return Shown(client.get(url, {"q": q, **parameters}, headers={"HX-Request": "true"}))

    return keystroke


@pytest.fixture
def items(make_item, jeff, ada):
    return [
        make_item("Nginx timeout", status="open", priority="high", owner=jeff, labels=["ops"]),
        make_item("Nginx crash", status="qa", priority="low", owner=ada, estimate=2),
        make_item("Login crash", status="closed", owner=ada, labels=["ops", "ui"], estimate=5),
        make_item("Exception on save", type="task", description="The disk was full."),
    ]
