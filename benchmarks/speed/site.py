"""`serve`, as users run it, and a signed-in visitor to it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode

import zstandard
from django.conf import settings
from django.test import Client

from benchmarks.speed import servers
from benchmarks.speed.bench import Bench
from benchmarks.speed.meaning import wait_for_model
from tracker.middleware.compression import IN_USE
from tracker.models import ApiToken

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Site:
    port: int
    session: str
    token: str

    @contextmanager
    def visitor(self) -> Iterator["Visitor"]:
        with closing(HTTPConnection(HOST, self.port, timeout=120)) as connection:
            yield Visitor(self, connection)


class Reply(NamedTuple):
    content: bytes
    on_the_wire: int
    """Bytes, with the headers."""
    engine: float
    """The search's own milliseconds, where the server says."""


class Visitor:
    """Keeps one connection open, as a browser does, and reads each reply to its end."""

    def __init__(self, site: Site, connection: HTTPConnection) -> None:
        self._connection = connection
        self._cookie = {"Cookie": f"{settings.SESSION_COOKIE_NAME}={site.session}"}
        self._token = {"Authorization": f"Bearer {site.token}", "Content-Type": "application/json"}

    def page(self, path: str) -> None:
        self._ask("GET", path, self._cookie)

    def keystroke(self, query: str, view: str = "/") -> Reply:
        """The caret asks for completions too."""
        path = f"{view}?{urlencode({'q': query, 'caret': len(query)})}"
        return self._ask("GET", path, self._cookie | {"HX-Request": "true", IN_USE: "true"})

    def api(self, path: str, method: str = "GET", body: Mapping[str, str] | None = None) -> bytes:
        sent = json.dumps(body).encode() if body else None
        return self._ask(method, f"/api/{path}", self._token, sent).content

    def _ask(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> Reply:
        self._connection.request(
            method, path, body, {"Accept-Encoding": "gzip, deflate, br, zstd", **headers}
        )
        reply = self._connection.getresponse()
        sent = reply.read()
        content = zstandard.decompress(sent) if reply.getheader("Content-Encoding") else sent
        if reply.status not in (HTTPStatus.OK, HTTPStatus.CREATED):
            raise RuntimeError(f"{method} {path} gave {reply.status}: {content[:200]!r}")
        engine = float(reply.getheader("Server-Timing", "=nan").partition("=")[2])
        return Reply(
            content, len(sent) + sum(len(a + b) + 4 for a, b in reply.getheaders()), engine
        )


@contextmanager
def serving(bench: Bench) -> Iterator[Site]:
    with running(bench):
        wait_for_model()
        browser = Client()
        browser.force_login(bench.viewer)
        token = ApiToken(user=bench.viewer, name="benchmark").issue()
        yield Site(bench.options.port, browser.cookies[settings.SESSION_COOKIE_NAME].value, token)


@contextmanager
def warm(bench: Bench) -> Iterator[tuple[Site, Visitor]]:
    """A new server, to which every query that is timed is new."""
    with serving(bench) as site, site.visitor() as visitor:
        for stroke in bench.warm_up:
            visitor.keystroke(stroke.query)
        yield site, visitor


@contextmanager
def running(bench: Bench) -> Iterator[None]:
    command = [*servers.MANAGE, "serve", "--no-demo", "--port", str(bench.options.port)]
    with servers.running(command, bench.folder / "serve.log", "is running at"):
        yield
