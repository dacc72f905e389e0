"""Read numbers and dates in a query."""

import math
import re
from datetime import MAXYEAR, UTC, datetime, timedelta

from dateutil.relativedelta import relativedelta

from search.query.tree import Range

_COMPARISON = re.compile(r"([<>]=?|=)?(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?([0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})")
_CALENDAR = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?")
_OFFSET = re.compile(r"([-+][0-9]{1,5})([hdwmy])")
_UNITS = {
    "h": relativedelta(hours=1),
    "d": relativedelta(days=1),
    "w": relativedelta(weeks=1),
    "m": relativedelta(months=1),
    "y": relativedelta(years=1),
}
DAYS_AGO = {"today": 0, "yesterday": 1, "tomorrow": -1}
_UNFINISHED_DATE = re.compile(r"[0-9]{0,3}|[0-9]{4}([-/][0-9]{1,2})?[-/]0?|[-+][0-9]{0,5}")


def read_range(field: str, text: str) -> Range:
    operator, value = _COMPARISON.findall(text.lower())[0]
    if operator.startswith(">"):
        return Range(field, low=value, inclusive=operator == ">=")
    if operator.startswith("<"):
        return Range(field, high=value, inclusive=operator == "<=")
    if ".." in value:
        low, high = (None if end in ("", "*") else end for end in value.split("..", 1))
        return Range(field, low, high)
    if _OFFSET.fullmatch(value):
        return Range(field, low=value) if value[0] == "-" else Range(field, "today", value)
    return Range(field, value, value)


def is_unfinished(bound: str, *, date: bool) -> bool:
    """Whether more typing could make a bound of this."""
    if date:
        return bool(_UNFINISHED_DATE.fullmatch(bound.removesuffix("."))) or any(
            day.startswith(bound) for day in DAYS_AGO
        )
    return bound in ("", "-", "+", ".", "-.")


def interval(node: Range, now: datetime | None, *, in_days: bool = False) -> tuple[float, float]:
    """The lowest value in the range, and the first one above it.

    Dates, which need `now` in the viewer's time zone, are in microseconds. A bound that
    cannot be read raises ValueError with that bound as its message. `in_days` is for days
    of the calendar, which are indexed in UTC.
    """
    now = now.replace(tzinfo=UTC) if now and in_days else now
    low, high = -math.inf, math.inf
    if node.low is not None:
        low = _extent(node.low, now, in_days)[0 if node.inclusive else 1]
    if node.high is not None:
        high = _extent(node.high, now, in_days)[1 if node.inclusive else 0]
    return low, high


def microseconds(moment: datetime) -> float:
    return float(round(moment.timestamp() * 1e6))


def _extent(bound: str, now: datetime | None, in_days: bool) -> tuple[float, float]:
    if now is None:
        if not _NUMBER.fullmatch(bound):
            raise ValueError(bound)
        return float(bound), math.nextafter(float(bound), math.inf)
    try:
        start, end = _period(bound, now, in_days)
        return microseconds(start), microseconds(end)
    except (ValueError, OverflowError):
        raise ValueError(bound) from None


def _period(bound: str, now: datetime, in_days: bool) -> tuple[datetime, datetime]:
    if offset := _OFFSET.fullmatch(bound):
        moment = now + _UNITS[offset[2]] * int(offset[1])
        return _period("today", moment, in_days) if in_days else (moment, moment)
    if bound in DAYS_AGO:
        start = now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(DAYS_AGO[bound])
        return start, start + _UNITS["d"]
    if date := _CALENDAR.fullmatch(bound):
        year, month, day = date.groups()
        start = datetime(int(year), int(month or 1), int(day or 1), tzinfo=now.tzinfo)
        if start.year == MAXYEAR:
            return start, datetime.max.replace(tzinfo=now.tzinfo)
        return start, start + _UNITS["d" if day else "m" if month else "y"]
    raise ValueError(bound)
