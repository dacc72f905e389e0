"""The OpenAPI document, and a page of it that needs no CDN and no exception to the CSP."""

from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema

from tracker.api.schemas import Error

Node = dict[str, Any]


class DocumentedApi(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        return self._document

    @cached_property
    def _document(self) -> OpenAPISchema:
        """With the refusals. On a route, django-ninja would build a model for each status."""
        document = super().get_openapi_schema()
        document["components"]["schemas"]["Error"] = Error.model_json_schema()
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        for methods in document["paths"].values():
            for operation in methods.values():
                for status, meaning in ("4XX", "Refused"), ("503", "Try again"):
                    operation["responses"][status] = {"description": meaning, "content": content}
        return document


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
