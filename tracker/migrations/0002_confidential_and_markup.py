import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tracker", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="comment",
            name="markup",
            field=models.CharField(
                choices=[("markdown", "Markdown"), ("jira", "Jira")],
                db_default="markdown",
                default="markdown",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="confidential",
            field=models.BooleanField(db_default=False, default=False),
        ),
        # SQLite copies the table to add the next column, and so puts the description after this.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveField("item", "description"),
                migrations.AddField("item", "description", models.TextField(blank=True)),
            ]
        ),
        migrations.AddField(
            model_name="item",
            name="markup",
            field=models.CharField(
                choices=[("markdown", "Markdown"), ("jira", "Jira")],
                db_default="markdown",
                default="markdown",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="notification",
            name="changes",
            field=models.ManyToManyField(related_name="+", to="tracker.change"),
        ),
        migrations.AddField(
            model_name="notification",
            name="comment",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="tracker.comment",
            ),
        ),
        migrations.AlterField(
            "notification",
            "reason",
            models.PositiveSmallIntegerField(
                choices=[
                    (1, "changed"),
                    (2, "commented on"),
                    (3, "mentioned you in"),
                    (4, "assigned you"),
                    (5, "unassigned you from"),
                ]
            ),
        ),
    ]
