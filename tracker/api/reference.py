"""The OpenAPI document as a page of the product, which needs no CDN and no exception to the CSP."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI

Node = dict[str, Any]


def page(request: HttpRequest, api: NinjaAPI) -> HttpResponse:
    return render(
        request, "api/reference.html", {"api": api.get_openapi_schema(), "type_of": type_of}
    )


def type_of(schema: Node) -> list[tuple[str, bool]]:
    """A type in words, such as "list of Comment". True marks a schema's name."""
    if "$ref" in schema:
        return [(schema["$ref"].rpartition("/")[2], True)]
    if "anyOf" in schema:
        return [word for each in schema["anyOf"] for word in [("or", False), *type_of(each)]][1:]
    if "items" in schema:
        return [("list of", False), *type_of(schema["items"])]
    if isinstance(values := schema.get("additionalProperties"), dict):
        return [("map of", False), *type_of(values)]
    return [(schema.get("format") or schema.get("type", "anything"), False)]
