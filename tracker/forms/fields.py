"""Form fields for a role, a project, a person and a web address."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.db.models import QuerySet

from tracker.fields.kinds import Spellings
from tracker.forms.widgets import LongSelect
from tracker.models import Project, Role, User


class RoleField(forms.TypedChoiceField):
    def __init__(self) -> None:
        super().__init__(
            choices=Role.choices,
            coerce=lambda value: Role(int(value)),
            initial=Role.MEMBER,
            help_text="Reporters file and comment, and of what is private see only their own"
            " reports. Viewers read everything. Members also write. Admins also manage.",
        )


class ProjectField(forms.ModelChoiceField[Project]):
    widget = LongSelect

    def __init__(self, projects: QuerySet[Project], none: str | None = None) -> None:
        super().__init__(projects, to_field_name="key", required=none is None, empty_label=none)

    def label_from_instance(self, obj: Project) -> str:
        return project_label(obj)


def project_label(project: Project) -> str:
    return project.key if project.name == project.key else f"{project.key} · {project.name}"


class PersonField(forms.ModelChoiceField[User]):
    """Typed, not picked: an import brings thousands of names, and not all are for everyone."""

    def __init__(self, people: QuerySet[User], unknown: str, **kwargs: Any) -> None:
        super().__init__(
            people,
            to_field_name="username",
            widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
            error_messages={"invalid_choice": unknown},
            **kwargs,
        )

    def to_python(self, value: Any) -> User | None:
        typed = (value or "").strip().removeprefix("@")
        names = (
            self.queryset.values_list("username", flat=True) if self.queryset is not None else ()
        )
        return super().to_python(Spellings(names).of(typed))


class AddressField(forms.CharField):
    """A web address. Unlike Django's, it takes a host on the local network, such as `chat`."""

    def __init__(self, max_length: int, placeholder: str, **kwargs: Any) -> None:
        widget = forms.URLInput({"placeholder": placeholder, "autocomplete": "off"})
        super().__init__(label="Address", max_length=max_length, widget=widget, **kwargs)

    def validate(self, value: str) -> None:
        super().validate(value)
        with suppress(ValueError):
            url = urlsplit(value)
            is_plain = value.isprintable() and " " not in value
            if is_plain and url.scheme in ("http", "https") and url.hostname and url.port != 0:
                return
        raise forms.ValidationError("Give an address that starts with https:// or http://.")
