"""An invitation may be to several projects, and waiting mail holds no link in the clear."""

import hashlib
import re
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.utils.http import urlsafe_base64_decode

from tracker.encryption import cipher


def carry_over(apps: Any, schema_editor: Any) -> None:
    invitations, mails, users = (
        apps.get_model("tracker", name).objects.using(schema_editor.connection.alias)
        for name in ("Invitation", "Mail", "User")
    )
    for invitation in invitations.exclude(project=None):
        invitation.projects.add(invitation.project_id)
    for mail in mails.filter(notification=None):
        if link := re.search(
            r"^http\S+/(?:invitations|password/([\w-]+))/([\w-]+)$", mail.body, re.M
        ):
            user_id, secret = link[1], link[2].encode()
            mail.secret = cipher("mail").encrypt(secret).decode()
            if user_id:
                mail.reset_for = users.filter(pk=int(urlsafe_base64_decode(user_id))).first()
            else:
                mail.invitation = invitations.filter(
                    digest=hashlib.sha256(secret).hexdigest()
                ).first()
            mail.save()
    mails.filter(notification=None, invitation=None, reset_for=None).delete()
    # PostgreSQL alters no table that has checks waiting.
    schema_editor.connection.check_constraints([apps.get_model("tracker", "Mail")._meta.db_table])


class Migration(migrations.Migration):
    dependencies = [
        ("tracker", "0004_submission"),
    ]

    operations = [
        migrations.AddField(
            model_name="invitation",
            name="barred",
            field=models.ManyToManyField(blank=True, related_name="+", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="invitation",
            name="projects",
            field=models.ManyToManyField(
                blank=True, related_name="invitations", to="tracker.project"
            ),
        ),
        migrations.AddField(
            model_name="mail",
            name="invitation",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, to="tracker.invitation"
            ),
        ),
        migrations.AddField(
            model_name="mail",
            name="reset_for",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="mail",
            name="secret",
            field=models.TextField(blank=True),
        ),
        migrations.CreateModel(
            name="FormerUsername",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("username", models.CharField(max_length=150, unique=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_usernames",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.RunPython(carry_over),
        migrations.RemoveField(
            model_name="invitation",
            name="project",
        ),
        migrations.RemoveField(
            model_name="mail",
            name="body",
        ),
        migrations.RemoveField(
            model_name="mail",
            name="subject",
        ),
        migrations.RemoveField(
            model_name="mail",
            name="to",
        ),
    ]
