"""Pages show and read dates in the time zone that the viewer's browser reports in a cookie."""

from __future__ import annotations

from collections.abc import Callable
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

COOKIE = "time_zone"  # Set by static/js/page.js.


class TimeZoneMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.known = available_timezones()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        name = request.COOKIES.get(COOKIE)
        if name not in self.known or request.path_info.startswith("/api/"):
            return self.get_response(request)
        with timezone.override(name):
            return self.get_response(request)
