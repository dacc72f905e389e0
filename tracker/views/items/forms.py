"""Forms turn what a browser sends into item-format values. The actions judge those values."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from tracker import limits
from tracker.actions import Conflict, fingerprint
from tracker.actions.values import Values, unix_lines
from tracker.models import Item, Priority, Status, Type

TEXTS = ("title", "description")


class TextField(forms.CharField):
    widget = forms.Textarea

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, strip=False, **options)

    def to_python(self, value: Any) -> Any:
        return unix_lines(value or "")


class NamesField(TextField):
    """One name a line, because labels may hold commas and spaces."""

    def to_python(self, value: Any) -> Any:
        return [name for name in super().to_python(value).split("\n") if name.strip()]


class ActionForm(forms.Form):
    conflict: Conflict | None = None

    @property
    def http_status(self) -> int:
        """htmx is set to show these replies, so that a refused form can say why."""
        return 409 if self.conflict else 422 if self.errors else 200

    def refuse(self, error: ValidationError) -> None:
        """Shows an action's refusal beside the fields that caused it."""
        if not hasattr(error, "error_dict"):
            self.add_error(None, error)
            return
        for name, messages in error.message_dict.items():
            self.add_error(name if name in self.fields else None, ValidationError(messages))

    def rebase(self, conflict: Conflict, name: str) -> None:
        """Keeps the draft. Its author has now seen the other version, so may save over it."""
        self.conflict = conflict
        self.data = dict(self.data.items()) | {name: fingerprint(conflict.current)}


class CommentForm(ActionForm):
    body = TextField(label="Comment")
    based_on = forms.CharField(required=False, widget=forms.HiddenInput)


class ItemForm(ActionForm):
    title = forms.CharField(max_length=limits.TITLE_LENGTH, strip=False)
    description = TextField()
    type = forms.ChoiceField(choices=Type.choices, required=False)
    status = forms.ChoiceField(choices=Status.choices, required=False)
    priority = forms.ChoiceField(choices=[("", "No priority"), *Priority.choices], required=False)
    owner = forms.CharField(required=False)
    labels = NamesField()
    milestone = forms.CharField(required=False)
    estimate = forms.FloatField(required=False, min_value=0)

    def sent(self) -> Values:
        return {name: value for name, value in self.cleaned_data.items() if name in self.data}


class NewItemForm(ItemForm):
    def __init__(self, *args: Any, projects: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["project"] = forms.ChoiceField(choices=[(key, key) for key in projects])


class EditItemForm(ItemForm):
    """Remembers what its user was shown, so that saving changes only what that user changed."""

    title_based_on = forms.CharField(required=False, widget=forms.HiddenInput)
    description_based_on = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, *, item: Item) -> None:
        shown = {
            "title": item.title,
            "description": item.description,
            "type": item.type,
            "status": item.status,
            "priority": item.priority,
            "owner": item.owner.username if item.owner else "",
            "labels": "\n".join(item.labels.values_list("name", flat=True)),
            "milestone": item.milestone.name if item.milestone else "",
            "estimate": "" if item.estimate is None else f"{item.estimate:.15g}",
        }
        versions = {f"{name}_based_on": fingerprint(getattr(item, name)) for name in TEXTS}
        super().__init__(data, initial=shown | versions)

    def shown(self, name: str) -> str:
        """The value with which the form was first shown, also once it comes back with errors."""
        return self.data.get(self.add_initial_prefix(name), self.initial[name])

    def based_on(self) -> dict[str, str]:
        return {name: seen for name in TEXTS if (seen := self.cleaned_data[f"{name}_based_on"])}

    def changes(self) -> Values:
        changes = {}
        for name, value in self.sent().items():
            if name in TEXTS:
                if fingerprint(value) != self.based_on().get(name):
                    changes[name] = value
            elif name == "labels":
                before = set(self.fields[name].clean(self.shown(name)))
                changes |= {"add_labels": {*value} - before, "remove_labels": before - {*value}}
            elif name in ItemForm.base_fields and self.data[name] != self.shown(name):
                changes[name] = value
        return changes
