from typing import Any

from django.db import migrations, models


def note_namespace(apps: Any, schema_editor: Any) -> None:
    """So that the next rebuild deletes the keys and files that are there."""
    states = apps.get_model("search", "IndexState").objects.using(schema_editor.connection.alias)
    states.update(namespace=models.F("installation"))


class Migration(migrations.Migration):
    dependencies = (("search", "0003_embedding"),)

    operations = (
        migrations.RemoveField("indexstate", "snapshot"),
        migrations.RemoveField("indexstate", "fed"),
        migrations.AddField("indexstate", "awaited", models.PositiveBigIntegerField(default=0)),
        migrations.AddField("indexstate", "namespace", models.CharField(blank=True, max_length=10)),
        migrations.RemoveIndex("filepart", "search_file"),
        migrations.RenameField("filepart", "installation", "namespace"),
        migrations.AddIndex(
            "filepart", models.Index(fields=["namespace", "name"], name="search_file")
        ),
        migrations.RunPython(note_namespace, migrations.RunPython.noop),
    )
