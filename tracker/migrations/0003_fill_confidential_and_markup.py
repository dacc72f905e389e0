"""Works out, for what is already stored, the values of the columns that 0002 added."""

from typing import Any

import xxhash
from django.db import migrations
from django.db.models import Count, F
from more_itertools import chunked
from rapidfuzz import fuzz

from tracker.markdown import jira

BATCH = 500


def mark_confidential(apps: Any, schema_editor: Any) -> None:
    """An import used to keep the mark as an original value. A security level's name stays one."""
    [items] = _managers(apps, schema_editor, "Item")
    for pk, original in list(
        items.filter(original__has_key="confidential").values_list("pk", "original")
    ):
        mark = original.pop("confidential")
        if mark.casefold() not in ("true", "yes", "y", "x", "1", "not public"):
            original.setdefault("security level", mark)
        items.filter(pk=pk).update(confidential=True, original=original)


def mark_jira_texts(apps: Any, schema_editor: Any) -> None:
    """Those that look like Jira's markup and came from an import, even if edited since."""
    items, comments, changes, imported = _managers(
        apps, schema_editor, "Item", "Comment", "Change", "ImportedRow"
    )
    for project in set(imported.values_list("project", flat=True)):
        rows = imported.filter(project=project).values_list("number", "description", "values")
        for batch in chunked(rows.iterator(), BATCH):
            descriptions = {number: digest for number, digest, _ in batch}
            bodies = {
                (number, mark[2]) for number, _, values in batch for mark in values["comments"]
            }
            seconds = {
                (number, mark[1]) for number, _, values in batch for mark in values["comments"]
            }
            some = items.filter(project=project, number__in=descriptions)
            edits = changes.filter(item__in=some, field="description").values_list(
                "item__number", "old"
            )
            first = {number: old for number, old in edits if _digest(old) == descriptions[number]}
            found = [
                pk
                for pk, number, text in some.values_list("pk", "number", "description")
                if (_digest(text) == descriptions[number] or _is_edit(first.get(number, ""), text))
                and jira.is_markup(text)
            ]
            items.filter(pk__in=found).update(markup="jira")
            texts = comments.filter(item__in=some).values_list(
                "pk", "item__number", "created", "body"
            )
            found = [
                pk
                for pk, number, created, text in texts
                if (
                    (number, _digest(text)) in bodies
                    or (number, int(created.timestamp())) in seconds
                )
                and jira.is_markup(text)
            ]
            for pks in chunked(found, BATCH):
                comments.filter(pk__in=pks).update(markup="jira")


def _is_edit(old: str, new: str) -> bool:
    """As opposed to a text written anew."""
    return fuzz.ratio(old[:5000], new[:5000]) > 66


def _digest(text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode()) >> 1


def link_notifications(apps: Any, schema_editor: Any) -> None:
    """A notification used to be given the time of its comment or changes, and nothing more."""
    [notifications] = _managers(apps, schema_editor, "Notification")
    single = notifications.annotate(items=Count("subjects")).filter(items=1).values("pk")

    def at_its_time(kind: str) -> list[tuple[int, int]]:
        path = f"subjects__item__{kind}"
        found = notifications.filter(pk__in=single, **{f"{path}__created": F("created")})
        return list(found.values_list("pk", path))

    notifications.bulk_update(
        [notifications.model(pk=pk, comment_id=comment) for pk, comment in at_its_time("comments")],
        ["comment"],
        BATCH,
    )
    link = notifications.model.changes.through
    link.objects.using(notifications.db).bulk_create(
        [link(notification_id=pk, change_id=change) for pk, change in at_its_time("changes")], BATCH
    )


def _managers(apps: Any, schema_editor: Any, *names: str) -> list[Any]:
    alias = schema_editor.connection.alias
    return [apps.get_model("tracker", name).objects.using(alias) for name in names]


class Migration(migrations.Migration):
    dependencies = [("tracker", "0002_confidential_and_markup")]

    operations = [
        migrations.RunPython(mark_confidential),
        migrations.RunPython(mark_jira_texts),
        migrations.RunPython(link_notifications),
    ]
