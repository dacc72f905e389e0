"""Pages show and read dates in the time zone that the viewer's browser reports in a cookie."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from zoneinfo import available_timezones

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

COOKIE = "time_zone"  # Set by static/js/page.js.

_known_zones = cache(available_timezones)  # It walks the disk.


class TimeZoneMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        name = request.COOKIES.get(COOKIE)
        if name not in _known_zones() or request.path_info.startswith("/api/"):
            return self.get_response(request)
        with timezone.override(name):
            return self.get_response(request)
