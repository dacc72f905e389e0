"""Works out, for what is already stored, the values of the columns that 0002 added."""

from collections import defaultdict
from typing import Any

import xxhash
from django.db import migrations
from django.db.models import Count, Max
from more_itertools import chunked

from tracker.markdown import jira

BATCH = 500


def mark_confidential(apps: Any, schema_editor: Any) -> None:
    """An import used to keep the mark as an original value. A security level's name stays one."""
    items = apps.get_model("tracker", "Item").objects.using(schema_editor.connection.alias)
    for pk, original in list(
        items.filter(original__has_key="confidential").values_list("pk", "original")
    ):
        mark = original.pop("confidential")
        if mark.casefold() not in ("true", "yes", "y", "x", "1", "not public"):
            original.setdefault("security level", mark)
        items.filter(pk=pk).update(confidential=True, original=original)


def mark_jira_texts(apps: Any, schema_editor: Any) -> None:
    """Those that look like Jira's markup and are still as an import stored them."""
    items, comments, imported = (
        apps.get_model("tracker", name).objects.using(schema_editor.connection.alias)
        for name in ("Item", "Comment", "ImportedRow")
    )
    for pks in chunked(list(imported.values_list("pk", flat=True)), BATCH):
        digests = {
            (project, number): {description, *(body for _, _, body in values["comments"])}
            for project, number, description, values in imported.filter(pk__in=pks).values_list(
                "project", "number", "description", "values"
            )
        }
        numbers = defaultdict(list)
        for project, number in digests:
            numbers[project].append(number)
        for project, some in numbers.items():
            for rows, item, column in ((items, "", "description"), (comments, "item__", "body")):
                texts = rows.filter(**{f"{item}project": project, f"{item}number__in": some})
                found = [
                    pk
                    for pk, number, text in texts.values_list(
                        "pk", f"{item}number", column
                    ).iterator(50)
                    if _digest(text) in digests[project, number] and jira.is_markup(text)
                ]
                for batch in chunked(found, BATCH):
                    rows.filter(pk__in=batch).update(markup="jira")


def _digest(text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode()) >> 1


def link_notifications(apps: Any, schema_editor: Any) -> None:
    """A notification used to be given the time of its comment or changes, and nothing more."""
    notifications, comments, changes = (
        apps.get_model("tracker", name).objects.using(schema_editor.connection.alias)
        for name in ("Notification", "Comment", "Change")
    )
    single = notifications.annotate(items=Count("subjects"), item=Max("subjects__item")).filter(
        items=1
    )
    for notification in list(single):
        same = {"item": notification.item, "created": notification.created}
        if comment := comments.filter(**same).values_list("pk", flat=True).first():
            notifications.filter(pk=notification.pk).update(comment=comment)
        link = notifications.model.changes.through
        link.objects.using(notifications.db).bulk_create(
            link(notification_id=notification.pk, change_id=pk)
            for pk in changes.filter(**same).values_list("pk", flat=True)
        )


class Migration(migrations.Migration):
    dependencies = [("tracker", "0002_confidential_and_markup")]

    operations = [
        migrations.RunPython(mark_confidential),
        migrations.RunPython(mark_jira_texts),
        migrations.RunPython(link_notifications),
    ]
