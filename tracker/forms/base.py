"""The base of every form that edits a stored row, on the pages and in the admin."""

from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import QueryDict


class RememberingForm(forms.ModelForm[Any]):
    """Carries the values that it first showed, and saves only those that its user changed.

    Otherwise a form that was left open would put back whatever someone else has changed since.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.remembers = not self.is_bound or any(key.startswith("initial-") for key in self.data)
        if self.remembers and isinstance(self.data, QueryDict):
            # An empty list sends nothing, and would come back from an error as the list now chosen.
            self.data = self.data.copy()
            for name in self.fields:
                self.data.setlistdefault(self.add_initial_prefix(name))

    def __getitem__(self, name: str) -> forms.BoundField:
        # Here, since a subclass may replace a field after `__init__`.
        if field := self.fields.get(name):
            is_stored = self.instance.pk and self.is_remembered(name)
            field.show_hidden_initial = bool(self.remembers and is_stored and not field.disabled)
        return super().__getitem__(name)

    def is_remembered(self, name: str) -> bool:
        return name in (self._meta.fields or ())

    def save(self, commit: bool = True) -> Any:
        if not (commit and self.instance.pk):
            return super().save(commit)
        self.instance.save(update_fields={*self.changed_data} & {*(self._meta.fields or ())})
        return self.instance


def faults_of(form: forms.BaseForm) -> str:
    """Its errors as one text, for where there are no inputs to show them beside."""
    return " ".join(
        f"{name}: {message}".removeprefix(f"{NON_FIELD_ERRORS}: ")
        for name, messages in form.errors.items()
        for message in messages
    )
