"""One request for each feature, through each way in."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote_plus

from benchmarks.speed.keystrokes import plain_words
from tracker.models import Item


class Request(NamedTuple):
    path: str
    body: Mapping[str, Any] | None = None
    method: str = "POST"
    """Where there is a body."""


Features = Callable[[Item], Mapping[str, Request]]
"""Requests by name, whose keys and words are taken from an item."""


def first_words(item: Item) -> str:
    return " ".join(plain_words(item.title)[:2])


def searching(item: Item) -> dict[str, Request]:
    words, title = first_words(item), quote_plus(item.title)
    q = quote_plus(words)
    return {
        "The search page, whole": Request(f"/?q={q}"),
        "The search page, with no query": Request("/"),
        "The board, whole": Request(f"/board?q={q}"),
        "Insights, whole": Request(f"/insights?q={q}"),
        "A query explained": Request(f"/explain?q={q}"),
        "Saved searches' counts": Request("/searches"),
        "Duplicates of a new title": Request(f"/items/similar?title={title}"),
        "API: search": Request(f"/api/search?q={q}+"),
        "API: close matches of a title": Request(f"/api/search?close=true&q={title}"),
        "API: aggregate": Request(f"/api/aggregate?by=owner&q={q}"),
        "API: trend": Request(f"/api/trend?q={q}"),
        "API: similar": Request(f"/api/similar?title={title}"),
        "MCP: search": _tool("search", query=words),
        "MCP: find_duplicates": _tool("find_duplicates", title=item.title),
    }


def opening(item: Item) -> dict[str, Request]:
    page, q = f"/items/{item.key}", quote_plus(first_words(item))
    return {
        "The item page": Request(page),
        "The item page, from a search": Request(f"{page}?q={q}"),
        "An item's similar items": Request(f"{page}/similar"),
        "The form for an edit": Request(f"{page}/edit"),
        "The form for a bulk edit": Request(f"/items/bulk-edit?item={item.key}"),
        "API: an item": Request(f"/api{page}"),
        "API: comments": Request(f"/api{page}/comments"),
        "API: history": Request(f"/api{page}/history"),
        "API: links": Request(f"/api{page}/links"),
        "MCP: read_item": _tool("read_item", key=item.key),
    }


def picking(item: Item) -> dict[str, Request]:
    picker, q = f"/items/quick-edit?item={item.key}&field=", quote_plus(first_words(item))
    return {
        "Picking an owner": Request(f"{picker}owner"),
        "Picking an owner, typed": Request(f"{picker}owner&find={q[:2]}"),
        "Picking a label": Request(f"{picker}labels"),
        "Picking a label, typed": Request(f"{picker}labels&find={q[:2]}"),
        "Picking a milestone": Request(f"{picker}milestone"),
        "Picking a project": Request(f"{picker}project"),
        "Picking a parent": Request(f"{picker}parent&find={q}"),
    }


def listing(item: Item) -> dict[str, Request]:
    project = item.project.key
    return {
        "The form for a new item": Request(f"/items/new?project={project}"),
        "Projects": Request("/projects"),
        "A project": Request(f"/projects/{project}"),
        "Milestones": Request("/milestones"),
        "A project's finished milestones": Request(f"/milestones?project={project}&show=done"),
        "Labels": Request("/labels"),
        "A project's labels": Request(f"/labels?project={project}"),
        "People": Request("/people"),
        "The inbox": Request("/inbox"),
        "The form for a saved search": Request("/searches/new"),
        "Tokens": Request("/account/tokens"),
        "The API's reference": Request("/api/docs"),
        "API: projects": Request("/api/projects"),
        "API: milestones": Request(f"/api/projects/{project}/milestones"),
        "API: labels": Request("/api/labels"),
        "API: people": Request("/api/people"),
    }


def managing(item: Item) -> dict[str, Request]:
    project = item.project.key
    return {
        "A project's fields": Request(f"/projects/{project}/fields"),
        "A project's settings": Request(f"/projects/{project}/settings"),
        "The form for an invitation": Request("/people/invite"),
        "Imported people": Request("/people?show=imported"),
        "The form for an import": Request("/import"),
    }


def administering(item: Item) -> dict[str, Request]:
    return {
        "Admin: items": Request("/admin/tracker/item/"),
        "Admin: an item": Request(f"/admin/tracker/item/{item.pk}/change/"),
        "Admin: comments": Request("/admin/tracker/comment/"),
    }


READING = (searching, opening, picking, listing)


def writing(item: Item) -> dict[str, Request]:
    page, text = f"/items/{item.key}", f"{item.title}\n\n{item.description[:1000]}"
    new = {"project": item.project.key, "title": item.title, "description": text}
    quick = {"item": item.key, "field": "labels", "value": first_words(item) or "new"}
    return {
        "A preview": Request("/items/preview", {"project": item.project.key, "text": text}),
        "Filing an item": Request("/items/new", new | {"type": "bug", "status": "new"}),
        "Commenting": Request(f"{page}/comments", {"body": text}),
        "Adding a label": Request("/items/quick-edit", quick),
        "API: filing an item": Request("/api/items", new),
        "API: an edit": Request(f"/api{page}", {"estimate": len(text)}, "PATCH"),
        "MCP: add_comment": _tool("add_comment", key=item.key, body=text),
        "MCP: edit_item": _tool("edit_item", key=item.key, add_labels=["by an agent"]),
    }


def _tool(name: str, **arguments: object) -> Request:
    parameters = {"name": name, "arguments": arguments}
    return Request("/mcp", {"id": 1, "method": "tools/call", "params": parameters})
