"""Every reply is JSON, and every refusal is {"error": "…"}."""

import logging
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import orjson
import pydantic
from django.core import exceptions
from django.db import IntegrityError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.http.multipartparser import MultiPartParserError
from django.views.decorators.csrf import csrf_exempt
from ninja import errors

from search import QueryError, Unavailable
from tracker import limits, storage
from tracker.actions import TooFast

HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": str(limits.THROTTLE_MINUTES * 60)},
    503: {"Retry-After": "2"},
}

logger = logging.getLogger(__name__)


def reply(data: object, status: int = 200, headers: dict[str, str] | None = None) -> HttpResponse:
    """A finished response, which django-ninja passes on without validating it against a schema."""
    return HttpResponse(orjson.dumps(data), "application/json", status, headers=headers)


def refusal(status: int, message: str, **more: str | None) -> HttpResponse:
    # A message may quote the request, lone surrogates and all.
    printable = message.encode(errors="backslashreplace").decode()
    return reply({"error": printable, **more}, status, HEADERS.get(status))


def explain(request: HttpRequest, error: Any) -> HttpResponse:
    match error:
        case errors.AuthenticationError(message="Unauthorized"):
            return refusal(401, "Send a token in the header “Authorization: Bearer TOKEN”.")
        case errors.HttpError(__cause__=exceptions.ValidationError() as cause):
            return explain(request, cause)  # django-ninja hides why its parser refused a body.
        case errors.HttpError():
            return refusal(error.status_code, error.message)
        case errors.ValidationError() | pydantic.ValidationError():
            faults = error.errors() if callable(error.errors) else error.errors
            return refusal(400, " ".join(map(_fault, faults)))
        case exceptions.ValidationError():
            return refusal(429 if isinstance(error, TooFast) else 400, " ".join(error.messages))
        case QueryError():
            return refusal(400, str(error), suggestion=error.suggestion)
        case exceptions.RequestDataTooBig():
            return refusal(413, "The request is too large.")
        case exceptions.SuspiciousOperation() | MultiPartParserError():
            return refusal(400, str(error))
        case exceptions.PermissionDenied():
            return refusal(403, str(error))
        case Http404():
            return refusal(404, str(error))
        case Unavailable():
            return refusal(503, str(error))
        case OperationalError() | IntegrityError():
            logger.error("The database failed: %s", error)
            return refusal(503, storage.explain(error))
    raise error


def _fault(fault: Mapping[str, Any]) -> str:
    names = [each for each in fault["loc"] if isinstance(each, str)]
    return f"{names[-1]}: {fault['msg']}." if names else f"{fault['msg']}."


def refusing_methods_in_json(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """django-ninja answers a wrong method in plain text, and has no hook for that."""

    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: str) -> HttpResponse:
        response = view(request, **kwargs)
        if not isinstance(response, HttpResponseNotAllowed):
            return response
        allowed = ", ".join(sorted(response["Allow"].split(", ")))
        response = refusal(405, f"Use {allowed} here.")
        response["Allow"] = allowed
        return response

    return wrapper


@csrf_exempt
def unknown(request: HttpRequest) -> HttpResponse:
    return refusal(404, "The API has no such address. /api/docs lists those that it has.")
