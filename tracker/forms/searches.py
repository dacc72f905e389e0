"""The form that names a search, and says who sees it."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone

from search import QueryError
from search.query.tree import Guess, Is, walk
from tracker import limits, permissions
from tracker.fields import checks
from tracker.forms.base import RememberingForm
from tracker.forms.widgets import LongSelect
from tracker.models import Project, Role, SavedSearch, User
from tracker.notifications import alerts
from tracker.search_index import searcher_for


class AudienceField(forms.ModelChoiceField[Project]):
    widget = LongSelect

    def label_from_instance(self, project: Project) -> str:
        if project.is_public:
            return f"Anyone, since {project.key} is public"
        return f"The members of {project.key}"


class SavedSearchForm(RememberingForm):
    # A last word means more without a space after it, so the text is kept as typed.
    query = forms.CharField(strip=False, widget=forms.TextInput({"spellcheck": "false"}))

    class Meta:
        model = SavedSearch
        fields = ("name", "query", "view", "choices", "project", "alerts")
        help_texts = {"alerts": "In your inbox, and by e-mail if you get notifications that way."}
        widgets = {
            "name": forms.TextInput({"autofocus": True, "autocomplete": "off"}),
            "choices": forms.HiddenInput,
        }

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        self.fields["view"].required = False
        if self.instance.owner != user:
            del self.fields["alerts"]
        self.fields["project"] = AudienceField(
            permissions.projects_with_role(user, Role.MEMBER),
            to_field_name="key",
            required=False,
            empty_label="Only me" if self.instance.owner == user else "Only its owner",
            label="Who sees it",
            help_text="They see its name and query. Each finds only the items that they may see.",
        )
        self.initial["project"] = self.instance.project and self.instance.project.key

    def save(self, commit: bool = True) -> SavedSearch:
        """An alert starts from what matches now."""
        search: SavedSearch = super().save(commit)
        if not {"query", "alerts"}.isdisjoint(self.changed_data):
            search.matched, search.time_zone = None, timezone.get_current_timezone_name()
            search.save(update_fields=["matched", "time_zone"])
            if search.alerts:
                alerts.check(search)
        return search

    def clean_name(self) -> str:
        return checks.line(self.cleaned_data["name"], "name")

    def clean_view(self) -> str:
        return str(self.cleaned_data["view"] or self.instance.view)

    def clean_query(self) -> str:
        text = self.cleaned_data["query"]
        try:
            self.parsed = searcher_for(self.user).parse(text)
        except QueryError as error:
            raise ValidationError(str(error)) from error
        return text

    def clean(self) -> None:
        if not self.instance.pk and self.user.saved_searches.count() >= limits.SAVED_SEARCHES:
            raise ValidationError(
                f"You have {limits.SAVED_SEARCHES} saved searches, the limit. Delete one first."
            )
        text, audience = self.cleaned_data.get("query"), self.cleaned_data.get("project")
        if text and audience and (secret := self._other_project(audience)):
            self.add_error(
                "project",
                f"The query names {secret}, which is not a public project. "
                f"Share it with the members of {secret}, or keep it to yourself.",
            )

    def _other_project(self, audience: Project) -> str | None:
        """Whether or not it exists, so that the refusal tells nothing to one who cannot see it."""
        named = {
            (node.word.text if isinstance(node, Guess) else node.value or "").upper()
            for node in walk(self.parsed.root)
            if isinstance(node, Is | Guess) and node.field == "project"
        }
        public = Project.objects.filter(is_public=True).values_list("key", flat=True)
        return min(named - {"", audience.key, *public}, default=None)
