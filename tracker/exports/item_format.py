"""The item format: one item as plain JSON values, for exports and the API."""

from datetime import UTC, datetime
from typing import Any, TypeVar

from django.db.models import Prefetch, QuerySet

from tracker.models import Comment, Item, User

Items = TypeVar("Items", bound=QuerySet[Item])


def with_related(queryset: Items) -> Items:
    """Fetch everything that `as_record` reads, in a fixed number of queries."""
    queryset = queryset.select_related("project", "owner", "reporter", "milestone")
    comments = Prefetch("comments", Comment.objects.select_related("author"))
    return queryset.prefetch_related("labels", comments)


def as_record(item: Item) -> dict[str, Any]:
    record: dict[str, Any] = {
        "key": item.key,
        "type": item.type,
        "status": item.status,
        "priority": item.priority or None,
        "owner": _username(item.owner),
        "reporter": _username(item.reporter),
        # Sorted here because each database has its own idea of alphabetical order.
        "labels": sorted(label.name for label in item.labels.all()),
        "milestone": item.milestone.name if item.milestone else None,
        "estimate": item.estimate,
        "created": timestamp(item.created),
        "updated": timestamp(item.updated),
        "title": item.title,
    }
    if item.original:
        record["original"] = dict(sorted(item.original.items()))
    record["description"] = item.description
    record["comments"] = [
        {"author": _username(each.author), "created": timestamp(each.created), "body": each.body}
        for each in item.comments.all()
    ]
    return record


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def _username(user: User | None) -> str | None:
    return user.username if user else None
