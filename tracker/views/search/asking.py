"""Reads what a request asks of the search page.

The query text is the page's only state. A tick or a choice of order arrives beside the text, is
written into it here, and is gone from the URL that the reply leaves in the browser.
"""

from dataclasses import dataclass

from django.http import QueryDict

from search.query import editing
from search.query.parser import parse
from tracker import limits
from tracker.search_index import FACETS, item_index

# A text field drops line breaks, which would join two words.
BLANKS = str.maketrans("\r\n\0", "   ")


@dataclass
class Asked:
    text: str
    page: int
    caret: int | None
    finds: dict[str, str]
    """What is typed in each facet's own box."""

    @classmethod
    def read(cls, given: QueryDict) -> "Asked":
        finds = {name: given.get(f"find-{name}", "").strip() for name in FACETS}
        return cls(
            text=given.get("q", "").translate(BLANKS),
            page=whole_number(given.get("page", "")) or 1,
            caret=whole_number(given.get("caret", "")),
            finds={name: text[: limits.NAME_LENGTH] for name, text in finds.items() if text},
        )

    @property
    def parameters(self) -> dict[str, str | int]:
        """What reproduces the view, when empty values are left out."""
        finds = {f"find-{name}": text for name, text in self.finds.items()}
        return {"q": self.text, **finds, "page": self.page if self.page > 1 else ""}


def has_edits(given: QueryDict) -> bool:
    return "select" in given or "sort" in given


def edited(text: str, given: QueryDict) -> str:
    """`select=status&status=open&status=qa` writes `status:open,qa`. An empty value is "none"."""
    grammar = item_index.grammar
    for name in FACETS:
        if name in given.getlist("select"):
            values = [value.translate(BLANKS) or None for value in given.getlist(name)]
            text = editing.select(text, grammar, name, values)
    if "sort" in given:
        text = editing.with_sort(text, grammar, parse(f"sort:{given['sort']} ", grammar).sort)
    return text


def whole_number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 15 else None
