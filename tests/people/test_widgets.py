import re

import pytest
from django import forms
from django.test.html import parse_html

from tracker.forms.widgets import LongCheckboxes, LongSelect

CHOICES = [("", "None"), ("WEB", "Website"), ('"><b>', "<i>R&D</i>")]


@pytest.mark.parametrize("value", [None, "WEB", '"><b>'])
@pytest.mark.parametrize(
    ("ours", "usual"), [(LongSelect, forms.Select), (LongCheckboxes, forms.CheckboxSelectMultiple)]
)
def test_it_renders_what_djangos_widget_would(ours, usual, value):
    def rendered(widget):
        html = widget(choices=CHOICES).render("project", value, {"id": "p", "disabled": True})
        return parse_html(re.sub(r' (id|for)="p_\d"', "", html))

    assert rendered(ours) == rendered(usual)
