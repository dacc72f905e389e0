"""The small symbols of a list: icons, states, avatars and labels.

A keystroke shows some two hundred, and mostly the same ones as the last. So they are cached
functions, where a macro would render each anew.
"""

import zlib
from functools import cache, lru_cache
from html import escape

from markupsafe import Markup

from tracker.fields import FIELDS

HUES = 8  # As many as components.css defines.
CHIPS = 2
FILTERS = {field.filter: field for field in FIELDS.values()}
NAMES = {name: field.names for name, field in FILTERS.items() if field.names}
PEOPLE = ("owner", "reporter", "commenter", "updater")

remembered = lru_cache(maxsize=4096)


@cache
def icon(name: str) -> Markup:
    """A symbol of icons.svg. It is decoration: the text beside it carries the meaning."""
    svg = Markup('<svg class="icon i-{0}" aria-hidden="true"><use href="#i-{0}"/></svg>')
    return svg.format(name)


def hue(name: str) -> str:
    """The class that gives a name the same colour wherever it appears."""
    return f"hue-{zlib.crc32(name.encode()) % HUES}"


@remembered
def symbol(field: str, value: str | None) -> Markup:
    """A status, type or priority as its icon alone, named for screen readers."""
    badge = Markup('<span class="badge" role="img" aria-label="{0}" title="{0}">{1}</span>')
    return badge.format(FIELDS[field].caption(value), icon(FIELDS[field].symbol(value)))


@remembered
def state(priority: str, status: str, type: str) -> Markup:
    return symbol("priority", priority) + symbol("status", status) + symbol("type", type)


@remembered
def avatar(username: str | None) -> Markup:
    face = Markup('<span class="avatar {0}" role="img" aria-label="{1}" title="{1}">{2}</span>')
    if not username:
        return face.format("nobody", "No one", "")
    return face.format(hue(username), username, username[:2])


@remembered
def chip(name: str, matched: bool = False) -> Markup:
    text = Markup("<mark>{}</mark>").format(name) if matched else name
    return Markup('<span class="chip {}">{}</span>').format(hue(name), text)


@remembered
def chips(names: tuple[str, ...], matched: tuple[str, ...]) -> Markup:
    """A row's first few labels, those that matched before the others."""
    ordered = sorted(names, key=lambda name: name not in matched)
    html = "".join(chip(name, name in matched) for name in ordered[:CHIPS])
    if rest := ordered[CHIPS:]:
        html += f'<span class="pill" title="{escape(", ".join(rest))}">+{len(rest)}</span>'
    return Markup(html)


@remembered
def caption(field: str, value: str | None) -> Markup:
    """Any value of a lookup field, after its symbol."""
    if value is None:
        before = icon("priority-none")
    elif field in NAMES:
        before = icon(FILTERS[field].symbol(value))
    elif field in PEOPLE:
        face = Markup('<span class="avatar {}" aria-hidden="true" data-initial="{}"></span>')
        before = face.format(hue(value), value[:1])
    elif field == "label":
        before = Markup('<span class="dot {}"></span>').format(hue(value))
    else:
        before = icon(f"{field}s")
    text = NAMES.get(field, {}).get(value, value) if value else f"No {field}"
    return Markup('{0}<span class="truncate" title="{1}">{1}</span>').format(before, text)


@remembered
def checkbox(field: str, value: str | None, ticked: bool) -> Markup:
    box = Markup('<input type="checkbox" name="{}" value="{}"{}>')
    return box.format(field, value or "", " checked" if ticked else "") + caption(field, value)
