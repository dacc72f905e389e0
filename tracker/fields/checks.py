"""Checks on the text that people give, in any field or form."""

import re

from django.core.exceptions import ValidationError

from tracker import limits

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text(value: object, noun: str, limit: int = limits.TEXT_LENGTH) -> str:
    if not isinstance(value, str):
        raise ValidationError(f"The {noun} must be text.")
    if len(value) > limit:
        raise ValidationError(f"The {noun} has {len(value):,} characters; the limit is {limit:,}.")
    if (not value.isascii() or "\0" in value) and (found := UNSTORABLE.search(value)):
        raise ValidationError(
            f"The {noun} holds a character that cannot be stored: U+{ord(found[0]):04X}."
        )
    return value


def line(value: object, noun: str, limit: int = limits.NAME_LENGTH) -> str:
    joined = " ".join(text(value, noun, limit).splitlines()).strip()
    if not joined:
        raise ValidationError(f"The {noun} cannot be empty.")
    return joined
