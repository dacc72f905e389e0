"""What List, Board, Insights and Explain share: the box, the sidebar, the total, and the errors."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers, patch_vary_headers

from search import CatchingUp, QueryError, Unavailable
from search.meaning import state as meaning
from search.query import editing
from search.query.pasting import as_plain_text
from search.query.tree import Is, words_in
from tracker import demo, fields, permissions, questions
from tracker.models import Project, Role
from tracker.search_index import facets_for, local_searcher
from tracker.views import badges
from tracker.views.jinja import url
from tracker.views.requests import Request, lookup_text
from tracker.views.search import facets, saved, sorting
from tracker.views.search.parameters import Parameters, fitted, has_edits
from tracker.views.search.rank import Rank
from tracker.views.search.syntax import EXAMPLES, SYNTAX
from tracker.views.search.turns import taking_turns

if TYPE_CHECKING:
    from search.query.tree import Query
    from search.searcher import Results, Searcher, Sectioning

Context = dict[str, Any]
ODD_GROUPINGS = (
    "original",
    "confidential",
    "commenter",
    "updater",
    "mentions",
    "blocks",
    "related",
)
"""They work when typed, and are left out of the menu."""


@dataclass(frozen=True)
class CompletedSearch:
    """A request to the search page, with its results."""

    request: Request
    params: Parameters
    searcher: Searcher
    results: Results

    @cached_property
    def order(self) -> sorting.Order:
        return sorting.order_of(self.results, self.searcher.grammar)


@taking_turns
def render_view(
    request: Request,
    view: str,
    show: Callable[[CompletedSearch], Context],
    *,
    page_size: int = 0,
    sectioning: Callable[[Searcher, Query, Parameters], Sectioning] | None = None,
    choices: Mapping[str, str] | None = None,
    controls: Context | None = None,
    searcher: Searcher | None = None,
) -> HttpResponse:
    """The whole page, or with `HX-Request` the parts that a keystroke changes.

    `view` names both the URL and the template of the view's own part, whose context comes from
    `show`. `choices` are the view's own URL parameters, and `controls` is the context of what
    sets them, which is shown even when the query has no answer.
    """
    searcher = searcher or local_searcher(request.user)
    params = Parameters.read(request.GET, facets_for(searcher))
    context: Context = {
        "view": view,
        "params": params,
        "grammar": searcher.grammar,
        "choices": choices or {},
        **(controls or {}),
    }
    status, seconds = 200, 0.0

    def address() -> str:
        return url(view, **params.for_url, **context["choices"])

    try:
        if has_edits(request.GET):
            params.apply_edits(request.GET, searcher)
        if not request.htmx:
            given, params.text = params.text, fitted(params.text, searcher)
            if has_edits(request.GET) or params.text != given:
                return redirect(address())
        query = searcher.parse(params.text)
        sections = sectioning and sectioning(searcher, query, params)
        results = _results(searcher, query, params, page_size, sections)
        search = CompletedSearch(request, params, searcher, results)
        seconds = search.results.seconds
        context |= _shared_context(search) | show(search)
    except QueryError as error:
        context |= {"mistake": error, "plain_text": _as_plain_text(params.text)}
    except Unavailable as error:
        status = 503
        context |= {"outage": error, "catching_up": isinstance(error, CatchingUp)}
    is_widened = "results" in context and context["results"].is_widened
    if params.rank is Rank.WORDS and not (meaning.folder() and is_widened):
        params.rank = Rank.MEANING  # The model would change nothing.
    context["address"] = address()

    if request.htmx:
        response = render(request, "search/keystroke.html", context, status=status)
    else:
        context |= _whole_page_context(request, searcher, is_up=status == 200)
        response = render(request, "search/page.html", context, status=status)
    response["Server-Timing"] = f"engine;dur={seconds * 1000:.2f}"
    patch_vary_headers(response, ["HX-Request"])
    add_never_cache_headers(response)  # Back must show the edit just made.
    return response


def _results(
    searcher: Searcher,
    query: Query,
    params: Parameters,
    page_size: int,
    sections: Sectioning | None,
) -> Results:
    """A page past the end gives the last one."""
    results = searcher.search(
        query,
        offset=(params.page - 1) * page_size,
        limit=page_size,
        facets=facets_for(searcher),
        facet_size=facets.SHOWN,
        sections=sections,
        as_page=True,
        **params.rank.options,
    )
    last = max(math.ceil(results.total / page_size), 1) if page_size else 1
    if params.page <= last or results.sections:
        return results
    params.page = last
    return _results(searcher, query, params, page_size, sections)


def _shared_context(search: CompletedSearch) -> Context:
    """The total, the sidebar, the sort menu and the completions."""
    text, caret = search.params.text, search.params.caret
    searcher, results, query = search.searcher, search.results, search.results.query
    context: Context = {
        "results": results,
        "facets": facets.choices(search.request.user, searcher, search.params, results),
        "order": search.order,
        "today": timezone.localdate(),
        "filters": sum(not words_in(clause) for clause in query.clauses),
        "reading": questions.reading(searcher, query, search.request.user),
    }
    if caret is not None:
        context["completions"] = searcher.complete(text, min(caret, len(text)))
    if results.corrections:
        context["exact_text"] = searcher.to_text(editing.exactly(query, results.corrections))
    if query.negates:
        context["plain_text"] = _as_plain_text(text)
    if not results.total and text.strip():
        context["new_project"] = _empty_project(search)
        context["hint"] = searcher.hint(query)
        context["relaxations"] = () if results.close_total else searcher.relax(query)
    return context


def _empty_project(search: CompletedSearch) -> Project | None:
    """The project that the query names, if the viewer may add its first item."""
    named = [c for c in search.results.query.clauses if isinstance(c, Is) and c.field == "project"]
    if not (named and named[0].value) or search.searcher.count(named[0]):
        return None
    own = permissions.projects_with_role(search.request.user, Role.MEMBER)
    return own.filter(key=lookup_text(named[0].value).upper()).first()


def _as_plain_text(text: str) -> str | None:
    plain = as_plain_text(text)
    return plain if plain.split() != text.split() else None


def _whole_page_context(request: Request, searcher: Searcher, is_up: bool) -> Context:
    """What no keystroke changes."""
    grammar, writable = searcher.grammar, permissions.projects_with_role(request.user, Role.MEMBER)
    has_demo = permissions.visible_projects(request.user).filter(is_demo=True).exists()
    return {
        "facet_names": facets_for(searcher),
        "groupings": grammar.offered(name for name in grammar.groups if name not in ODD_GROUPINGS),
        "can_write": bool(writable),
        "custom_fields": fields.custom_in(writable) if writable else {},
        "fixed_lists": badges.NAMES,
        "searches": saved.sidebar_entries(request.user, searcher if is_up else None),
        "has_demo": has_demo,
        "examples": demo.EXAMPLES if has_demo else EXAMPLES,
        "syntax": SYNTAX,
    }
