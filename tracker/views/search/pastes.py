"""Takes a paste that is too long for an address, and replies with the text to search for."""

from django.http import HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from search.query.reading import MOST_PASTED
from tracker.search_index import local_searcher
from tracker.views.requests import Request
from tracker.views.responses import plain_text
from tracker.views.search.parameters import fitted

MOST_BYTES = 4 * MOST_PASTED


@csrf_exempt  # It changes nothing, and a visitor has no token.
@require_POST
def shorten(request: Request) -> HttpResponse:
    text = request.read(MOST_BYTES + 4).decode(errors="replace")
    if len(text) > MOST_PASTED:
        return plain_text(f"That is too long. The limit is {MOST_PASTED:,} characters.", 400)
    return plain_text(fitted(text, local_searcher(request.user)))
