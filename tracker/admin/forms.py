"""The admin's forms, which save only what their user changed, and do so through the actions."""

from typing import Any

from django.core.exceptions import ValidationError

from tracker import actions
from tracker.fields import FIELDS, TEXTS
from tracker.fields.base import Values
from tracker.fields.checks import unix_lines
from tracker.fields.kinds import TextArea
from tracker.fields.names import Labels
from tracker.fields.relations import Relation
from tracker.forms.base import RememberingForm
from tracker.markdown.jira import as_markdown
from tracker.models import Comment, Item, Label
from tracker.permissions import Actor


class ActionForm(RememberingForm):
    """Validating it runs its action, since a trial run would send every signal twice."""

    actor: Actor
    saved: Any

    def act(self, actor: Actor) -> Any:
        raise NotImplementedError

    def full_clean(self) -> None:
        super().full_clean()
        try:
            if self.is_valid():
                self.saved = self.act(self.actor)
        except actions.Conflict:
            self.add_error(None, "Someone else has changed this. Copy your text and reload.")
        except ValidationError as error:
            self.add_error(None, ValidationError(error.messages))

    def seen(self, field: str, name: str) -> list[str]:
        """The version of the text that a field first showed."""
        shown = self.data.get(self.add_initial_prefix(field), self.initial.get(field, ""))
        return [actions.version_of(name, shown)]

    def show_as_markdown(self, field: str) -> None:
        self.initial[field] = unix_lines(
            as_markdown(self.initial.get(field, ""), self.instance.markup)
        )


class ItemForm(ActionForm):
    description = TextArea()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.show_as_markdown("description")

    def act(self, actor: Actor) -> Item:
        if self.instance.pk is None:
            return actions.create_item(actor, self.cleaned_data["project"], **self._changes())
        seen = [each for name in TEXTS for each in self.seen(name, name)]
        return actions.edit_item(
            actor, Item.objects.get(pk=self.instance.pk), seen, **self._changes()
        )

    def clean_milestone(self) -> Any:
        milestone = self.cleaned_data["milestone"]
        project = self.instance.project if self.instance.pk else self.cleaned_data.get("project")
        if milestone and milestone.project != project:
            raise ValidationError("This milestone belongs to another project.")
        return milestone

    def _changes(self) -> Values:
        changes: Values = {}
        for name in (FIELDS.keys() - {"project"}) & {*self.changed_data}:
            field, value = FIELDS[name], self.cleaned_data[name]
            if isinstance(field, Labels):
                changes |= field.edit([*map(str, self._labels_shown(name))], [*map(str, value)])
            else:
                changes[name] = (
                    field.from_row(value) if value and isinstance(field, Relation) else value
                )
        return changes

    def _labels_shown(self, name: str) -> Any:
        if not self.remembers:
            return self.initial.get(name, ())
        pks = self.data.getlist(self.add_initial_prefix(name))  # type: ignore[attr-defined]
        return Label.objects.filter(pk__in=filter(str.isdecimal, pks))


class CommentForm(ActionForm):
    body = TextArea()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.show_as_markdown("body")

    def act(self, actor: Actor) -> Comment:
        body = self.cleaned_data["body"]
        if self.instance.pk is None:
            return actions.add_comment(actor, self.cleaned_data["item"], body)
        stored = Comment.objects.get(pk=self.instance.pk)
        if not self.has_changed():
            return stored
        return actions.edit_comment(actor, stored, body, self.seen("body", "comment"))
