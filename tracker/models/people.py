from __future__ import annotations

from typing import ClassVar

from django.contrib.auth import models as auth
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import models
from django.db.models import Q

from search.tracking import TrackedModel, TrackedQuerySet

WITHOUT_PASSWORD = Q(password="") | Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)


class UserManager(auth.UserManager["User"]):
    def get_queryset(self) -> TrackedQuerySet[User]:
        return TrackedQuerySet(self.model, using=self._db)

    def able_to_sign_in(self) -> models.QuerySet[User]:
        return self.filter(is_active=True).exclude(WITHOUT_PASSWORD)


class User(TrackedModel, auth.AbstractUser):
    """A person. Imported and demo people have no usable password, so they cannot sign in."""

    wants_email = models.BooleanField("send me notifications by e-mail", default=True)
    is_demo = models.BooleanField(default=False, editable=False)

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        base_manager_name = "objects"

    @property
    def display_name(self) -> str:
        return self.get_full_name() or self.username

    @property
    def can_sign_in(self) -> bool:
        return self.is_active and bool(self.password) and self.has_usable_password()


Viewer = User | auth.AnonymousUser
