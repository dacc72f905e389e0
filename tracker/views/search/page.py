"""What the three views share: the box, the sidebar, the total, and what to say on a failure."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers, patch_vary_headers

from search import CatchingUp, QueryError, Unavailable
from search.query import editing
from tracker import demo, permissions
from tracker.search_index import FACETS, item_index, searcher_for
from tracker.views import badges
from tracker.views.jinja import url
from tracker.views.requests import Request
from tracker.views.search import facets, saved, sorting
from tracker.views.search.asking import Asked, edited, has_edits
from tracker.views.search.syntax import SYNTAX

if TYPE_CHECKING:
    from search.searcher import Results, Searcher

Context = dict[str, Any]


@dataclass(frozen=True)
class Search:
    """A query that has been answered."""

    request: Request
    asked: Asked
    searcher: Searcher
    results: Results


def answer(
    request: Request,
    view: str,
    show: Callable[[Search], Context],
    *,
    page_size: int = 0,
    choices: Mapping[str, str] | None = None,
    controls: Context | None = None,
) -> HttpResponse:
    """The whole page, or with `HX-Request` the parts that a keystroke changes.

    `view` names both the URL and the template of the view's own part, whose context comes from
    `show`. `choices` are the view's own URL parameters, and `controls` is the context of what
    sets them, which is shown even when the query has no answer.
    """
    asked = Asked.read(request.GET)
    searcher = searcher_for(request.user, timezone.get_current_timezone())
    context: Context = {"view": view, "asked": asked, "choices": choices or {}, **(controls or {})}
    status, seconds = 200, 0.0

    def address() -> str:
        return url(view, **asked.parameters, **context["choices"])

    try:
        if has_edits(request.GET):
            asked.text = edited(asked.text, request.GET)
            if not request.htmx:
                return redirect(address())
        search = Search(request, asked, searcher, _results(searcher, asked, page_size))
        seconds = search.results.seconds
        context |= _around_the_view(search) | show(search)
    except QueryError as error:
        context |= {"mistake": error, "plain_text": _as_plain_text(asked.text)}
    except Unavailable as error:
        status = 503
        context |= {"outage": error, "catching_up": isinstance(error, CatchingUp)}
    context["address"] = address()

    if request.htmx:
        response = render(request, "search/keystroke.html", context, status=status)
    else:
        context |= _on_arrival(request, searcher if status == 200 else None)
        response = render(request, "search/page.html", context, status=status)
    response["Server-Timing"] = f"engine;dur={seconds * 1000:.2f}"
    patch_vary_headers(response, ["HX-Request"])
    add_never_cache_headers(response)  # Back must show the edit just made.
    return response


def _results(searcher: Searcher, asked: Asked, page_size: int) -> Results:
    """A page past the end gives the last one."""
    results = searcher.search(
        asked.text,
        offset=(asked.page - 1) * page_size,
        limit=page_size,
        facets=FACETS,
        facet_size=facets.SHOWN,
    )
    last = max(math.ceil(results.total / page_size), 1) if page_size else 1
    if asked.page <= last:
        return results
    asked.page = last
    return _results(searcher, asked, page_size)


def _around_the_view(search: Search) -> Context:
    text, caret = search.asked.text, search.asked.caret
    searcher, results = search.searcher, search.results
    context: Context = {
        "results": results,
        "facets": facets.choices(searcher, search.asked, results),
        "order": sorting.Order(results.query.sort, ranked=results.highlighter.words),
    }
    if caret is not None:
        context["completions"] = searcher.complete(text, min(caret, len(text)))
    if results.corrections:
        context["exact_text"] = editing.exactly(text, item_index.grammar, results.corrections)
    if results.query.negates:
        context["plain_text"] = _as_plain_text(text)
    if not results.total and text.strip():
        context |= {"hint": searcher.hint(text), "relaxations": searcher.relax(text)}
    return context


def _as_plain_text(text: str) -> str | None:
    plain = editing.as_plain_text(text)
    return plain if plain.split() != text.split() else None


def _on_arrival(request: Request, searcher: Searcher | None) -> Context:
    """What no keystroke changes."""
    has_demo = permissions.visible_projects(request.user).filter(is_demo=True).exists()
    return {
        "headings": facets.HEADINGS,
        "fixed_lists": badges.NAMES,
        "searches": saved.listed(request.user, searcher),
        "demo_examples": demo.EXAMPLES if has_demo else None,
        "syntax": SYNTAX,
    }
