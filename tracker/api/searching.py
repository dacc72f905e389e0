"""Search, likely duplicates, groups, trends and the search model."""

from collections.abc import Collection
from datetime import UTC, date
from time import perf_counter
from typing import Annotated

from django.http import HttpResponse
from ninja import Query, Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from search.meaning import state as meaning
from tracker import limits, questions, trends
from tracker.api import schemas
from tracker.api.replies import reply
from tracker.api.tokens import ASKERS, READERS, ApiRequest
from tracker.exports.item_format import summaries
from tracker.lookups import get_item_or_404
from tracker.search_index import facets_for, item_index, searcher_for
from tracker.suggestions import similar_to

# Past any total, and small enough for NumPy to add a limit to.
FURTHEST_OFFSET = 2**62

QueryText = Annotated[str, Field(description="A query, read exactly as the search box reads it.")]
Limit = Annotated[int, Field(ge=0, le=limits.API_PAGE_ITEMS, description="How many items.")]

router = Router(auth=READERS, tags=["Search"])


class SearchParameters(BaseModel):
    q: QueryText = ""
    limit: Limit = 25
    offset: int = Field(0, ge=0, description="How many matches to pass over.")
    close: bool = Field(False, description="List close matches too, as the search page does.")


class SimilarParameters(BaseModel):
    title: str | None = Field(None, description="The title of an item yet to be reported.")
    to: str | None = Field(None, description="In place of title: the key of an existing item.")
    limit: Limit = 10


class AggregateParameters(BaseModel):
    q: QueryText = ""
    by: str = Field("status", description="The field to group by, such as owner or label.")
    sum: str | None = Field(None, description="The number to sum up, such as estimate.")


class TrendParameters(BaseModel):
    q: QueryText = ""
    step: trends.Step = "month"
    start: date | None = Field(
        None, description="By default, the first creation, or a milestone’s start."
    )
    end: date | None = Field(None, description="By default, today, or a milestone’s closing.")


@router.get("/search", response=schemas.SearchResults, summary="Search")
def search(request: ApiRequest, asked: Query[SearchParameters]) -> HttpResponse:
    """One page of matches, with the exact total and the counts that the sidebar shows."""
    return _search(request, asked)


@router.post("/search", response=schemas.SearchResults, auth=ASKERS, summary="Search for a paste")
def search_for_paste(request: ApiRequest, asked: SearchParameters) -> HttpResponse:
    """The same, for a text that is too long for an address. It changes nothing."""
    return _search(request, asked)


def _search(request: ApiRequest, asked: SearchParameters) -> HttpResponse:
    searcher = searcher_for(request.auth, pinned=True)
    offset = min(asked.offset, FURTHEST_OFFSET)
    results = searcher.search(
        asked.q, offset=offset, limit=asked.limit, facets=facets_for(searcher), close=asked.close
    )
    items = summaries(results.pks, request.auth)
    for pk, item in items.items() if asked.close else ():
        item["exact"] = pk not in results.lacks
        item |= {} if item["exact"] else {"lacks": results.lacks[pk]}
    reading = questions.reading(searcher, results.query, request.auth)
    body = {
        "total": results.total,
        "items": list(items.values()),
        "facets": {
            name: [{"value": each.value, "count": each.count} for each in values]
            for name, values in results.facets.items()
        },
        "corrections": results.corrections,
        "reading": reading and reading.query,
        "shortened": None if results.query.typed == asked.q else results.query.typed,
        "waiting": results.waiting,
    }
    return _timed(body, results.seconds)


@router.get("/similar", response=schemas.SimilarItems, summary="Find duplicates")
def similar(request: ApiRequest, asked: Query[SimilarParameters]) -> HttpResponse:
    """Likely duplicates, the likeliest first."""
    if (asked.title is None) == (asked.to is None):
        raise HttpError(400, "Give either title or to.")
    searcher = searcher_for(request.auth, pinned=True)
    item = None if asked.to is None else get_item_or_404(request.auth, asked.to)
    start = perf_counter()
    if item:
        pks = similar_to(item, searcher, asked.limit)
    else:
        pks = searcher.similar(asked.title or "", limit=asked.limit)
    seconds = perf_counter() - start
    return _timed({"items": list(summaries(pks, request.auth).values())}, seconds)


@router.get("/aggregate", response=schemas.Groups, summary="Group the matches")
def aggregate(request: ApiRequest, asked: Query[AggregateParameters]) -> HttpResponse:
    """Largest first, by sum and then by count. An item with two labels is in both groups."""
    searcher = searcher_for(request.auth, pinned=True)
    _check_field("by", asked.by, searcher.grammar.groups)
    if asked.sum:
        _check_field("sum", asked.sum, searcher.grammar.numbers)
    start = perf_counter()
    waiting = searcher.waiting(asked.q)
    groups = searcher.aggregate(asked.q, by=asked.by, of=asked.sum or None)
    seconds = perf_counter() - start
    names = schemas.Group.model_fields
    listed = [{name: getattr(group, name) for name in names} for group in groups]
    return _timed({"groups": listed, "waiting": waiting}, seconds)


@router.get("/trend", response=schemas.Trend, summary="Count the matches over time")
def trend(request: ApiRequest, asked: Query[TrendParameters]) -> HttpResponse:
    """Days are in UTC. Each point runs from its date to the next one's, and the last to the end."""
    searcher, start = searcher_for(request.auth, pinned=True), perf_counter()
    waiting = searcher.waiting(asked.q)
    subject = trends.Subject.of(request.auth, searcher.parse(asked.q))
    found = trends.trend(searcher, subject, UTC, asked.step, asked.start, asked.end)
    median, most = (
        (each / trends.DAY for each in found.times_to_close)
        if found.times_to_close
        else (None, None)
    )
    body = {
        "points": [
            {"date": each.first, "created": each.created, "closed": each.closed, "open": each.open}
            for each in found.points
        ],
        "undated": found.undated,
        "median_days": median,
        "p90_days": most,
        "waiting": waiting,
    }
    return _timed(body, perf_counter() - start)


@router.get("/status", response=schemas.Status, auth=None, summary="The state of the search model")
def status(request: ApiRequest) -> HttpResponse:
    """Search works in every state. Until the model has read an item, words alone find it."""
    report, is_awaited = meaning.of(item_index)
    return reply({"model": report.state, "awaiting_model": is_awaited})


def _check_field(parameter: str, name: str, allowed: Collection[str]) -> None:
    if name not in allowed:
        raise HttpError(400, f"{parameter}: Use one of {', '.join(allowed)}.")


def _timed(body: object, seconds: float) -> HttpResponse:
    return reply(body, headers={"Server-Timing": f"engine;dur={seconds * 1000:.2f}"})
