"""What pages with a form, a filter or a pager have in common."""

from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from tracker.actions.values import UNSTORABLE

ROWS_PER_PAGE = 50

Row = TypeVar("Row", bound=Model)


def posted(request: HttpRequest) -> QueryDict | None:
    """What binds a form. `request.POST or None` would take an empty post for no post."""
    return request.POST if request.method == "POST" else None


def form_page(request: HttpRequest, template: str, form: BaseForm, **context: Any) -> HttpResponse:
    return render(request, template, {"form": form, **context}, status=422 if form.errors else 200)


def page_of(request: HttpRequest, rows: QuerySet[Row]) -> Page[Row]:
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))


def parameter(request: HttpRequest, name: str) -> str:
    """A filter's text. No stored name is longer, or holds what the database would refuse."""
    return UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", request.GET.get(name, "").strip()[:300])


def without_nul(text: str) -> str:
    """Text to look something up by. PostgreSQL refuses NUL, and nothing stored holds one."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")
