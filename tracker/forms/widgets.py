"""Widgets for a choice among thousands. Django's own render two templates for each option."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.forms.widgets import ChoiceWidget
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markupsafe import escape


class LongSelect(forms.Select):
    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        options = "".join(
            f'<option value="{each}"{" selected" * is_chosen}>{label}</option>'
            for each, label, is_chosen in _escaped_choices(self, value)
        )
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, attributes, mark_safe(options))


class LongCheckboxes(forms.CheckboxSelectMultiple):
    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        attrs = self.build_attrs(self.attrs, attrs)
        group, shared = attrs.pop("id", name), flatatt(attrs | {"name": name})
        boxes = "".join(
            f'<div><label><input type="checkbox"{shared} value="{each}"{" checked" * is_chosen}>'
            f" {label}</label></div>"
            for each, label, is_chosen in _escaped_choices(self, value)
        )
        return format_html('<div id="{}">{}</div>', group, mark_safe(boxes))


def _escaped_choices(widget: ChoiceWidget, value: Any) -> Iterator[tuple[str, str, bool]]:
    chosen = {*widget.format_value(value)}
    for each, label in widget.choices:
        yield escape(str(each)), escape(label), str(each) in chosen
