from __future__ import annotations

from typing import ClassVar

from django.contrib.auth import models as auth

from search.querysets import TrackedQuerySet


class UserManager(auth.UserManager["User"]):
    def get_queryset(self) -> TrackedQuerySet[User]:
        return TrackedQuerySet(self.model, using=self._db)


class User(auth.AbstractUser):
    """A person. Imported and demo people have no usable password, so they cannot sign in."""

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        base_manager_name = "objects"

    @property
    def display_name(self) -> str:
        return self.get_full_name() or self.username


Viewer = User | auth.AnonymousUser
