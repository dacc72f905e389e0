"""The small symbols of a list: icons, states, avatars and labels.

A keystroke shows some two hundred, and mostly the same ones as the last. So they are cached
functions, where a macro would render each anew.
"""

import zlib
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache, lru_cache
from html import escape

from markupsafe import Markup

from tracker import permissions, sql
from tracker.fields import FIELDS
from tracker.fields.base import as_noun
from tracker.fields.kinds import spelt_day
from tracker.models import Colour, Resolution
from tracker.permissions import Actor

HUES = 8  # As many as components.css defines, less grey.
CHIPS = 2
FILTERS = {field.filter: field for field in FIELDS.values()}
NAMES = {name: field.names for name, field in FILTERS.items() if field.names}
PEOPLE = ("owner", "reporter", "closer", "commenter", "updater", "mentions")
NEAR = timedelta(days=7)  # A due date within this is shown in rows.

Look = tuple[str, str]
"""A label's colour and description."""
PLAIN: Look = ("", "")
UNSEEN: Look = (Colour.GREY, "")

remembered = lru_cache(maxsize=4096)


@cache
def icon(name: str) -> Markup:
    """A symbol of icons.svg. It is decoration: the text beside it carries the meaning."""
    svg = Markup('<svg class="icon i-{0}" aria-hidden="true"><use href="#i-{0}"/></svg>')
    return svg.format(name)


def hue(name: str) -> str:
    """The class that gives a name the same colour wherever it appears."""
    return f"hue-{zlib.crc32(name.encode()) % HUES}"


def looks_of(viewer: Actor, field: str, values: Iterable[str | None]) -> dict[str | None, Look]:
    """Of a field's values, if they are labels. Of namesakes, the oldest that the viewer sees."""
    names = [*filter(None, values)] if field == "label" else []
    rows = sql.styled_labels(permissions.reader(viewer), names) if names else ()
    return {name: (colour, description) for name, colour, description in rows}


def _styled(name: str, look: Look) -> Markup:
    """The end of a label's class attribute, and its tooltip."""
    colour, description = look
    style = f"hue-{Colour.values.index(colour)}" if colour else hue(name)
    return Markup('{}" title="{}' if description else "{}").format(style, description)


@remembered
def symbol(field: str, value: str | None) -> Markup:
    """A status, type or priority as its icon alone, named for screen readers."""
    badge = Markup('<span class="badge" role="img" aria-label="{0}" title="{0}">{1}</span>')
    return badge.format(FIELDS[field].caption(value), icon(FIELDS[field].symbol(value)))


@remembered
def state(priority: str, status: str, type: str, resolution: str | None) -> Markup:
    return symbol("priority", priority) + progress(status, resolution) + symbol("type", type)


def progress(status: str, resolution: str | None) -> Markup:
    """The status, or why the item was closed without being done."""
    is_plain = resolution in (None, "", Resolution.DONE)
    return symbol("status", status) if is_plain else symbol("resolution", resolution)


@remembered
def due(value: str, today: date, is_open: bool, always: bool = False) -> Markup:
    """Unless `always`, nothing for a date that is far off or no longer matters."""
    day = date.fromisoformat(value)
    is_near = is_open and day <= today + NEAR
    if not (is_near or always):
        return Markup()
    named = {today: "Today", today + timedelta(1): "Tomorrow"}
    text = named.get(day) or spelt_day(day).removesuffix(f" {today.year}")
    tone, title = (
        ("error", "Overdue since") if is_open and day < today else ("warning" * is_near, "Due")
    )
    pill = Markup('<span class="pill flag {}" title="{} {}">{} {}</span>')
    return pill.format(
        tone, title, spelt_day(day), icon("alert" if tone == "error" else "calendar"), text
    )


@remembered
def avatar(username: str | None) -> Markup:
    face = Markup('<span class="avatar {0}" role="img" aria-label="{1}" title="{1}">{2}</span>')
    if not username:
        return face.format("nobody", "No one", "")
    return face.format(hue(username), username, username[:2])


@remembered
def chip(name: str, look: Look = UNSEEN, matched: bool = False) -> Markup:
    text = Markup("<mark>{}</mark>").format(name) if matched else name
    return Markup('<span class="chip {}">{}</span>').format(_styled(name, look), text)


@remembered
def chips(names: tuple[str, ...], looks: tuple[Look, ...], matched: tuple[str, ...]) -> Markup:
    """A row's first few labels, those that matched before the others."""
    ordered = sorted(zip(names, looks, strict=True), key=lambda each: each[0] not in matched)
    html = "".join(chip(name, look, name in matched) for name, look in ordered[:CHIPS])
    if rest := [name for name, _ in ordered[CHIPS:]]:
        html += f'<span class="pill" title="{escape(", ".join(rest))}">+{len(rest)}</span>'
    return Markup(html)


def value_name(field: str, title: str, value: str | None) -> str:
    return NAMES.get(field, {}).get(value, value) if value else f"No {as_noun(title)}"


@remembered
def caption(field: str, title: str, value: str | None, look: Look = PLAIN) -> Markup:
    """Any value of a lookup field, after its symbol."""
    if value is None:
        before = icon("priority-none")
    elif field in NAMES:
        before = icon(FILTERS[field].symbol(value))
    elif field in PEOPLE:
        face = Markup('<span class="avatar {}" aria-hidden="true" data-initial="{}"></span>')
        before = face.format(hue(value), value[:1])
    elif field == "label":
        before = Markup('<span class="dot {}"></span>').format(_styled(value, look))
    else:
        before = icon(FILTERS[field].icon if field in FILTERS else "field")
    text = value_name(field, title, value)
    return Markup('{0}<span class="truncate" title="{1}">{1}</span>').format(before, text)


@remembered
def checkbox(field: str, title: str, value: str | None, ticked: bool, look: Look) -> Markup:
    box = Markup('<input type="checkbox" name="{}" value="{}"{}>')
    return box.format(field, value or "", " checked" if ticked else "") + caption(
        field, title, value, look
    )
