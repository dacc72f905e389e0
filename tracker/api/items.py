"""Reading and writing one item."""

from django.http import Http404, HttpResponse
from ninja import Router

from tracker import actions
from tracker.api import schemas
from tracker.api.replies import reply
from tracker.api.tokens import READERS, WRITERS, ApiRequest
from tracker.exports.item_format import records, summaries
from tracker.fields import INPUTS
from tracker.lookups import NOT_FOUND, get_item_or_404, get_project_or_404
from tracker.models import Item
from tracker.search_index import searcher_for
from tracker.suggestions import most_similar, suggest

READ_ONLY = schemas.Item.model_fields.keys() - INPUTS.keys()
ITEM = {200: schemas.Item}
CREATED = {201: schemas.Item}

router = Router(auth=WRITERS, tags=["Items"])


@router.post("", response=CREATED | ITEM, summary="Create an item")
def create_item(request: ApiRequest, body: schemas.NewItem) -> HttpResponse:
    """You become its reporter. A fingerprint that the project has gives 200, with that item."""
    fields = body.given()
    del fields["project"]
    project = get_project_or_404(request.auth, body.project)
    item = actions.create_item(request.auth, project, **fields)
    status = 200 if (item.occurrences or 1) > 1 else 201
    return reply(_record(request, item), status, {"Location": f"{request.path}/{item.key}"})


@router.get("/{key}", response=ITEM, auth=READERS, summary="Read an item")
def read_item(request: ApiRequest, key: str) -> HttpResponse:
    return reply(_record(request, get_item_or_404(request.auth, key)))


@router.get(
    "/{key}/suggestions", response=schemas.Suggestions, auth=READERS, summary="Suggest labels"
)
def suggestions(request: ApiRequest, key: str) -> HttpResponse:
    """What similar earlier items vote for, the likeliest first. Nothing is applied."""
    item, viewer = get_item_or_404(request.auth, key), request.auth
    searcher = searcher_for(viewer, pinned=True)
    similar = summaries(most_similar(item, searcher), viewer).values()
    return reply(suggest(item, searcher, viewer)._asdict() | {"similar": [*similar]})


@router.patch("/{key}", response=ITEM, summary="Edit an item")
def edit_item(request: ApiRequest, key: str, body: schemas.ItemChanges) -> HttpResponse:
    """Changes the fields that you send, and no others. Null empties a field."""
    item = get_item_or_404(request.auth, key)
    fields = body.given()
    if echoed := READ_ONLY & fields.keys():
        # A script may send back the whole item that it read, as long as it left these alone.
        current = _record(request, item)
        for name in echoed:
            if fields[name] == current.get(name):
                del fields[name]
    return reply(_record(request, actions.edit_item(request.auth, item, **fields)))


@router.delete("/{key}", response=ITEM, summary="Delete an item")
def delete_item(request: ApiRequest, key: str) -> HttpResponse:
    """Replies with the item as it was. Members delete what they reported, admins anything."""
    item = get_item_or_404(request.auth, key)
    record = _record(request, item)
    actions.delete_item(request.auth, item)
    return reply(record)


@router.post("/{key}/comments", response=CREATED, summary="Comment on an item")
def add_comment(request: ApiRequest, key: str, comment: schemas.NewComment) -> HttpResponse:
    item = get_item_or_404(request.auth, key)
    made = actions.add_comment(request.auth, item, comment.body)
    return reply(_record(request, item), 201, {"Location": f"{request.path}/{made.pk}"})


def _record(request: ApiRequest, item: Item) -> dict[str, object]:
    for record in records([item.pk], request.auth):
        return record
    raise Http404(NOT_FOUND)
