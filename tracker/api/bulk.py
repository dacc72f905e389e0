"""Editing many items at once, and undoing that."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router
from ninja.errors import HttpError
from pydantic import BaseModel, Field

from tracker import actions, models, permissions
from tracker.api.replies import reply
from tracker.api.shapes import Body, one
from tracker.api.tokens import WRITERS, TokenRequest
from tracker.fields.links import keys_of
from tracker.search_index import searcher_for

router = Router(auth=WRITERS, tags=["Bulk edit"])


class NewBulkEdit(Body):
    changes: dict[str, Any] = Field({}, description="As in an edit of one item, but for its texts.")
    comment: str | None = Field(None, description="Markdown, to add to each item.")
    keys: list[str] | None = None
    q: str | None = Field(None, description="In place of keys: all that this query matches.")
    count: int | None = Field(None, description="With q: the total that a search gave you.")


class BulkEdit(BaseModel):
    id: int
    chosen: int
    changed: int
    restored: int | None = Field(description="How many items its undo put back.")
    spared: list[str] = Field(description="The items that its undo left, wholly or in part.")
    unassigned: int = Field(description="How many lost an owner who could no longer see them.")


def _described(request: TokenRequest, edit: models.BulkEdit) -> dict[str, object]:
    same = {name: getattr(edit, name) for name in BulkEdit.model_fields}
    return same | {"spared": [*keys_of(request.auth, edit.spared).values()]}


@router.post("", response=one(BulkEdit, 201), summary="Edit many items")
def bulk_edit(request: TokenRequest, body: NewBulkEdit) -> HttpResponse:
    """Changes all of them or none. If the query's total is not the count, the reply is 409."""
    if body.keys is not None and body.q is None:
        pks = _named(request, body.keys)
    elif body.keys is None and body.q is not None and body.count is not None:
        pks = searcher_for(request.auth).search(body.q, limit=None).pks
        # A query also matches misspellings and longer words, so its sender must have looked.
        if len(pks) != body.count:
            raise HttpError(409, f"The query matches {len(pks):,} items, not {body.count:,}.")
    else:
        raise HttpError(400, "Give either keys, or q and count.")
    edit = actions.bulk_edit(request.auth, pks, **{"comment": body.comment} | body.changes)
    return reply(_described(request, edit), 201)


@router.post("/{int:id}/undo", response=one(BulkEdit), summary="Undo a bulk edit")
def undo(request: TokenRequest, id: int) -> HttpResponse:
    """Puts back every value that nobody has changed since."""
    edit = get_object_or_404(permissions.undoable_edits(request.auth), pk=id)
    actions.undo_bulk_edit(request.auth, edit)
    return reply(_described(request, edit))


def _named(request: TokenRequest, keys: list[str]) -> list[int]:
    actions.check_bulk_size(len(keys))
    found = permissions.visible_items(request.auth).as_links().by_key(keys)
    for key in keys:
        if key.upper() not in found:
            raise Http404(f"There is no item {key[:50]}, or you cannot see it.")
    return [*{found[key.upper()].pk for key in keys}]
