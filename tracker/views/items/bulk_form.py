from typing import Any

from django import forms
from django.core import signing
from django.core.exceptions import ValidationError

from tracker.actions.values import Values
from tracker.models import Priority, Status, Type, User
from tracker.views.items.forms import ActionForm, NamesField

NO_CHANGE = ("", "No change")
CLEARABLE = ("priority", "owner", "milestone", "estimate")


def _signer(user: User) -> signing.Signer:
    return signing.Signer(salt=f"bulk edit by {user.pk}")


def seal(user: User, pks: list[int]) -> str:
    """The items that were counted. They travel in the form, so later matches cannot join them."""
    return _signer(user).sign_object(pks, compress=True)


class BulkEditForm(ActionForm):
    items = forms.CharField(widget=forms.HiddenInput)
    status = forms.ChoiceField(choices=[NO_CHANGE, *Status.choices], required=False)
    type = forms.ChoiceField(choices=[NO_CHANGE, *Type.choices], required=False)
    priority = forms.ChoiceField(choices=[NO_CHANGE, *Priority.choices], required=False)
    owner = forms.CharField(required=False)
    milestone = forms.CharField(required=False)
    estimate = forms.FloatField(
        required=False, min_value=0, widget=forms.NumberInput({"placeholder": "No change"})
    )
    add_labels = NamesField()
    remove_labels = NamesField()
    clear = forms.MultipleChoiceField(
        choices=[(name, name) for name in CLEARABLE],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        self.user = user

    def clean_items(self) -> list[int]:
        try:
            return _signer(self.user).unsign_object(self.cleaned_data["items"])
        except signing.BadSignature:
            raise ValidationError("Choose the items again: this form is not yours.") from None

    def clean(self) -> None:
        for name in self.cleaned_data.get("clear", ()):
            if self.cleaned_data.get(name) not in (None, ""):
                self.add_error(name, f"Either set the {name} or clear it.")

    def changes(self) -> Values:
        given = {
            name: value
            for name, value in self.cleaned_data.items()
            if name not in ("items", "clear") and value not in (None, "", [])
        }
        return given | dict.fromkeys(self.cleaned_data["clear"])
