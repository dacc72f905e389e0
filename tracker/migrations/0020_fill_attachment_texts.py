"""Reads the text of the files that are already attached."""

from typing import Any

from django.db import migrations

from tracker import text_files


def fill(apps: Any, schema_editor: Any) -> None:
    files = apps.get_model("tracker", "Attachment").objects.using(schema_editor.connection.alias)
    for pk in list(files.values_list("pk", flat=True)):
        encoding, text = text_files.read(bytes(files.values_list("content", flat=True).get(pk=pk)))
        if encoding:
            files.filter(pk=pk).update(encoding=encoding, text=text)


class Migration(migrations.Migration):
    dependencies = [("tracker", "0019_attachment_texts_and_saved_views")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
