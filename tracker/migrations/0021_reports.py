"""Reporters, crashes, watchers that a duplicate brings, and the item of a notification."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tracker", "0020_fill_attachment_texts"),
    ]

    operations = [
        migrations.AddField(
            model_name="codelink",
            name="has_started",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="item",
            name="fingerprint",
            field=models.CharField(blank=True, max_length=255, null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="occurrences",
            field=models.PositiveBigIntegerField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="notification",
            name="item",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="tracker.item",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="open_to_reports",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="watch",
            name="brought_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="tracker.item",
            ),
        ),
        migrations.AlterField(
            model_name="invitation",
            name="role",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Reporter"), (1, "Viewer"), (2, "Member"), (3, "Admin")], default=2
            ),
        ),
        migrations.AlterField(
            model_name="membership",
            name="role",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Reporter"), (1, "Viewer"), (2, "Member"), (3, "Admin")], default=2
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("fingerprint__isnull", False)),
                fields=["fingerprint", "occurrences"],
                name="crashes",
            ),
        ),
        migrations.RemoveIndex(model_name="item", name="milestone_progress"),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                fields=[
                    "milestone",
                    "created",
                    "status",
                    "resolution",
                    "estimate",
                    "project",
                    "confidential",
                    "reporter",
                ],
                name="milestone_progress",
            ),
        ),
        migrations.AddIndex(
            model_name="notification",
            index=models.Index(fields=["user", "item"], name="notifications_by_item"),
        ),
    ]
