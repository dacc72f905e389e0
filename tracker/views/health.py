"""The address that monitoring asks."""

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from search import Unavailable, upkeep
from tracker.views.responses import plain_text


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        upkeep.check_health()
    except Unavailable as error:
        status, text = 503, str(error)
    except DatabaseError:
        status, text = 503, "The database is unavailable."
    else:
        status, text = 200, "ok"
    return plain_text(f"{text}\n", status)
