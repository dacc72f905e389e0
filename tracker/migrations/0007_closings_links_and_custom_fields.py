"""Adds closings, due dates, links, mentions, custom fields, former keys and alerts."""

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tracker", "0006_import_settings_people_and_claims"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="blocks",
            field=models.ManyToManyField(blank=True, related_name="blocked_by", to="tracker.item"),
        ),
        migrations.AddField(
            model_name="item",
            name="closed",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="closer",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="closed",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="due",
            field=models.DateField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="fields",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="item",
            name="parent",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="children",
                to="tracker.item",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="related",
            field=models.ManyToManyField(blank=True, to="tracker.item"),
        ),
        migrations.AddField(
            model_name="item",
            name="resolution",
            field=models.CharField(
                blank=True,
                choices=[
                    ("done", "Done"),
                    ("duplicate", "Duplicate"),
                    ("wontfix", "Won’t fix"),
                    ("invalid", "Invalid"),
                ],
                default="",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="colour",
            field=models.CharField(
                blank=True,
                choices=[
                    ("red", "Red"),
                    ("orange", "Orange"),
                    ("yellow", "Yellow"),
                    ("green", "Green"),
                    ("teal", "Teal"),
                    ("blue", "Blue"),
                    ("purple", "Purple"),
                    ("pink", "Pink"),
                    ("grey", "Grey"),
                ],
                default="",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="description",
            field=models.CharField(blank=True, default="", max_length=255),
        ),
        migrations.AddField(
            model_name="label",
            name="styled",
            field=models.DateTimeField(db_index=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="milestone",
            name="is_closed",
            field=models.BooleanField(default=False, verbose_name="closed"),
        ),
        migrations.AddField(
            model_name="notification",
            name="search",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="tracker.savedsearch",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="templates",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="savedsearch",
            name="alerts",
            field=models.BooleanField(
                default=False, verbose_name="tell me when an item starts to match"
            ),
        ),
        migrations.AddField(
            model_name="savedsearch",
            name="matched",
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name="savedsearch",
            name="time_zone",
            field=models.CharField(default="UTC", max_length=64),
        ),
        migrations.AlterField(
            model_name="notification",
            name="reason",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (1, "changed"),
                    (2, "commented on"),
                    (3, "mentioned you in"),
                    (4, "assigned you"),
                    (5, "unassigned you from"),
                    (6, "closed the last blocker of"),
                    (7, "started to match"),
                ]
            ),
        ),
        migrations.CreateModel(
            name="FormerKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=40, unique=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_keys",
                        to="tracker.item",
                    ),
                ),
            ],
            options={
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="Mention",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("person", models.CharField(blank=True, max_length=150)),
                ("key", models.CharField(blank=True, db_index=True, max_length=255)),
                ("written", models.CharField(blank=True, max_length=40)),
                (
                    "change",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tracker.change",
                    ),
                ),
                (
                    "comment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="tracker.comment",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="mentions",
                        to="tracker.item",
                    ),
                ),
            ],
            options={
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="CustomField",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("choice", "One choice"),
                            ("choices", "Several choices"),
                            ("number", "Number"),
                            ("date", "Date"),
                        ],
                        default="choice",
                        max_length=20,
                    ),
                ),
                ("choices", models.JSONField(blank=True, default=list)),
                ("former_names", models.JSONField(blank=True, default=list)),
                (
                    "is_facet",
                    models.BooleanField(default=False, verbose_name="show it in the sidebar"),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="custom_fields",
                        to="tracker.project",
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
                "constraints": [
                    models.UniqueConstraint(fields=("project", "name"), name="unique_field_name")
                ],
            },
        ),
    ]
