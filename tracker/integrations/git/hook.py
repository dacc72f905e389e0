"""The address that a forge posts to."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from tracker import limits
from tracker.integrations.git import signatures
from tracker.models import Repository
from tracker.views.requests import lookup_text
from tracker.views.responses import plain_text

EVENT_HEADERS = ("X-GitHub-Event", "X-Gitlab-Event", "X-Gitea-Event", "X-Forgejo-Event")


@csrf_exempt
@require_POST
def receive(request: HttpRequest, key: str) -> HttpResponse:
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length[:20]) > limits.GIT_HOOK_BYTES:
        return plain_text(f"An event can be at most {limits.GIT_HOOK_BYTES >> 20} MB.\n", 413)
    payload = signatures.payload_of(request)
    stored = Repository.objects.filter(project__key=lookup_text(key).upper())
    signed = (each for each in stored if signatures.is_signed(request, payload, each.secret))
    if not (repository := next(signed, None)):
        # One answer whether or not there is such a project.
        return plain_text("This is not signed with the secret of a repository here.\n", 401)
    name = lookup_text(next(filter(None, map(request.headers.get, EVENT_HEADERS)), "No event"))
    status, event, outcome = _act(repository, name, payload)
    repository.deliveries.create(event=event[:300], outcome=outcome)
    older = repository.deliveries.values_list("pk", flat=True)[limits.DELIVERIES_KEPT :]
    repository.deliveries.filter(pk__in=[*older]).delete()
    return plain_text(f"{outcome}\n", status)


def _act(repository: Repository, name: str, payload: bytes) -> tuple[int, str, str]:
    """A status, and for the log what came and what it did."""
    from tracker.integrations.git.events import KINDS, Push
    from tracker.integrations.git.linking import Delivery

    if name not in KINDS:
        return 200, name.capitalize(), "The secret is right. Events of this kind are passed over."
    try:
        event = KINDS[name].model_validate_json(payload)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "The body"
        return 400, name.capitalize(), f"{where}: {fault['msg']}."
    if isinstance(event, Push):
        said = f"Push to {event.branch or event.ref}"
    else:
        said = f"Pull request #{event.number}, {event.state}"
    return 200, said, Delivery(repository).take(event)
