"""The form of a bulk edit, in which an empty field means "no change"."""

from typing import Any

from django import forms
from django.core import signing
from django.core.exceptions import ValidationError

from tracker import fields, permissions
from tracker.fields import DETAILS, checks
from tracker.fields.base import Field, Values
from tracker.models import Role, User
from tracker.views.items.forms import ActionForm

NO_CHANGE = "No change"


def _signer(user: User) -> signing.Signer:
    return signing.Signer(salt=f"bulk edit by {user.pk}")


def seal(user: User, pks: list[int]) -> str:
    """The items that were counted. They travel in the form, so later matches cannot join them."""
    return _signer(user).sign_object(pks, compress=True)


def input_label(field: Field, name: str) -> str:
    verb = name.partition("_")[0].capitalize()
    return field.label if name == field.name else f"{verb} {field.noun}"


class BulkEditForm(ActionForm):
    items = forms.CharField(widget=forms.HiddenInput)
    projects = forms.CharField(widget=forms.HiddenInput, required=False)
    comment = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3, "placeholder": "Added to each item"})
    )

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        self.user = user
        keys = (self["projects"].value() or "").split()
        writable = permissions.projects_with_role(user, Role.MEMBER)
        self.details = DETAILS | fields.custom_in(writable.filter(key__in=keys))
        self.inputs: dict[str, Field] = {}
        self.fields["clear"] = forms.MultipleChoiceField(
            choices={name: f.label for name, f in self.details.items() if f.may_be_cleared},
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
        for field in self.details.values():
            # A field that can be added to and removed from is never replaced as a whole.
            for name in field.inputs[1:] or field.inputs:
                self.fields[name] = control = field.form_field()
                control.label = input_label(field, name)
                self.inputs[name] = field
                if isinstance(control, forms.ChoiceField):
                    control.choices = [("", NO_CHANGE), *field.names.items()]
                elif isinstance(control, forms.FloatField):
                    control.widget.attrs["placeholder"] = NO_CHANGE

    def clean_items(self) -> list[int]:
        try:
            return _signer(self.user).unsign_object(self.cleaned_data["items"])
        except signing.BadSignature:
            raise ValidationError("Choose the items again: this form is not yours.") from None

    def clean(self) -> None:
        for name in self.cleaned_data.get("clear", ()):
            if self.cleaned_data.get(name) not in (None, ""):
                self.add_error(name, f"Either set the {self.details[name].noun} or clear it.")

    def changes(self) -> Values:
        given = {
            name: value
            for name, value in self.cleaned_data.items()
            if name in self.inputs and value not in (None, "", [])
        }
        comment = checks.unix_lines(self.cleaned_data["comment"])
        return given | dict.fromkeys(self.cleaned_data["clear"]) | {"comment": comment}
