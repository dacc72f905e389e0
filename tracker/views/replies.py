"""Typed requests, and replies that suit both htmx and a browser with JavaScript off."""

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from tracker.models import User

shows_and_takes_a_form = require_http_methods(["GET", "HEAD", "POST"])


class Request(HttpRequest):
    user: User | AnonymousUser
    htmx: HtmxDetails


class SignedInRequest(Request):
    user: User


def plain_text(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(text, "text/plain; charset=utf-8", status)


def refusal(error: ValidationError) -> HttpResponse:
    """Scripts show a plain-text error as a toast, and leave the page as it is."""
    return plain_text(" ".join(error.messages), 400)


def go_to(request: Request, url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
