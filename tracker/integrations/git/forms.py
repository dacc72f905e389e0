"""The form that adds a repository to a project, or edits one."""

from django.core.exceptions import ValidationError

from tracker import limits
from tracker.forms.base import RememberingForm
from tracker.forms.fields import AddressField
from tracker.models import Repository


class RepositoryForm(RememberingForm):
    url = AddressField(max_length=500, placeholder="https://github.com/example/web")

    class Meta:
        model = Repository
        fields = ("url", "is_public")
        labels = {"is_public": "Show its commits and pull requests to whoever sees the item"}
        help_texts = {"is_public": "Otherwise only the project’s members see them."}

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"].rstrip("/")
        others = self.instance.project.repositories.exclude(pk=self.instance.pk)
        if "@" in url.split("/")[2]:
            raise ValidationError("Leave out the name and password before the @.")
        if others.filter(url=url).exists():
            raise ValidationError("The project already has this repository.")
        if others.count() >= limits.REPOSITORIES:
            raise ValidationError(f"A project can have at most {limits.REPOSITORIES} repositories.")
        return url
