"""What `serve` does before it forks, so that its processes share the result and none repeats it."""

import gc
from importlib import import_module
from typing import Any, cast
from wsgiref.util import setup_testing_defaults

from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.template import engines
from django.template.backends.jinja2 import Jinja2

from search.text import languages
from tracker.runtime import heap

BUSY_TEMPLATES = ("search/", "items/", "layouts/")
"""Compiling all of them would delay the start, for pages that a worker may never show."""


def load_code() -> None:
    import_module("numpy.ma")  # NumPy would, at the first call of `unique`.
    languages.model()
    environment = cast(Jinja2, engines["jinja2"]).env
    for name in environment.list_templates(["html"]):
        if name.startswith(BUSY_TEMPLATES) or "/" not in name:
            environment.get_template(name)


def visit_first_page(application: WSGIHandler) -> None:
    environ: dict[str, Any] = {"HTTPS": "on"}
    setup_testing_defaults(environ)  # Django's RequestFactory would import all of `unittest`.
    application.get_response(WSGIRequest(environ))


def freeze() -> None:
    """A collection writes to every object that it looks at, and a process copies what it writes."""
    gc.collect()
    gc.freeze()
    heap.trim()
