"""The kinds of field whose value stands in a column of the item itself."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson
from django import forms
from django.core.exceptions import ValidationError
from django.db.models import TextChoices
from markupsafe import Markup

from search import schema
from tracker import limits
from tracker.fields import checks
from tracker.fields.base import Field, InProjects
from tracker.models import Item


class TextArea(forms.CharField):
    """Text as typed, but for the line ends that browsers rewrite."""

    widget = forms.Textarea

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, strip=False, **options)

    def to_python(self, value: Any) -> Any:
        return checks.unix_lines(value or "")


class Title(Field):
    kind, annotation, default = "text", str, ""

    def check(self, value: object) -> str:
        return checks.line(value, self.noun, limits.TITLE_LENGTH)

    def form_field(self) -> forms.Field:
        return forms.CharField(max_length=limits.TITLE_LENGTH, strip=False)


class LongText(Field):
    """It may be megabytes long, so lists and history do not load it."""

    kind, annotation, default = "text", str, ""

    def check_filled(self, value: object) -> str:
        return checks.text(value, self.noun)

    def form_field(self) -> forms.Field:
        return TextArea(label=self.label)


@dataclass(eq=False)
class Choice(Field):
    """One of a fixed list. It may have no value unless its column has a default."""

    options: type[TextChoices]
    descending: bool = False
    """Whether the list starts with the greatest."""

    kind = "choice"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.names = {each.value: str(each.label) for each in self.options}
        self.annotation = self.options if self.default else self.options | None
        self.hint = f"Find a {self.noun}"

    @property
    def default(self) -> str | None:
        return str(Item._meta.get_field(self.name).get_default()) or None  # type: ignore[union-attr]

    def check(self, value: object) -> str | None:
        if value in (None, "") and not self.default:
            return None
        if value not in self.options.values:
            raise ValidationError(f"The {self.noun} must be one of: {', '.join(self.names)}.")
        return str(value)

    def from_column(self, stored: str) -> str | None:
        return stored or None

    def to_column(self, values: InProjects) -> list[str]:
        return [value or "" for _, value in values]

    def indexed(self) -> list[schema.Field]:
        ascending = tuple(self.names)[:: -1 if self.descending else 1]
        return [schema.Lookup(self.filter, self.path, choices=ascending, aliases=self.aliases)]

    def form_field(self) -> forms.Field:
        choices = ({} if self.default else {"": self.nothing}) | self.names
        return forms.ChoiceField(label=self.label, choices=choices, required=False)

    def caption(self, value: str | None) -> str:
        return self.names.get(value, value) if value else self.nothing

    def symbol(self, value: str | None) -> str:
        return f"{self.name}-{value or 'none'}" if self.icon == "own" else self.icon


class Flag(Field):
    """Yes or no. `is:NAME` finds the items that have it."""

    kind, annotation, default, hint = "choice", bool, False, "Yes or no"
    names = {"true": "Yes", "false": "No"}

    def check_filled(self, value: object) -> bool:
        if not isinstance(value, bool):
            raise ValidationError(f"{self.label} must be true or false.")
        return value

    def indexed(self) -> list[schema.Field]:
        return [schema.Lookup(self.filter, self.path, choices=("true",))]

    def form_field(self) -> forms.Field:
        # Not a checkbox, which is silent both when it says no and when the form lacks it.
        return forms.TypedChoiceField(
            label=self.label,
            choices=[*reversed(self.names.items())],
            coerce="true".__eq__,
            required=False,
        )

    def as_text(self, value: bool | None) -> str:
        return "true" if value else "false"

    def caption(self, value: bool | None) -> str:
        return self.names[self.as_text(value)]


@dataclass(eq=False)
class Number(Field):
    usual: tuple[float, ...] = ()
    """What its picker offers before anything is typed."""

    kind, annotation, hint = "number", float | None, "Type a number"

    def check_filled(self, value: object) -> float:
        # NaN fails every comparison, so the range refuses it too.
        if (
            isinstance(value, int | float)
            and type(value) is not bool
            and 0 <= value <= limits.NUMBER
        ):
            return float(value)
        raise ValidationError(f"The {self.noun} must be a number from 0 to {limits.NUMBER:,}.")

    def indexed(self) -> list[schema.Field]:
        return [schema.Number(self.filter, self.path)]

    def form_field(self) -> forms.Field:
        return forms.FloatField(label=self.label, required=False, min_value=0)

    def as_text(self, value: float | None) -> str:
        return "" if value is None else f"{value:.15g}"

    def caption(self, value: float | None) -> str:
        return self.nothing if value is None else f"{value:,.2f}".rstrip("0").rstrip(".")


@dataclass(eq=False, kw_only=True)
class Moment(Field):
    """A time that Flyswat or an import sets. History, which is JSON, could not hold it."""

    editable: bool = False
    has_history: bool = False

    kind, annotation = "moment", datetime

    def indexed(self) -> list[schema.Field]:
        return [schema.Date(self.filter, self.path)]

    def as_json(self, value: datetime) -> str:
        return timestamp(value)


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


class NamedTexts(Field):
    kind, annotation = "named texts", dict[str, str]

    @property
    def default(self) -> dict[str, str]:
        return {}

    def as_json(self, value: dict[str, str]) -> dict[str, str]:
        return dict(sorted(value.items()))

    def as_text(self, value: dict[str, str] | None) -> str:
        return orjson.dumps(value).decode() if value else ""

    def sentence(self, old: Any, new: Any, show: Callable[[Any], str]) -> Markup:
        return Markup(", ").join(
            Field(f"imported {name}").sentence(
                old.get(name), new.get(name), Markup("<b>{}</b>").format
            )
            for name in sorted(old | new)
            if old.get(name) != new.get(name)
        )
