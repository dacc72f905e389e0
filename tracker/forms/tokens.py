"""The form that makes an API token, on its page and in the terminal."""

from datetime import date
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from tracker import permissions
from tracker.fields import checks
from tracker.forms.widgets import LongCheckboxes
from tracker.models import ApiToken, User


class TokenForm(forms.ModelForm[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ("name", "expires", "projects", "is_read_only")
        labels = {"name": "New token’s name"}
        help_texts = {"expires": "Optional."}
        widgets = {
            "name": forms.TextInput({"placeholder": "What will use it?"}),
            "expires": forms.DateInput({"type": "date"}),
        }

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data, instance=ApiToken(user=user))
        self.fields["projects"] = forms.ModelMultipleChoiceField(
            permissions.visible_projects(user),
            to_field_name="key",
            required=False,
            label="Only these projects",
            help_text="With none ticked, it works in all of yours, now and later.",
            widget=LongCheckboxes,
            error_messages={"invalid_choice": "There is no project %(value)s for this person."},
        )

    def clean_name(self) -> str:
        return checks.line(self.cleaned_data["name"], "name", ApiToken.NAME_LENGTH)

    def clean_expires(self) -> date | None:
        if (day := self.cleaned_data["expires"]) and day < timezone.now().date():
            raise ValidationError("That day has passed.")
        return day

    @transaction.atomic
    def issue(self) -> str:
        self.instance.is_limited = bool(self.cleaned_data["projects"])
        secret = self.instance.issue()
        self.instance.projects.set(self.cleaned_data["projects"])
        return secret
