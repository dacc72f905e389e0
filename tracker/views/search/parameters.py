"""The search page's request parameters.

The query text is the page's only state. A tick, an order or a group arrives beside the text, is
written into it here, and is gone from the URL that the reply leaves in the browser.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import quote_plus

from django.http import HttpRequest, QueryDict

from search.query import editing
from search.query.reading import shortened
from tracker import limits
from tracker.search_index import facets_for
from tracker.views.search.outline import MOST_ASKS
from tracker.views.search.rank import Rank

if TYPE_CHECKING:
    from search.query.tree import Query
    from search.searcher import Searcher

# A text field drops line breaks, which would join two words.
BLANKS = str.maketrans("\r\n\0", "   ")
EDITS = ("select", "tick", "sort", "group")
MOST_KEPT = 50
MOST_TICKS = 50  # in one request, since each takes a search


@dataclass
class Parameters:
    text: str
    page: int
    caret: int | None
    finds: dict[str, str]
    """What is typed in each facet's own box."""
    rank: Rank
    more: list[str | None]
    """The values of the sections that show more rows, once for each time that someone asked."""
    all_rows: bool
    """Whether sections show every row, if there are not too many."""

    @classmethod
    def read(cls, given: QueryDict, facets: Sequence[str] = ()) -> Parameters:
        finds = {name: given.get(f"find-{name}", "").strip() for name in facets}
        caret = whole_number(given.get("caret", ""))
        return cls(
            text=(given.get("q", "") + given.get("then", "")).translate(BLANKS),
            page=whole_number(given.get("page", "")) or 1,
            caret=caret,
            finds={name: text[: limits.NAME_LENGTH] for name, text in finds.items() if text},
            rank=Rank.named(given.get("rank", "" if caret is None else Rank.WORDS)),
            more=[value or None for value in given.getlist("more")[:MOST_ASKS]],
            all_rows=given.get("rows") == "all",
        )

    @property
    def for_url(self) -> dict[str, object]:
        """What reproduces the view, when empty values are left out."""
        finds = {f"find-{name}": text for name, text in self.finds.items()}
        page = self.page if self.page > 1 else ""
        return {
            "q": self.text,
            **finds,
            "rank": self.rank,
            "page": page,
            "more": [value or "" for value in self.more],
            "rows": "all" if self.all_rows else "",
        }

    def near_pages(self, last: int) -> list[int]:
        """Those that a pager names."""
        return sorted({1, last, *range(max(self.page - 2, 1), min(self.page + 2, last) + 1)})

    def apply_edits(self, given: QueryDict, searcher: Searcher) -> None:
        """Rewrites `q`. What was typed after the edits comes as `then`, and stays as it is."""
        query = _edited(searcher.parse(given.get("q", "").translate(BLANKS)), given, searcher)
        text = searcher.to_text(query) + given.get("then", "").translate(BLANKS)
        if self.caret is not None:
            self.caret = max(self.caret + len(text) - len(self.text), 0)
        self.text = text


def fitted(text: str, searcher: Searcher) -> str:
    """A paste is shortened if it is too long for an address, which every link on the page has."""
    is_long = len(quote_plus(text, errors="replace")) > limits.QUERY_ADDRESS_BYTES
    return shortened(text, searcher.grammar) if is_long else text


def has_edits(given: QueryDict) -> bool:
    return any(name in given for name in EDITS)


def _edited(query: Query, given: QueryDict, searcher: Searcher) -> Query:
    """A form sends a facet's whole selection: `select=status&status=open&status=qa`. A script,
    whose checkboxes may be behind the text, sends each change: `tick=+status:qa`, or `-` to untick.
    An empty value is "none".
    """
    facets = facets_for(searcher)
    for name in facets:
        if name in given.getlist("select"):
            values = [value.translate(BLANKS) or None for value in given.getlist(name)]
            query = editing.select(query, name, values)
    for tick in given.getlist("tick")[:MOST_TICKS]:
        name, _, value = tick[1:].translate(BLANKS).partition(":")
        if name in facets:
            listed = searcher.search(query, limit=0, facets=[name]).facets[name]
            others = [
                each.value for each in listed if each.selected and (each.value or "") != value
            ]
            added = [value or None] if tick[0] == "+" else []
            query = editing.select(query, name, others + added)
    if "sort" in given:
        query = query.edited(sort=searcher.parse(f"sort:{given['sort']} ").sort)
    if "group" in given:
        query = query.edited(group=searcher.parse(f"group:{given['group']} ").group)
    return query


def kept_pks(request: HttpRequest, name: str = "keep") -> list[int]:
    """The items that the browser names, because it has rows for them."""
    pks = map(whole_number, request.GET.getlist(name)[:MOST_KEPT])
    return [pk for pk in dict.fromkeys(pks) if pk is not None]


def whole_number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 15 else None
