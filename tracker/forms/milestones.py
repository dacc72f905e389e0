"""The form that makes and edits a milestone."""

from typing import Any

from django import forms
from django.db import transaction

from tracker import permissions
from tracker.actions.saved_searches import rename_milestone
from tracker.fields import checks
from tracker.forms.base import RememberingForm
from tracker.forms.fields import ProjectField
from tracker.models import Milestone, Role, User


class MilestoneForm(RememberingForm):
    class Meta:
        model = Milestone
        fields = ("project", "name", "due")
        labels = {"due": "Due date"}
        help_texts = {"due": "Optional."}
        widgets = {"due": forms.DateInput({"type": "date"})}

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.projects = permissions.projects_with_role(user, Role.MEMBER)
        self.fields["project"] = ProjectField(self.projects)
        if self.instance.pk:
            self.fields["project"].disabled = True
            self.initial["project"] = self.instance.project.key

    def clean_name(self) -> str:
        return checks.line(self.cleaned_data["name"], "name")

    @transaction.atomic
    def save(self, commit: bool = True) -> Milestone:
        if self.instance.pk and "name" in self.changed_data:
            rename_milestone(Milestone.objects.get(pk=self.instance.pk), self.instance.name)
        return super().save(commit)
