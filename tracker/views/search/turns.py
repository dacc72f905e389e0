"""A worker answers its keystrokes one after another.

Threads would hand Python's lock to each other at every row from SQL and every array, and all of
their keystrokes would end later.
"""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from django.http import HttpResponse

from tracker.views.requests import Request

P = ParamSpec("P")
View = Callable[Concatenate[Request, P], HttpResponse]
SECONDS_TO_WAIT = 0.2
"""Longer than a full queue takes. After that, the one in front is taken to be stuck."""

_turn = threading.Lock()


def taking_turns(view: View[P]) -> View[P]:
    """Only typing sends a caret. Other requests may wait for the model, so they take no turn."""

    @wraps(view)
    def in_turn(request: Request, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        has_turn = "caret" in request.GET and _turn.acquire(timeout=SECONDS_TO_WAIT)
        try:
            return view(request, *args, **kwargs)
        finally:
            if has_turn:
                _turn.release()

    return in_turn
