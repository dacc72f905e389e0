"""API tokens, invitations, and the record of attempts to sign in."""

from __future__ import annotations

import hashlib
import secrets
from datetime import datetime, timedelta
from typing import Any, ClassVar

from django.db import models
from django.db.models.signals import post_delete, pre_save
from django.dispatch import receiver
from django.utils import timezone

from tracker.models.people import User
from tracker.models.projects import Membership, Project, Role

INVITATION_LIFETIME = timedelta(days=7)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="surrogatepass")).hexdigest()


class Credential(models.Model):
    """A secret that is shown once. It has 256 random bits, so a fast hash protects it."""

    prefix: ClassVar[str] = ""

    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def issue(self) -> str:
        """Save with a new secret, and return that secret."""
        secret = self.prefix + secrets.token_urlsafe(32)
        self.digest = digest_of(secret)
        self.save()
        return secret


class ApiToken(Credential):
    # Lets secret scanners, and people, tell what a leaked token opens.
    prefix = "flyswat_"
    NAME_LENGTH = 100

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=NAME_LENGTH)
    last_used = models.DateField(null=True, editable=False)
    is_read_only = models.BooleanField("read only", default=False, db_default=False)
    # A flag as well, so that deleting its last project does not open all the others to it.
    is_limited = models.BooleanField(default=False, db_default=False, editable=False)
    projects = models.ManyToManyField(Project, blank=True, related_name="+")
    expires = models.DateField("last day", null=True, blank=True)  # In UTC.

    def __str__(self) -> str:
        return self.name


class Invitation(Credential):
    """Works once: it makes or claims an account, and may give it a role in projects."""

    inviter = models.ForeignKey(User, models.CASCADE, related_name="invitations")
    projects = models.ManyToManyField(Project, blank=True, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.MEMBER)
    email = models.EmailField("e-mail address", blank=True)
    claims = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    # People removed from one of the projects, or demoted there, since the invitation was made.
    barred = models.ManyToManyField(User, blank=True, related_name="+")

    def __str__(self) -> str:
        return f"Invitation from {self.inviter}"

    @property
    def expires(self) -> datetime:
        return self.created + INVITATION_LIFETIME


# These are signals so that they hold for Django's admin too.


@receiver(post_delete, sender=Membership)
def _after_removal(instance: Membership, origin: object, **kwargs: Any) -> None:
    # Not when the whole project or account is going.
    if getattr(origin, "model", type(origin)) is Membership:
        _end_earlier_invitations(instance, least=min(Role))


@receiver(pre_save, sender=Membership)
def _before_demotion(instance: Membership, **kwargs: Any) -> None:
    if Membership.objects.filter(pk=instance.pk, role__gt=instance.role).exists():
        _end_earlier_invitations(instance, least=instance.role + 1)


def _end_earlier_invitations(membership: Membership, least: int) -> None:
    """Keep someone who has lost a role from getting it back with a link that they still hold."""
    user, earlier = membership.user, membership.project.invitations.filter(role__gte=least)
    if user.email:
        earlier.filter(email__iexact=user.email).delete()
    for invitation in earlier:
        invitation.barred.add(user)


class SignInAttempt(models.Model):
    """In SQL, so that every worker counts the same attempts, with or without Redis."""

    allowance = models.CharField(max_length=64, db_index=True)
    created = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Attempt at {self.created}"
