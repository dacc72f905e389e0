import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.targets import PIECES, TARGETS

FINDS = [
    "label:x”",
    "\0-crash",
    "½.",
    "ㄱㅏㄱㅏ x",
]


@pytest.mark.parametrize("name", TARGETS)
def test_earlier_finds(name):
    for text in FINDS:
        TARGETS[name](text)


@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=14).map("".join))
def test_any_text(name, text):
    TARGETS[name](text)
