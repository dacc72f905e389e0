"""Notes the item of each notification that has only one."""

from typing import Any

from django.db import migrations
from django.db.models import Count, Min, OuterRef, Subquery


def fill(apps: Any, schema_editor: Any) -> None:
    notifications, subjects = (
        apps.get_model("tracker", name).objects.using(schema_editor.connection.alias)
        for name in ("Notification", "Subject")
    )
    own = subjects.filter(notification=OuterRef("pk")).values("notification")
    only = own.annotate(count=Count("pk"), only=Min("item")).filter(count=1).values("only")
    notifications.update(item=Subquery(only))


class Migration(migrations.Migration):
    dependencies = [("tracker", "0021_reports")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
