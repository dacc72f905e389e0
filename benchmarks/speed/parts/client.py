"""Sends the features' requests to `serve`, and reports how long they take."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from copy import copy
from http import HTTPStatus
from http.client import HTTPConnection
from itertools import cycle, islice
from urllib.parse import urlencode

from django.conf import settings

from benchmarks.speed import site
from benchmarks.speed.bench import Bench
from benchmarks.speed.parts.features import Features, Request
from benchmarks.speed.timing import Spread, timed
from tracker.models import Item, User

MOST_MILLISECONDS = 50  # At the 95th percentile.
MILLISECONDS_A_FEATURE = 3_000  # After which a slow one is not asked for again.
FEWEST_TIMES = 5
CSRF = "benchmark".ljust(32, "0")


class Client:
    """Sends a token to the API and MCP, and to pages a session, with forms as htmx posts them."""

    def __init__(self, served: site.Site, connection: HTTPConnection) -> None:
        self._connection = connection
        self._token = {"Authorization": f"Bearer {served.token}"}
        cookies = {settings.SESSION_COOKIE_NAME: served.session, settings.CSRF_COOKIE_NAME: CSRF}
        self._session = {"Cookie": "; ".join(map("=".join, cookies.items()))}

    def send(self, request: Request) -> None:
        path, body, method = request
        is_page = not path.startswith(("/api/", "/mcp")) or path == "/api/docs"
        headers = self._session if is_page else self._token
        if body is None:
            self._connection.request("GET", path, None, headers)
        elif is_page:
            form = {"Content-Type": "application/x-www-form-urlencoded", "X-CSRFToken": CSRF}
            headers = headers | form | {"HX-Request": "true"}
            self._connection.request(method, path, urlencode(body).encode(), headers)
        else:
            headers = headers | {"Content-Type": "application/json"}
            self._connection.request(method, path, json.dumps(body).encode(), headers)
        reply = self._connection.getresponse()
        content = reply.read()
        if reply.status >= HTTPStatus.MULTIPLE_CHOICES or content.endswith(b'"isError":true}}'):
            raise RuntimeError(f"{path} gave {reply.status}: {content[:200]!r}")

    def time(self, items: Iterable[Item], times: int, *groups: Features) -> dict[str, list[float]]:
        """Each request is about the next item, so that one feature warms nothing for another."""
        supply, taken = cycle(items), {}
        for group in groups:
            for name in group(next(supply)):
                spent: list[float] = []
                for item in islice(supply, times):
                    spent.append(timed(self.send, group(item)[name])[0])
                    if len(spent) >= FEWEST_TIMES and sum(spent) > MILLISECONDS_A_FEATURE:
                        break
                taken[name] = spent
        return taken


@contextmanager
def client_of(bench: Bench, user: User) -> Iterator[Client]:
    """On a server of its own."""
    theirs = copy(bench)
    theirs.viewer = user
    with (
        site.serving(theirs) as served,
        closing(HTTPConnection(site.HOST, served.port, timeout=120)) as connection,
    ):
        yield Client(served, connection)


def tabulate(bench: Bench, title: str, taken: Mapping[str, list[float]]) -> None:
    slow = [name for name, times in taken.items() if Spread.of(times).p95 > MOST_MILLISECONDS]
    bench.tabulate(title, taken, f"Over {MOST_MILLISECONDS} ms: {'; '.join(slow) or 'none'}.")
