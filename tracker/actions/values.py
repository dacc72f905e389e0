"""Checks item-format values before anything is written."""

import hashlib
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import TextChoices

from tracker import limits
from tracker.models import Priority, Status, Type

Values = dict[str, Any]

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Conflict(ValidationError):
    """Someone else saved this text after the actor began to edit it."""

    def __init__(self, field: str, current: str) -> None:
        super().__init__(f"Someone else changed the {field} while you were editing it.")
        self.field, self.current = field, current


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def fingerprint(text: str) -> str:
    """Names the version of a text that an edit starts from. Browsers rewrite line ends."""
    return hashlib.sha256(unix_lines(text).encode()).hexdigest()


def check_unchanged(field: str, current: str, based_on: str | None) -> None:
    if based_on is not None and based_on != fingerprint(current):
        raise Conflict(field, current)


def text(value: object, noun: str, limit: int = limits.TEXT_LENGTH) -> str:
    if not isinstance(value, str):
        raise ValidationError(f"The {noun} must be text.")
    if len(value) > limit:
        raise ValidationError(f"The {noun} has {len(value):,} characters; the limit is {limit:,}.")
    if found := UNSTORABLE.search(value):
        raise ValidationError(
            f"The {noun} holds a character that cannot be stored: U+{ord(found[0]):04X}."
        )
    return value


def line(value: object, noun: str, limit: int = limits.NAME_LENGTH) -> str:
    joined = " ".join(text(value, noun, limit).splitlines()).strip()
    if not joined:
        raise ValidationError(f"The {noun} cannot be empty.")
    return joined


def _choice(choices: type[TextChoices], value: object) -> str:
    if value not in choices.values:
        raise ValidationError(
            f"The {choices.__name__.lower()} must be one of: {', '.join(choices.values)}."
        )
    return str(value)


def _labels(value: object) -> list[str]:
    if not isinstance(value, list | tuple | set):
        raise ValidationError("The labels must be a list of names.")
    if len(value) > limits.LABELS_PER_ITEM:
        raise ValidationError(f"An item can have at most {limits.LABELS_PER_ITEM} labels.")
    return sorted({line(name, "label") for name in value})


def _estimate(value: object) -> float:
    # NaN fails every comparison, so the range refuses it too.
    if isinstance(value, int | float) and type(value) is not bool and 0 <= value <= limits.ESTIMATE:
        return float(value)
    raise ValidationError(f"The estimate must be a number from 0 to {limits.ESTIMATE:,}.")


def _optional(check: Callable[[object], Any], empty: object = None) -> Callable[[object], Any]:
    return lambda value: empty if value in (None, "") else check(value)


CHECKS: dict[str, Callable[[object], Any]] = {
    "title": partial(line, noun="title", limit=limits.TITLE_LENGTH),
    "description": _optional(partial(text, noun="description"), empty=""),
    "type": partial(_choice, Type),
    "status": partial(_choice, Status),
    "priority": _optional(partial(_choice, Priority)),
    "owner": _optional(partial(line, noun="owner")),
    "milestone": _optional(partial(line, noun="milestone")),
    "estimate": _optional(_estimate),
    "labels": _labels,
    "add_labels": _labels,
    "remove_labels": _labels,
    "duplicate_of": _optional(partial(line, noun="original's key")),
}


def clean(fields: Mapping[str, object]) -> Values:
    """The fields as they will be stored. The ValidationError lists every fault, by field."""
    cleaned, errors = {}, {}
    for name, value in fields.items():
        try:
            if name not in CHECKS:
                raise ValidationError(f"{name!a} cannot be set. Use: {', '.join(CHECKS)}.")
            cleaned[name] = CHECKS[name](value)
        except ValidationError as error:
            errors[name] = error
    if errors:
        raise ValidationError(errors)
    return cleaned
