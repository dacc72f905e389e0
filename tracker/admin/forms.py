"""The admin's forms check what the actions will check, since by then it is too late to refuse."""

from typing import Any

from django import forms

from tracker.actions import comments, items, values
from tracker.actions.values import Values
from tracker.models import Comment, Item
from tracker.views.items.forms import TextField


class ItemAdminForm(forms.ModelForm[Item]):
    description = TextField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Otherwise a field that someone else has edited meanwhile would look changed back.
        for field in self.fields.values():
            field.show_hidden_initial = True

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        project = self.instance.project if self.instance.pk else data.get("project")
        if data.get("milestone") and data["milestone"].project != project:
            self.add_error("milestone", "This milestone belongs to another project.")
        changes = values.clean(self.changes())
        for name in {"title", "description"} & changes.keys():
            current = getattr(self.instance, name)
            seen = self.data.get(self.add_initial_prefix(name), current)
            if values.unix_lines(seen) != values.unix_lines(current):
                self.add_error(name, "Someone else has changed this. Copy your text and reload.")
        if changes.get("duplicate_of"):
            items.find_original(
                None, changes["duplicate_of"], self.instance if self.instance.pk else None
            )
        return data

    def changes(self) -> Values:
        """What the user changed, in the item format."""
        changes = {
            name: _item_format(name, value)
            for name, value in self.cleaned_data.items()
            if name in self.changed_data and name != "project"
        }
        if changes.get("description") == values.unix_lines(self.initial.get("description", "")):
            del changes["description"]
        return changes


def _item_format(name: str, value: Any) -> object:
    match name:
        case "labels":
            return [label.name for label in value]
        case "owner" | "milestone" if value:
            return str(value)
        case "duplicate_of" if value:
            return value.key
    return value


class CommentAdminForm(forms.ModelForm[Comment]):
    body = TextField()

    def clean_body(self) -> str:
        return comments.checked_body(self.cleaned_data["body"])
