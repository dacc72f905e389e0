"""Forms turn what a browser sends into item-format values. The actions judge those values."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from more_itertools import map_reduce

from tracker import fields
from tracker.actions import Conflict, version_of, versions
from tracker.actions.reporting import REPORTED
from tracker.fields import DETAILS, FIELDS, TEXTS, custom
from tracker.fields.base import Field, Values
from tracker.fields.kinds import Several, TextArea
from tracker.forms.widgets import LongSelect
from tracker.markdown.jira import as_markdown
from tracker.models import CustomField, Item, Project, User


class ActionForm(forms.Form):
    conflict: Conflict | None = None

    @property
    def http_status(self) -> int:
        """htmx is set to show these replies, so that a refused form can say why."""
        return 409 if self.conflict else 422 if self.errors else 200

    def refuse(self, error: ValidationError) -> None:
        """Shows an action's refusal beside the fields that caused it."""
        if isinstance(error, Conflict):
            self.conflict = error
        elif hasattr(error, "error_dict"):
            for name, messages in error.message_dict.items():
                self.add_error(name if name in self.fields else None, ValidationError(messages))
        else:
            self.add_error(None, error)


class TextsForm(ActionForm):
    """Remembers which versions of its texts its user was shown.

    Another's newer version counts as seen only once the box beside it is ticked, so that a second
    Ctrl+Enter cannot save over it unread.
    """

    based_on = forms.CharField(required=False, widget=forms.HiddenInput)
    replace = forms.CharField(required=False)

    @property
    def seen(self) -> list[str]:
        return f"{self.cleaned_data['based_on']} {self.cleaned_data['replace']}".split()

    def is_untouched(self, name: str, text: str) -> bool:
        return version_of(name, text) in self.cleaned_data["based_on"].split()


class CommentForm(TextsForm):
    body = TextArea(label="Comment")


class ItemForm(ActionForm):
    def __init__(self, *args: Any, details: Mapping[str, Field], **options: Any) -> None:
        super().__init__(*args, **options)
        self.details = details
        self.fields |= {name: field.form_field() for name, field in {**TEXTS, **details}.items()}

    def sent(self) -> Values:
        names = (*TEXTS, *self.details)
        return {name: self.cleaned_data[name] for name in names if name in self.data}


class NewItemForm(ItemForm):
    """It has the fields of every project on offer, and takes those of the one chosen.

    In a project that is not the user's `own`, they are a reporter, and have few fields.
    """

    def __init__(
        self,
        data: QueryDict | None,
        *,
        projects: Mapping[str, Project],
        own: set[str],
        initial: Values,
    ) -> None:
        chosen = str((data or initial).get("project"))
        chosen = chosen if chosen in projects else next(iter(projects))
        keys = {project.pk: key for key, project in projects.items() if key in own}
        # Every project's are read, since naming thousands of projects takes longer.
        rows = CustomField.objects.values_list("project", "name", "title", "kind")
        defined = [(keys[pk], *rest) for pk, *rest in rows if pk in keys]
        self.homes = map_reduce(defined, lambda each: f"fields.{each[1]}", itemgetter(0))
        """For each field that only some of the projects have, those projects."""
        self.templates = {key: project.templates for key, project in projects.items()}
        defined.sort(key=lambda each: each[0] != chosen)
        added = custom.parts((title, kind) for *_, title, kind in defined)
        template = self.templates[chosen].get(initial.get("type", FIELDS["type"].default))
        details = {name: field for name, field in (DETAILS | added).items() if name != "project"}
        if own != projects.keys():
            self.homes |= {name: sorted(own) for name in DETAILS if name not in REPORTED}
        details = {name: each for name, each in details.items() if own or name in REPORTED}
        super().__init__(data, details=details, initial={"description": template} | initial)
        self.fields["project"] = forms.ChoiceField(
            choices=[(key, key) for key in projects], widget=LongSelect
        )


class EditItemForm(ItemForm, TextsForm):
    """Remembers what its user was shown, so that saving changes only what that user changed."""

    def __init__(self, data: QueryDict | None, *, item: Item, viewer: User) -> None:
        details = DETAILS | fields.custom_in([item.project])
        values = fields.read_as(viewer, [item.pk], details.values()).get(item.pk, {})
        shown = {
            name: field.as_text(values.get(name, field.default)) for name, field in details.items()
        }
        texts = {"title": item.title, "description": as_markdown(item.description, item.markup)}
        initial = shown | texts | {"based_on": versions(texts)}
        super().__init__(data, details=details, initial=initial)

    def shown(self, name: str) -> str:
        """The value with which the form was first shown, also once it comes back with errors."""
        return self.data.get(self.add_initial_prefix(name), self.initial[name])

    def changes(self) -> Values:
        changes: Values = {}
        for name, value in self.sent().items():
            if isinstance(field := self.details.get(name), Several):
                changes |= field.edit(self.fields[name].clean(self.shown(name)), value)
            elif not (
                self.is_untouched(name, value)
                if name in TEXTS
                else self.data[name] == self.shown(name)
            ):
                changes[name] = value
        return changes
