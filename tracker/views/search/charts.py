"""What can be chosen on Insights. Its address has the choices that are not the defaults."""

from contextlib import suppress
from datetime import date

from django.http import QueryDict

from tracker import limits

MEASURES = {
    "count": "Count",
    "sum": "Sum",
    "average": "Average",
    "minimum": "Minimum",
    "maximum": "Maximum",
}
STEPS = {"auto": "Automatic", "day": "Day", "week": "Week", "month": "Month", "year": "Year"}
DEFAULTS = {
    "by": "status",
    "measure": "count",
    "of": "estimate",
    "groups": "largest",
    "step": "auto",
    "start": "",
    "end": "",
}


def choices_in(given: QueryDict) -> dict[str, str]:
    """They are not checked yet, since which fields there are depends on the viewer."""
    found = {name: given.get(name, "")[: limits.FIELD_NAME_LENGTH] for name in DEFAULTS}
    return {name: value for name, value in found.items() if value not in ("", DEFAULTS[name])}


def day_of(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text)
    return None
