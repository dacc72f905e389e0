"""Works out the closings and mentions of what is already stored. It never guesses a date."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import migrations
from django.db.models.functions import Left
from more_itertools import chunked

from tracker import limits
from tracker.importers.values.choices import resolution_in
from tracker.markdown.mentions import as_columns, references

BATCH = 2_000


def fill_closings(apps: Any, schema_editor: Any) -> None:
    items, changes, rows = _managers(apps, schema_editor, "Item", "Change", "ImportedRow")
    imported = {*rows.values_list("project", "number")}
    # An edit that was undone leaves the closing before it.
    lasting = changes.filter(field="status", bulk_edit__restored=None).order_by("created", "pk")
    last = {pk: rest for pk, *rest in lasting.values_list("item", "new", "created", "actor")}
    closed = items.filter(status="closed")
    found = defaultdict(list)
    for pk, project, number, duplicate_of, original in closed.values_list(
        "pk", "project", "number", "duplicate_of", "original"
    ).iterator():
        status, when, closer = last.get(pk, (None, None, None))
        # A change by an import has no actor, and its date is not that of the closing.
        if status == "closed" and (closer or (project, number) not in imported):
            found["duplicate" if duplicate_of else "done", when, closer].append(pk)
        elif resolution := "duplicate" if duplicate_of else resolution_in(original):
            found[resolution, None, None].append(pk)
    for (resolution, when, closer), pks in found.items():
        for some in chunked(pks, BATCH):
            items.filter(pk__in=some).update(resolution=resolution, closed=when, closer=closer)


def fill_mentions(apps: Any, schema_editor: Any) -> None:
    items, comments, mentions = _managers(apps, schema_editor, "Item", "Comment", "Mention")

    def texts() -> Iterator[tuple[Any, ...]]:
        start = Left("description", limits.SHOWN_LENGTH)
        for pk, *rest in items.values_list("pk", "project__key", start, "markup").iterator(200):
            yield pk, None, *rest
        start = Left("body", limits.SHOWN_LENGTH)
        rows = comments.order_by().values_list("item", "pk", "item__project__key", start, "markup")
        yield from rows.iterator(200)

    found = [
        (pk, comment, *as_columns(each, project, {}))
        for pk, comment, project, text, markup in texts()
        for each in sorted(references(text, markup))
    ]
    columns = ("item_id", "comment_id", "person", "key", "written")
    for some in chunked(found, BATCH):
        mentions.bulk_create(mentions.model(**dict(zip(columns, row, strict=True))) for row in some)


def _managers(apps: Any, schema_editor: Any, *names: str) -> list[Any]:
    alias = schema_editor.connection.alias
    return [apps.get_model("tracker", name).objects.using(alias) for name in names]


class Migration(migrations.Migration):
    dependencies = [("tracker", "0007_closings_links_and_custom_fields")]
    operations = [
        migrations.RunPython(fill_closings, migrations.RunPython.noop),
        migrations.RunPython(fill_mentions, migrations.RunPython.noop),
    ]
