"""Fuzz one target with atheris, which is installed apart (`pip install atheris`):

    python -m tests.fuzz parser -max_total_time=60 -max_len=80

Add what it finds to FINDS in test_targets.py.
"""

import sys

import atheris

with atheris.instrument_imports(include=["search"]):
    from tests.fuzz.targets import PIECES, TARGETS

target = TARGETS[sys.argv.pop(1)]


def run(data):
    # Bytes that are not UTF-8 stand for pieces of syntax, which chance would seldom spell.
    characters = data.decode(errors="surrogateescape")
    text = "".join(
        PIECES[(ord(each) - 0xDC80) % len(PIECES)] if "\udc80" <= each <= "\udcff" else each
        for each in characters
    )
    try:
        target(text)
    except Exception as error:
        error.add_note(f"Input: {text!a}")
        raise


atheris.Setup(sys.argv, run)
atheris.Fuzz()
