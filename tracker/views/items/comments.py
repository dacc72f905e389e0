"""Adding, editing and deleting comments."""

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from tracker import actions
from tracker.lookups import get_comment_or_404, get_writable_item, outside_reader
from tracker.markdown.jira import as_markdown
from tracker.models import Item, Role
from tracker.permissions import may_reword
from tracker.views.items.forms import CommentForm
from tracker.views.items.page import added, refreshed
from tracker.views.requests import SignedInRequest, shows_and_takes_a_form
from tracker.views.responses import refusal


@login_required
@require_POST
def add(request: SignedInRequest, key: str) -> HttpResponse:
    item = get_writable_item(request.user, key, Role.REPORTER)
    form = CommentForm(request.POST, auto_id="new-%s")
    if form.is_valid():
        try:
            comment = actions.add_comment(request.user, item, form.cleaned_data["body"])
        except ValidationError as error:
            form.refuse(error)
        else:
            return added(request, item, "comment", f"#comment-{comment.pk}")
    if request.htmx:
        return refusal(ValidationError(form.errors.as_data()))
    return _editor(request, item, form)


@login_required
@shows_and_takes_a_form
def edit(request: SignedInRequest, key: str, pk: int) -> HttpResponse:
    item = get_writable_item(request.user, key, Role.REPORTER)
    if request.method == "POST" and not item.comments.filter(pk=pk).exists():
        return _offer_as_new(request, item)
    comment = get_comment_or_404(item, pk)
    if not may_reword(request.user, comment):
        raise PermissionDenied
    text = as_markdown(comment.body, comment.markup)
    initial = {"body": text, "based_on": actions.versions({"comment": text})}
    form = CommentForm(request.POST or None, initial=initial, auto_id=f"comment-{pk}-%s")
    if form.is_valid():
        try:
            if not form.is_untouched("comment", body := form.cleaned_data["body"]):
                actions.edit_comment(request.user, comment, body, form.seen)
        except ValidationError as error:
            form.refuse(error)
        else:
            return refreshed(request, item, f"#comment-{pk}")
    return _editor(request, item, form)


@login_required
@require_POST
def delete(request: SignedInRequest, key: str, pk: int) -> HttpResponse:
    item = get_writable_item(request.user, key, Role.REPORTER)
    try:
        actions.delete_comment(request.user, get_comment_or_404(item, pk))
    except ValidationError as error:
        return refusal(error)
    return refreshed(request, item)


def _offer_as_new(request: SignedInRequest, item: Item) -> HttpResponse:
    """The reply to an edit of a comment that has been deleted."""
    if request.htmx:
        # The page finds the comment missing, and moves the text to the box for a new one.
        response = refreshed(request, item)
        response.status_code = 409
        return response
    form = CommentForm(request.POST)
    form.add_error(None, "This comment has been deleted. Your text is below.")
    context = {"item": item, "form": form, "is_deleted": True}
    return render(request, "items/comment.html", context, status=409)


def _editor(request: SignedInRequest, item: Item, form: CommentForm) -> HttpResponse:
    template = "items/comment_editor.html" if request.htmx else "items/comment.html"
    context = {"item": item, "form": form, "reader": outside_reader(item, request.user)}
    return render(request, template, context, status=form.http_status)
