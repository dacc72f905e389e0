"""The forms of the upload page and of the preview."""

from typing import Any
from zoneinfo import available_timezones

from django import forms

from tracker import limits, permissions
from tracker.importers.options import DATE_ORDERS, TARGETS
from tracker.models import ImportJob, Project, Role, User

DEFAULTS = {
    "public": False,
    "date_order": "",
    "timezone": "",
    "encoding": "",
    "columns": {},
    "people": {},
}
AUTOMATIC = {"": "Automatic"}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European",
    "mac_roman": "Western European (old Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
}
TOO_LARGE = (
    f"An upload can be at most {limits.IMPORT_UPLOAD_BYTES >> 20} MB."
    " Gzip the files, or use the import_items command."
)


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        files = [forms.FileField.clean(self, file) for file in data or [None]]
        if sum(file.size for file in files) > limits.IMPORT_UPLOAD_BYTES:
            raise forms.ValidationError(TOO_LARGE)
        return files


class ProjectKeyField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").upper()


class DestinationForm(forms.Form):
    """A superuser may name any project, new ones too. Others choose one that they run."""

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.keys = list(
            permissions.projects_with_role(user, Role.ADMIN).values_list("key", flat=True)
        )
        if not user.is_superuser:
            choices = [(key, key) for key in self.keys]
            self.fields["into"] = forms.ChoiceField(label="Project", choices=choices)
            return
        self.fields["into"] = ProjectKeyField(
            label="Project",
            required=False,
            validators=Project._meta.get_field("key").validators,
            help_text="A key, new or existing. Leave it empty to follow the keys in the files.",
            widget=forms.TextInput({"list": "project-keys", "autocomplete": "off"}),
        )
        self.fields["public"] = forms.BooleanField(label="Make new projects public", required=False)


class UploadForm(DestinationForm):
    uploads = FilesField(
        label="Files",
        help_text=f"JSON, JSON Lines, CSV or xlsx; up to {limits.IMPORT_UPLOAD_BYTES >> 20} MB.",
    )

    def choices(self) -> dict[str, Any]:
        chosen = {name: value for name, value in self.cleaned_data.items() if name != "uploads"}
        return DEFAULTS | chosen


class PreviewForm(DestinationForm):
    date_order = forms.ChoiceField(
        choices=AUTOMATIC | DATE_ORDERS,
        required=False,
        help_text="For dates such as 01/02/2024.",
    )
    timezone = forms.ChoiceField(
        label="Time zone",
        choices=lambda: AUTOMATIC | {name: name for name in sorted(available_timezones())},
        required=False,
        help_text="Of times that name none. UTC, unless you chose one last time.",
    )
    encoding = forms.ChoiceField(choices=AUTOMATIC | ENCODINGS, required=False)
    skip_bad = forms.BooleanField(label="Leave out the refused rows", required=False)

    def __init__(self, job: ImportJob, *args: Any) -> None:
        job.choices = DEFAULTS | job.choices
        super().__init__(job.user, *args, initial=job.choices)
        self.job = job
        self.columns = job.result.get("columns", [])
        for index, column in enumerate(self.columns):
            choices = {"": "Leave out", **TARGETS}
            choices.setdefault(target := column["target"], column.get("caption", target))
            self.fields[f"column-{index}"] = forms.ChoiceField(
                label=column["name"], choices=choices, initial=target, required=False
            )
        self.people = job.result.get("people", [])
        attributes = {
            "list": "usernames",
            "placeholder": "A separate account",
            "autocomplete": "off",
        }
        for index, (name, username, _) in enumerate(self.people):
            typed = job.choices["people"].get(name) or username
            self.fields[f"person-{index}"] = forms.CharField(
                label=name, initial=typed, required=False, widget=forms.TextInput(attributes)
            )

    def choices(self) -> dict[str, Any]:
        chosen = dict(self.cleaned_data)
        mapping = dict(self.job.choices["columns"])
        for index, column in enumerate(self.columns):
            if (target := chosen.pop(f"column-{index}")) != column["target"]:
                mapping[column["name"]] = target
        people, before = {}, self.job.choices["people"]
        for index, (name, _, _) in enumerate(self.people):
            account = chosen.pop(f"person-{index}")
            if f"person-{index}" in self.changed_data:
                people[name] = account
            elif name in before:
                people[name] = before[name]
        return self.job.choices | chosen | {"columns": mapping, "people": people}
