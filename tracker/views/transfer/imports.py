"""Upload, preview, progress and report."""

from typing import cast
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods
from django_htmx.http import HttpResponseClientRefresh

from tracker.account_permissions import visible_people
from tracker.importers import jobs
from tracker.models import ImportJob, Project, Role, User
from tracker.permissions import require
from tracker.views.responses import plain_text
from tracker.views.transfer.forms import PreviewForm, UploadForm

State = ImportJob.State


@login_required
@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(user, *sent, initial={"into": request.GET.get("project")})
    if not (user.is_superuser or form.keys):
        return render(request, "transfer/not_allowed.html", status=403)
    if form.is_valid():
        job = jobs.receive(user, form.cleaned_data["uploads"], form.choices())
        jobs.enqueue(job, State.CHECKING, job.choices)
        return redirect(job)
    return render(request, "transfer/upload.html", {"form": form})


@login_required
@require_http_methods(["GET", "POST"])
def job_page(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = _own_job(request, pk)
    if request.headers.get("HX-Request"):
        if not job.is_started:
            return HttpResponseClientRefresh()
        return render(request, "transfer/progress.html", {"job": job})
    action = request.POST.get("action")
    form = PreviewForm(job, request.POST if action in ("check", "import") else None)
    if action == "discard" and (job.delay or not job.is_started):
        job.delete()
        return redirect("import")
    if form.is_valid():
        choices = form.choices()
        # Nothing is imported with settings whose preview has not been shown.
        previewed = choices | {"skip_bad": False} == job.choices | {"skip_bad": False}
        jobs.enqueue(
            job, State.IMPORTING if action == "import" and previewed else State.CHECKING, choices
        )
        if action == "import" and not previewed:
            return redirect(f"{job.get_absolute_url()}?changed")
    elif form.is_bound or request.method == "GET":
        context = {"job": job, "form": form, "accounts": visible_people(job.user)["active"]}
        return render(request, "transfer/job.html", context | job.result)
    return redirect(job)


@login_required
@require_GET
def report(request: HttpRequest, pk: UUID) -> HttpResponse:
    return plain_text(_own_job(request, pk).report)


def _own_job(request: HttpRequest, pk: UUID) -> ImportJob:
    job = get_object_or_404(ImportJob, pk=pk, user=request.user)
    for project in Project.objects.filter(key=job.choices["into"]):
        require(job.user, project, Role.ADMIN)
    return job
