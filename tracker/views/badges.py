"""The small symbols of a list: icons, states, avatars and labels.

A keystroke shows some two hundred, and mostly the same ones as the last. So they are cached
functions, where a macro would render each anew.
"""

import zlib
from datetime import date, timedelta
from functools import cache, lru_cache
from html import escape

from markupsafe import Markup

from tracker import sql
from tracker.fields import FIELDS
from tracker.fields.kinds import spelt_day
from tracker.models import Colour, Label, Resolution

HUES = 8  # As many as components.css defines, less grey.
CHIPS = 2
FILTERS = {field.filter: field for field in FIELDS.values()}
NAMES = {name: field.names for name, field in FILTERS.items() if field.names}
PEOPLE = ("owner", "reporter", "closer", "commenter", "updater", "mentions")
NEAR = timedelta(days=7)  # A due date within this is shown in rows.

remembered = lru_cache(maxsize=4096)
_label_styles: dict[str, tuple[str, str]] = {}


def refresh_label_styles() -> None:
    """Call it before showing labels. It takes one small query, unless someone has styled one."""
    _load_label_styles(*sql.label_styles_version()[0])


@lru_cache(maxsize=1)
def _load_label_styles(count: int, last_change: object) -> None:
    global _label_styles
    styled = Label.objects.exclude(styled=None).values_list("name", "colour", "description")
    _label_styles = {name: (colour, description) for name, colour, description in styled}
    for cached in (chip, chips, caption, checkbox):
        cached.cache_clear()


@cache
def icon(name: str) -> Markup:
    """A symbol of icons.svg. It is decoration: the text beside it carries the meaning."""
    svg = Markup('<svg class="icon i-{0}" aria-hidden="true"><use href="#i-{0}"/></svg>')
    return svg.format(name)


def hue(name: str) -> str:
    """The class that gives a name the same colour wherever it appears."""
    return f"hue-{zlib.crc32(name.encode()) % HUES}"


def _label_look(name: str, is_seen: bool) -> Markup:
    """The end of a label's class attribute, and its tooltip.

    It `is_seen` if the viewer sees an item that has it. Otherwise the name may be a guess at a
    hidden label, and it is grey.
    """
    colour, description = _label_styles.get(name, ("", "")) if is_seen else (Colour.GREY, "")
    look = f"hue-{Colour.values.index(colour)}" if colour else hue(name)
    return Markup('{}" title="{}' if description else "{}").format(look, description)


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
def chip(name: str, is_seen: bool = False, matched: bool = False) -> Markup:
    text = Markup("<mark>{}</mark>").format(name) if matched else name
    return Markup('<span class="chip {}">{}</span>').format(_label_look(name, is_seen), text)


@remembered
def chips(names: tuple[str, ...], matched: tuple[str, ...]) -> Markup:
    """A row's first few labels, those that matched before the others."""
    ordered = sorted(names, key=lambda name: name not in matched)
    html = "".join(chip(name, True, name in matched) for name in ordered[:CHIPS])
    if rest := ordered[CHIPS:]:
        html += f'<span class="pill" title="{escape(", ".join(rest))}">+{len(rest)}</span>'
    return Markup(html)


def spaced(name: str) -> str:
    """A filter's name as words."""
    return name.replace("_", " ").replace("-", " ")


@remembered
def caption(field: str, value: str | None, is_seen: bool = True) -> Markup:
    """Any value of a lookup field, after its symbol."""
    if value is None:
        before = icon("priority-none")
    elif field in NAMES:
        before = icon(FILTERS[field].symbol(value))
    elif field in PEOPLE:
        face = Markup('<span class="avatar {}" aria-hidden="true" data-initial="{}"></span>')
        before = face.format(hue(value), value[:1])
    elif field == "label":
        before = Markup('<span class="dot {}"></span>').format(_label_look(value, is_seen))
    else:
        before = icon(FILTERS[field].icon if field in FILTERS else "field")
    text = NAMES.get(field, {}).get(value, value) if value else f"No {spaced(field)}"
    return Markup('{0}<span class="truncate" title="{1}">{1}</span>').format(before, text)


@remembered
def checkbox(field: str, value: str | None, ticked: bool, is_seen: bool) -> Markup:
    box = Markup('<input type="checkbox" name="{}" value="{}"{}>')
    return box.format(field, value or "", " checked" if ticked else "") + caption(
        field, value, is_seen
    )
