"""Reads a time in a question, such as "since March" or "a couple of weeks ago", as a date range."""

import re
from calendar import day_name, month_abbr, month_name
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

AMOUNTS = {"a": 1, "an": 1, "a couple of": 2, "a couple": 2, "couple of": 2, "a few": 4, "few": 4}
NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
AMOUNTS |= {word: number for number, word in enumerate(NUMBERS.split(), 1)}
MONTHS = [each.lower() for each in month_abbr]
WEEKDAYS = [each.lower() for each in day_name]
STEPS = {"last": -1, "this": 0, "next": 1}

_SPAN = rf"(?:(?P<amount>\d{{1,4}}|{'|'.join(AMOUNTS)}) )?(?P<unit>hour|day|week|month|year)s?"
_YEAR = r"(?:199|20\d)\d"
_MONTH = "|".join([*month_name[1:], *MONTHS[1:], "sept"]).lower()
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_SPELT = re.compile(rf"(?:(?:the )?{_DAY} (?:of )?)?({_MONTH})(?: {_DAY})?(?: (?:of )?({_YEAR}))?")
_NUMERIC = re.compile(rf"{_YEAR}(?:-\d\d){{0,2}}|today|yesterday|tomorrow")
_QUARTER = re.compile(rf"q([1-4]) (?:of )?({_YEAR})")
_RELATIVE = re.compile(r"(last|this|next) (week|month|year)")
_AGO = re.compile(rf"(?:from )?(?:about |around )?{_SPAN} ago")
_WITHIN = "(?:(?:in|within|over|for|during|from) )?(?:the )?"
_SPANS = {
    re.compile(rf"(?:older than|more than|over|at least) {_SPAN}(?: ago| old)?"): "<-",
    re.compile(rf"(?:since|newer than|less than) {_SPAN}(?: ago| old)?"): "-",
    re.compile(rf"{_WITHIN}(?:next|coming) {_SPAN}"): "+",
    re.compile(rf"{_WITHIN}(?:last|past) {_SPAN}"): "-",
    re.compile(rf"(?:in|within|for) (?=\S+ ){_SPAN}"): "",
}
"""Each with its sign. With none, that depends on the date."""
_BETWEEN = re.compile(r"(?:between|from) (.+) (?:and|to|until|through) (.+)")
_BOUNDS = {
    "since": ">={0}",
    "after": ">{1}",
    "later than": ">{1}",
    "before": "<{0}",
    "prior to": "<{0}",
    "older than": "<{0}",
    "until": "<={1}",
    "by": "<={1}",
    **dict.fromkeys(("in", "on", "from", "during"), "{0}..{1}"),
}
_BOUND = re.compile(rf"^(?:({'|'.join(_BOUNDS)}) )?(.+?)( or later| onwards?)?$")
SIGN = re.compile(
    rf"\b(?:{_YEAR}|{_MONTH}|\w*days?|hours?|weeks?|months?|years?|tomorrow|recently|lately)\b"
)
"""Every time has one of these words."""


def read(text: str, today: date, *, is_ahead: bool) -> str | None:
    """As it follows a date filter's colon. `is_ahead` is for a date that tends to be to come."""
    if text in ("recently", "lately"):
        return "-2w"
    if found := _AGO.fullmatch(text):
        return _span("-", found, more=1)  # People remember roughly.
    if (found := _BETWEEN.fullmatch(text)) and (end := _period(found[2], today, is_ahead)):
        # A first end with no year is the latest that comes before the second.
        dated = re.match(r"(\d{4})(?:-(0[1-9]|1[0-2]))?", end[1])
        latest = date(int(dated[1]), int(dated[2] or 12), 1) if dated else today
        if start := _period(found[1], latest if _SPELT.fullmatch(found[1]) else today, False):
            return f"{start[0]}..{end[1]}"
    word, rest, onwards = _BOUND.findall(text)[0]
    # Alone, "2015" or "may" is likelier to be a version or a verb.
    if (word or " " in rest or "day" in rest or "-" in rest) and (
        period := _period(rest, today, is_ahead)
    ):
        return _BOUNDS["since" if onwards else word or "in"].format(*period)
    for pattern, sign in _SPANS.items():
        if found := pattern.fullmatch(text):
            return _span(sign or ("+" if is_ahead else "-"), found)
    return None


def _span(sign: str, found: re.Match[str], more: int = 0) -> str:
    amount = found["amount"] or "1"
    return f"{sign}{(AMOUNTS.get(amount) or int(amount)) + more}{found['unit'][0]}"


def _period(text: str, today: date, is_ahead: bool) -> tuple[str, ...]:
    """Its first and its last day, month or year, or nothing if it is none."""
    if _NUMERIC.fullmatch(text):
        return text, text
    if found := _QUARTER.fullmatch(text):
        return tuple(f"{found[2]}-{3 * int(found[1]) - n:02}" for n in (2, 0))
    if (name := text.removeprefix("last ")) in WEEKDAYS:
        back = (today.weekday() - WEEKDAYS.index(name)) % 7 or 7 * (name != text)
        return (str(today + timedelta(-back % 7 if is_ahead else -back)),) * 2
    if found := _RELATIVE.fullmatch(text):
        step = STEPS[found[1]]
        if found[2] == "week":
            monday = today + timedelta(7 * step - today.weekday())
            return str(monday), str(monday + timedelta(6))
        month = today + relativedelta(months=step)
        return (f"{month:%Y-%m}" if found[2] == "month" else str(today.year + step),) * 2
    if found := _SPELT.fullmatch(text.removeprefix("last ")):
        day, month = found[1] or found[3], MONTHS.index(found[2][:3])
        nearest = today.year + (month < today.month if is_ahead else -(month > today.month))
        return (f"{found[4] or nearest}-{month:02}" + (f"-{day:0>2}" if day else ""),) * 2
    return ()
