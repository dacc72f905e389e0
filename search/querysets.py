"""Signals for the queryset writes that Django makes in silence."""

from typing import TypeVar

from django.db import models

M = TypeVar("M", bound=models.Model)


class TrackedQuerySet(models.QuerySet[M]):
    pass
