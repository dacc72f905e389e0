"""Bulk edit: count the items, change exactly those, and offer to undo it."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from more_itertools import chunked

from search import QueryError, Unavailable
from search.query import editing
from tracker import actions, limits, permissions, sql
from tracker.fields import FIELDS, INPUTS, custom
from tracker.fields.base import Field
from tracker.lookups import in_order
from tracker.models import BulkEdit, Item, Role, User
from tracker.search_index import local_searcher
from tracker.views.items.bulk_form import BulkEditForm, input_label, seal
from tracker.views.requests import SignedInRequest, shows_and_takes_a_form
from tracker.views.responses import go_to, plain_text, refusal

SAMPLE = 8
BATCH = 4_000


@login_required
@shows_and_takes_a_form
def edit(request: SignedInRequest) -> HttpResponse:
    return _apply(request) if request.method == "POST" else _count(request)


def _count(request: SignedInRequest) -> HttpResponse:
    user, keys = request.user, request.GET.getlist("item")
    context: dict[str, Any] = {}
    found: list[int] = []
    if keys:
        chosen = permissions.visible_items(user).with_keys(keys).order_by("project__key", "number")
        found = list(chosen.values_list("pk", flat=True))
    elif "q" in request.GET:
        try:
            found, context = _matches(user, request.GET["q"])
        except (QueryError, Unavailable, ValidationError) as error:
            problem = error.message if isinstance(error, ValidationError) else str(error)
            status = 503 if isinstance(error, Unavailable) else 400
            return render(request, "items/bulk_edit.html", {"problem": problem}, status=status)
    context |= _summary(user, found)
    initial = {"items": seal(user, context["pks"]), "projects": " ".join(context["projects"])}
    context["form"] = BulkEditForm(user=user, initial=initial)
    return render(request, "items/bulk_edit.html", context)


def _matches(user: User, query: str) -> tuple[list[int], dict[str, Any]]:
    searcher = local_searcher(user)
    result = searcher.search(query, limit=None)
    actions.check_bulk_size(result.total)
    return result.pks, {
        "by_query": True,
        "waiting": result.waiting,
        "corrections": result.corrections,
        "exact_query": searcher.to_text(editing.exactly(result.query, result.corrections)),
    }


def _summary(user: User, found: list[int]) -> dict[str, Any]:
    writable = {*permissions.projects_with_role(user, Role.MEMBER).values_list("key", flat=True)}
    projects = {
        pk: key
        for batch in chunked(found, BATCH)
        for pk, key, _ in sql.item_columns(permissions.reader(user), batch, ())
        if key in writable
    }
    pks = [pk for pk in found if pk in projects]
    outside = Item.objects.filter(permissions.from_outside())
    return {
        "pks": pks,
        "from_outside": sum(outside.filter(pk__in=some).count() for some in chunked(pks, BATCH)),
        "read_only": len(found) - len(pks),
        "sample": in_order(user, pks[:SAMPLE]),
        "projects": sorted(set(projects.values())),
    }


def _apply(request: SignedInRequest) -> HttpResponse:
    form = BulkEditForm(request.POST, user=request.user)
    if form.is_valid():
        try:
            done = actions.bulk_edit(request.user, form.cleaned_data["items"], **form.changes())
        except ValidationError as error:
            form.refuse(error)
        else:
            query = request.GET.get("q")
            return go_to(
                request,
                reverse("bulk-edit-result", args=[done.pk], query={"q": query} if query else None),
            )
    if "items" in form.errors:
        return refusal(ValidationError(form.errors.as_data()["items"]))
    context = _summary(request.user, form.cleaned_data["items"]) | {"form": form}
    return render(request, "items/bulk_edit.html", context, status=form.http_status)


@login_required
@shows_and_takes_a_form
def result(request: SignedInRequest, pk: int) -> HttpResponse:
    """Says what a bulk edit did. A POST undoes it."""
    done = get_object_or_404(permissions.undoable_edits(request.user), pk=pk)
    if request.method != "POST":
        spared = in_order(request.user, done.spared[: limits.LINKS_SHOWN])
        context = {"edit": done, "wishes": _wishes(request.user, done), "spared": spared}
        context["comment"] = done.comments.values_list("body", flat=True).first()
        return render(request, "items/bulk_result.html", context)
    try:
        actions.undo_bulk_edit(request.user, done)
    except ValidationError as error:
        if request.htmx:
            return refusal(error)
    return _outcome(request.user, done) if request.htmx else redirect(request.get_full_path())


def _outcome(viewer: User, undone: BulkEdit) -> HttpResponse:
    keys = [item.key for item in in_order(viewer, undone.spared[:SAMPLE])]
    more = len(undone.spared) - len(keys)
    spared = ", ".join(keys) + f" and {more:,} more" * bool(more)
    if not undone.restored:
        return plain_text(f"Nothing was put back{f': {spared} changed since' * bool(keys)}.", 400)
    return plain_text(f"Undone, except what changed since on {spared}." if keys else "Undone.")


def _wishes(viewer: User, edit: BulkEdit) -> Iterator[tuple[str, Field, Any]]:
    """What it asked for: each input's label, its field, and its value as the viewer may know it."""
    for name, value in edit.fields.items():
        if (field := INPUTS[name]) is FIELDS["fields"] and value:
            for key, each in value.items():
                part = custom.part(key, custom.kind_of(each))
                yield input_label(part, f"{name}.{key}"), part, each
        else:
            [shown] = field.shown_to(viewer, [value])
            if shown or not value:
                yield input_label(field, name), field, shown
