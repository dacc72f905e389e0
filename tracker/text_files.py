"""Reads an attached file as text."""

import re
from typing import NamedTuple

import chardet

from tracker import limits

_COLOURS = re.compile(rb"\x1b\[[0-9;?]*[A-Za-z]")  # As a terminal's output has.
# Most of a log is ASCII, which says nothing of its encoding and would drown what does.
_LONG_ASCII = re.compile(rb"([\t\n\r -~]{32})[\t\n\r -~]{64,}")
GAP = "\n[…]\n"


class TextFile(NamedTuple):
    """Both are empty for a file that is no text."""

    encoding: str = ""
    text: str = ""
    """Of a long file, the start and the end, since that is where a log has its error."""


def read(content: bytes) -> TextFile:
    content = _COLOURS.sub(b"", content)
    sample = _LONG_ASCII.sub(rb"\1", content)
    if not (encoding := chardet.detect(sample, max_bytes=limits.ATTACHMENT_BYTES)["encoding"]):
        return TextFile()
    text, half = content.decode(encoding, "replace"), limits.ATTACHMENT_TEXT_LENGTH // 2
    kept = text if len(text) <= 2 * half else text[:half] + GAP + text[-half:]
    return TextFile("utf-8" if encoding == "ascii" else encoding, kept.replace("\0", " "))
