"""What views read from a request: its user, its form data, its filters and its page number."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest, QueryDict
from django.views.decorators.http import require_http_methods
from django_htmx.middleware import HtmxDetails

from search.text.folding import fold
from tracker import limits
from tracker.fields.checks import UNSTORABLE
from tracker.models import User

ROWS_PER_PAGE = 50

Row = TypeVar("Row", bound=Model)
T = TypeVar("T")

shows_and_takes_a_form = require_http_methods(["GET", "HEAD", "POST"])


class Request(HttpRequest):
    user: User | AnonymousUser
    htmx: HtmxDetails


class SignedInRequest(Request):
    user: User


def posted(request: HttpRequest) -> QueryDict | None:
    """What binds a form. `request.POST or None` would take an empty post for no post."""
    return request.POST if request.method == "POST" else None


def lookup_text(text: str) -> str:
    """Text to find a name by. No stored name is longer, or holds what the database refuses."""
    return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text.strip()[: limits.NAME_LENGTH])


def parameter(request: HttpRequest, name: str) -> str:
    return lookup_text(request.GET.get(name, ""))


def simplified(text: str) -> str:
    """Without case and accents. Folding leaves nothing of a symbol, so that stays as it is."""
    return fold(text).casefold().strip() or text


def containing(rows: QuerySet[Row], text: str, *columns: str) -> QuerySet[Row]:
    """Those with this text in the columns. In Python, since SQLite knows only ASCII's case."""
    if not text:
        return rows
    typed, names = simplified(text), rows.values_list("pk", *columns)
    return rows.filter(pk__in=[pk for pk, *parts in names if typed in simplified(" ".join(parts))])


def page_of(request: HttpRequest, rows: QuerySet[Any, T] | Sequence[T]) -> Page[T]:
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))
