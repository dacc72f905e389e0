"""The inbox, and the button that watches an item."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from tracker.lookups import get_item_or_404
from tracker.notifications import is_watching, set_watching
from tracker.notifications.inbox import (
    code_of,
    earlier_reasons,
    entries_of,
    mark_item_read,
    readable_by,
    rows_for,
    visible_subjects,
)
from tracker.views.requests import SignedInRequest, page_of, parameter
from tracker.views.responses import plain_text


class MarkReadForm(forms.Form):
    newest = forms.IntegerField()


@login_required
def inbox(request: SignedInRequest) -> HttpResponse:
    notifications = rows_for(request.user).select_related("actor", "search")
    show = parameter(request, "show")
    if show == "unread":
        notifications = notifications.filter(is_read=False)
    page = page_of(request, notifications.order_by("-pk"))
    entries = entries_of(request.user, list(page), items_each=1)
    earlier = earlier_reasons(request.user, entries)
    context = {"page": page, "entries": entries, "earlier": earlier, "show": show}
    return render(request, "inbox/inbox.html", context)


@login_required
def open_notification(request: SignedInRequest, pk: int) -> HttpResponse:
    readable = readable_by(request.user)
    notification = get_object_or_404(readable, pk=pk)
    readable.filter(pk=pk, is_read=False).update(is_read=True)
    (entry,) = entries_of(request.user, [notification], items_each=1)
    if entry.total == 1:
        mark_item_read(request.user, entry.items[0])
        return redirect(entry.link_to(entry.items[0]))
    subjects = visible_subjects(request.user).filter(notification=notification).order_by("item_id")
    page = page_of(request, subjects.select_related("item__project").defer("item__description"))
    context = {"entry": entry, "page": page, "code": code_of(request.user, page)}
    return render(request, "inbox/notification.html", context)


@login_required
@require_POST
def mark_read(request: SignedInRequest) -> HttpResponse:
    """Up to the newest that the page showed, so that none is marked before it could be seen."""
    form = MarkReadForm(request.POST)
    if form.is_valid():
        shown = request.user.notifications.filter(pk__lte=form.cleaned_data["newest"])
        shown.filter(is_read=False).update(is_read=True)
    return redirect("inbox")


@login_required
@require_POST
def watch(request: SignedInRequest, key: str) -> HttpResponse:
    item = get_item_or_404(request.user, key)
    if (wanted := request.POST.get("watching")) == "toggle":
        set_watching(request.user, item, watching := not is_watching(request.user, item))
        return plain_text(f"{item.key}: {'now' if watching else 'no longer'} watching.")
    set_watching(request.user, item, wanted != "0")
    return redirect(item)
