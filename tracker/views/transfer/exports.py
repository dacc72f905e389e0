"""The download of a search's items."""

from django.http import HttpRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from search import QueryError, Unavailable
from tracker.exports.streaming import CONTENT_TYPES, export
from tracker.search_index import searcher_for
from tracker.views.responses import plain_text


@require_GET
@never_cache
def download(request: HttpRequest) -> HttpResponseBase:
    form = request.GET.get("format", "csv")
    if form not in CONTENT_TYPES:
        return plain_text(f"The format must be one of: {', '.join(CONTENT_TYPES)}.", 400)
    try:
        query, zone = request.GET.get("q", ""), timezone.get_current_timezone()
        waiting = searcher_for(request.user, zone).waiting(query)
        chunks = export(request.user, query, form, zone)
    except QueryError as error:
        return plain_text(str(error), 400)
    except Unavailable as error:
        return plain_text(str(error), 503)
    disposition = content_disposition_header(True, f"flyswat-{timezone.localdate()}.{form}")
    headers = {"Content-Disposition": disposition, "Flyswat-Waiting": str(waiting)}
    return StreamingHttpResponse(chunks, content_type=CONTENT_TYPES[form], headers=headers)
