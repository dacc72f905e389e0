"""The forms that make and edit a project."""

from typing import Any

from django import forms
from django.conf.locale import LANG_INFO
from django.db import transaction

from search.text.languages import ENGLISH
from search.text.stems import STEMMERS
from tracker import limits
from tracker.fields.kinds import TextArea
from tracker.forms.base import RememberingForm
from tracker.models import Project, Role, Type, User
from tracker.permissions import require_superuser


class ProjectForm(RememberingForm):
    """Without the key, which every link to an item depends on."""

    class Meta:
        model = Project
        fields: tuple[str, ...] = ("name", "is_public", "open_to_reports")
        help_texts = {
            "is_public": "Anyone who can reach this Flyswat can read it, signed in or not. "
            "That covers its milestones, and every item that is not confidential, with its "
            "comments and attachments.",
            "open_to_reports": "Everyone who is signed in may file items and comment. Of what is "
            "private or confidential, each sees only the items that they reported, with all "
            "their comments. That includes former members, and items from before.",
            "key": "Starts each item’s key, as WEB does in WEB-12. It cannot be changed later.",
        }


def _languages() -> list[tuple[str, str]]:
    names = {code: info.get("name", "") for code, info in LANG_INFO.items()}
    names |= {"st": "Sesotho", "yi": "Yiddish"}
    return sorted(((code, names[code]) for code in (ENGLISH, *STEMMERS)), key=lambda each: each[1])


class SettingsForm(ProjectForm):
    languages = forms.MultipleChoiceField(
        choices=_languages,
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "columns"}),
        help_text="Search guesses each item’s language, to find other forms of its words. If it "
        "guesses wrong, tick those that this project is written in, with English if it is one.",
    )

    class Meta(ProjectForm.Meta):
        fields = (*ProjectForm.Meta.fields, "languages")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for kind in Type:
            self.initial[f"template_{kind}"] = self.instance.templates.get(kind, "")
            self.fields[f"template_{kind}"] = TextArea(
                label=f"Description of a new {kind}",
                max_length=limits.SHOWN_LENGTH,
                widget=forms.Textarea({"rows": 4, "placeholder": "A template, in Markdown"}),
            )

    def is_remembered(self, name: str) -> bool:
        return True

    def save(self, commit: bool = True) -> Project:
        project: Project = super().save(commit)
        for kind in Type:
            if f"template_{kind}" in {*self.changed_data} & {*self.data}:
                project.templates[kind.value] = self.cleaned_data[f"template_{kind}"]
                project.save(update_fields=["templates"])
        return project


class NewProjectForm(ProjectForm):
    class Meta(ProjectForm.Meta):
        fields = ("name", "key", "is_public", "open_to_reports")

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        # Not for everyone: "that key is taken" would tell them of a private project.
        require_superuser(user)
        super().__init__(*args, **kwargs)
        self.user = user

    @transaction.atomic
    def save(self, commit: bool = True) -> Project:
        project: Project = super().save(commit)
        project.memberships.create(user=self.user, role=Role.ADMIN)
        return project

    def clean_key(self) -> str:
        return self.cleaned_data["key"].upper()
