"""Creating, editing and deleting an item."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from tracker import actions, permissions
from tracker.fields import BACKWARDS
from tracker.lookups import (
    get_comment_or_404,
    get_item_or_404,
    get_project_or_404,
    get_writable_item,
    outside_reader,
)
from tracker.markdown.rendering import render_all
from tracker.models import Role, Type
from tracker.permissions import role_to_delete
from tracker.views.items import prefill
from tracker.views.items.forms import EditItemForm, NewItemForm
from tracker.views.items.page import added, refreshed
from tracker.views.items.timeline import RenderedText
from tracker.views.jinja import url
from tracker.views.requests import SignedInRequest, shows_and_takes_a_form
from tracker.views.responses import go_to, plain_text, refusal


@login_required
@shows_and_takes_a_form
def create(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST" and "q" in request.GET:
        return redirect(url("item-new", **prefill.from_query(request.user, request.GET["q"])))
    projects = permissions.projects_with_role(request.user, Role.REPORTER).in_bulk(field_name="key")
    if not projects:
        status = 403 if request.method == "POST" else 200
        return render(request, "items/no_projects.html", status=status)
    initial = {"project": prefill.usual_project(request.user), **request.GET.dict()}
    own = permissions.projects_with_role(request.user, Role.MEMBER).values_list("key", flat=True)
    form = NewItemForm(request.POST or None, projects=projects, own={*own}, initial=initial)
    if form.is_valid():
        try:
            item = actions.create_item(
                request.user, projects[form.cleaned_data["project"]], **form.sent()
            )
        except ValidationError as error:
            form.refuse(error)
        except PermissionDenied as error:
            form.add_error(None, str(error))
        else:
            return go_to(request, item.get_absolute_url())
    return render(request, "items/new.html", {"form": form}, status=form.http_status)


@login_required
@shows_and_takes_a_form
def edit(request: SignedInRequest, key: str) -> HttpResponse:
    """A page of every field, or with htmx the title and description in place."""
    item = get_writable_item(request.user, key)
    form = EditItemForm(request.POST or None, item=item, viewer=request.user)
    in_place = bool(request.htmx) and request.htmx.target == "item-editor"
    if form.is_valid():
        changes, owner = form.changes(), item.owner
        try:
            actions.edit_item(request.user, item, form.seen, **changes)
        except ValidationError as error:
            form.refuse(error)
        else:
            if owner and not item.owner and "owner" not in changes:
                messages.warning(request, f"{owner} cannot see {item.key}, so no longer owns it.")
            return refreshed(request, item) if in_place else go_to(request, item.get_absolute_url())
    template = "items/text_editor.html" if in_place else "items/edit.html"
    context = {"item": item, "form": form, "reader": outside_reader(item, request.user)}
    return render(request, template, context, status=form.http_status)


@login_required
@require_POST
def add_sub_item(request: SignedInRequest, key: str) -> HttpResponse:
    """It is as confidential as its parent, since its title may tell as much."""
    parent = get_writable_item(request.user, key)
    inherited = {"parent": parent.key, "confidential": parent.confidential, "type": Type.TASK.value}
    try:
        title = request.POST.get("title", "")
        actions.create_item(request.user, parent.project, title=title, **inherited)
    except ValidationError as error:
        return refusal(error)
    return added(request, parent, "sub-item", "#sub-items")


@login_required
@require_POST
def restore_link(request: SignedInRequest, key: str, pk: int) -> HttpResponse:
    item = get_writable_item(request.user, key)
    note = get_object_or_404(item.changes, field__in=BACKWARDS, pk=pk)
    try:
        actions.restore_link(request.user, note)
    except ValidationError as error:
        return refusal(error)
    return refreshed(request, item)


@login_required
@require_POST
def tick(request: SignedInRequest, key: str, pk: int | None = None) -> HttpResponse:
    """Sets one box of a checklist, in the description or in a comment."""
    item = get_item_or_404(request.user, key)
    comment = None if pk is None else get_comment_or_404(item, pk)
    box, ticked = request.POST.get("box", ""), request.POST.get("ticked") == "true"
    try:
        actions.tick(request.user, item, comment, box, ticked)
    except ValidationError as error:
        return refusal(error)
    return plain_text("Saved.")


@login_required
@shows_and_takes_a_form
def delete(request: SignedInRequest, key: str) -> HttpResponse:
    item = get_item_or_404(request.user, key)
    needed = role_to_delete(request.user, item.reporter_id, Role.MEMBER)
    permissions.require(request.user, item.project, needed)
    if request.method != "POST":
        duplicates = permissions.visible_items(request.user).filter(duplicate_of=item)
        children = permissions.visible_items(request.user).filter(parent=item)
        context = {"item": item, "duplicates": duplicates.count(), "children": children.count()}
        return render(request, "items/delete.html", context)
    try:
        actions.delete_item(request.user, item)
    except ValidationError as error:
        messages.info(request, " ".join(error.messages))
    else:
        messages.success(request, f"Deleted {item.key}.")
    return redirect("search")


@login_required
@require_POST
def preview(request: SignedInRequest) -> HttpResponse:
    project = get_project_or_404(request.user, request.POST.get("project", ""), Role.REPORTER)
    source = request.POST.get("text", "")
    [html] = render_all([source], request.user, project)
    return render(request, "items/preview.html", {"text": RenderedText(html, len(source))})
