"""Accounts, and the usernames that they have taken over."""

from __future__ import annotations

from typing import ClassVar

from django.contrib.auth import models as auth
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import models
from django.db.models import Q

from search.tracking import TrackedModel, TrackedQuerySet

WITHOUT_PASSWORD = Q(password="") | Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)
WITHOUT_LOGIN = WITHOUT_PASSWORD & Q(subject="")


class UserManager(auth.UserManager["User"]):
    def get_queryset(self) -> TrackedQuerySet[User]:
        return TrackedQuerySet(self.model, using=self._db)

    def able_to_sign_in(self) -> models.QuerySet[User]:
        return self.filter(is_active=True).exclude(WITHOUT_LOGIN)

    def signing_in_as(self, typed: str) -> str | None:
        """The username meant by a username in any case or by an address, if only one fits."""
        if self.able_to_sign_in().filter(username=typed).exists():
            return typed
        # Compared here, because SQLite knows the case of ASCII letters only.
        people, folded = (
            self.able_to_sign_in().exclude(WITHOUT_PASSWORD).values_list("username", "email"),
            typed.casefold(),
        )
        found = [username for username, _ in people if username.casefold() == folded] or [
            username for username, address in people if address.casefold() == folded
        ]
        return found[0] if len(found) == 1 else None


class User(TrackedModel, auth.AbstractUser):
    """A person. Imported and demo people have no password or identity, so they cannot sign in."""

    wants_email = models.BooleanField("send me notifications by e-mail", default=True)
    is_demo = models.BooleanField(default=False, editable=False)
    # Their identity at an OpenID Connect provider.
    issuer = models.CharField(max_length=255, blank=True, default="", db_default="", editable=False)
    subject = models.CharField(
        max_length=255, blank=True, default="", db_default="", editable=False
    )

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        base_manager_name = "objects"
        constraints = (
            models.UniqueConstraint(
                fields=("issuer", "subject"),
                condition=~Q(subject=""),
                name="one_account_an_identity",
            ),
        )

    @property
    def display_name(self) -> str:
        return self.get_full_name() or self.username

    @property
    def has_password(self) -> bool:
        return bool(self.password) and self.has_usable_password()

    @property
    def can_sign_in(self) -> bool:
        return self.is_active and (self.has_password or bool(self.subject))


class FormerUsername(models.Model):
    """The name of an imported account that `user` took over. Later imports still mean `user`."""

    username = models.CharField(max_length=150, unique=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="former_usernames")

    def __str__(self) -> str:
        return self.username

    @classmethod
    def successors(cls) -> dict[str, str]:
        """Each former username, casefolded, with the present username of its account."""
        pairs = cls.objects.values_list("username", "user__username")
        return {former.casefold(): present for former, present in pairs}


Viewer = User | auth.AnonymousUser
