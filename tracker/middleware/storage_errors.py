"""Answers a full disk or an unreachable database with a clear error that keeps what was typed."""

import logging
from collections.abc import Callable
from typing import Any

from django.db import IntegrityError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers

from tracker import storage

logger = logging.getLogger(__name__)

FOR_PROGRAMS = ("/api/", "/hooks/", "/mcp", "/shorten")
"""Addresses that take no forms, and decide for themselves how much of a body to read."""


class StorageErrorMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if is_form(request):
            try:
                request.FILES  # noqa: B018 (Reading it writes large uploads to temporary files.)
            except OSError as error:
                discard_body(request)
                return not_saved(request, error)
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return (
            not_saved(request, error)
            if isinstance(error, OperationalError | IntegrityError)
            else None
        )


def is_form(request: HttpRequest) -> bool:
    return request.method == "POST" and not request.path_info.startswith(FOR_PROGRAMS)


def discard_body(request: HttpRequest) -> None:
    """A browser reads no response until it has sent everything."""
    while request.read(2**16):
        pass


def not_saved(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.error("Storage failed: %s", error)
    # A file cannot be put back into a form, and a password should not be.
    can_resend = is_form(request) and not (
        request.FILES or any("password" in name for name in request.POST)
    )
    return unavailable(
        request,
        "Not saved" if request.method == "POST" else "Not available",
        storage.explain(error),
        fields=list(request.POST.lists()) if can_resend else [],
    )


def unavailable(request: HttpRequest, heading: str, text: str, **context: Any) -> HttpResponse:
    """A 503 that needs no database: a page, or plain text for scripts to show as a toast."""
    if request.headers.get("HX-Request"):
        return HttpResponse(f"{heading}. {text}", "text/plain; charset=utf-8", 503)
    page = render_to_string("503.html", {"heading": heading, "text": text, **context})
    response = HttpResponse(page, status=503)
    add_never_cache_headers(response)
    return response
