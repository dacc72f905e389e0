"""The download of a search's items."""

from django.http import HttpRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from search import QueryError, Unavailable
from tracker.exports.streaming import CONTENT_TYPES, export
from tracker.search_index import searcher_for
from tracker.views.jinja import url
from tracker.views.responses import plain_text
from tracker.views.search.rank import Rank


@require_GET
@never_cache
def download(request: HttpRequest) -> HttpResponseBase:
    form = request.GET.get("format", "csv")
    if form not in CONTENT_TYPES:
        return plain_text(f"The format must be one of: {', '.join(CONTENT_TYPES)}.", 400)
    query, zone = request.GET.get("q", ""), timezone.get_current_timezone()
    as_listed = request.GET.get("close") == "true"
    options = Rank.named(request.GET.get("rank", "")).options if as_listed else {}
    try:
        waiting = searcher_for(request.user, zone).waiting(query)
        chunks = export(request.user, query, form, zone, **options)
    except (QueryError, Unavailable) as error:
        if "text/html" in request.headers.get("Accept", ""):
            return redirect(url("search", q=query))  # That page says what is wrong.
        return plain_text(str(error), 400 if isinstance(error, QueryError) else 503)
    disposition = content_disposition_header(True, f"flyswat-{timezone.localdate()}.{form}")
    headers = {"Content-Disposition": disposition, "Flyswat-Waiting": str(waiting)}
    return StreamingHttpResponse(chunks, content_type=CONTENT_TYPES[form], headers=headers)
