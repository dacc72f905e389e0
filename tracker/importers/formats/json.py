"""Streams the values of a JSON or JSON Lines file, each with the line that it starts on.

Streaming parsers do not tell lines, so this walks the outer arrays itself and leaves every value
inside them to the standard decoder.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import orjson
from more_itertools import nth

from tracker import limits
from tracker.importers.formats.files import BLOCK, lines_of, too_large
from tracker.importers.report import UnreadableFile

BETWEEN_VALUES = re.compile(r"[\s\[\],\ufeff]*")
# JSON below a code fence or a comment is refused as JSON, not as a table without titles.
JSON_START = re.compile(r'[\s\ufeff]*((```|//).*\n\s*)?(\{\s*["}]|\[\s*([\[\]{]|\Z))')
PART = re.compile(r'"(?:[^"\\]++|\\.)*+"?,?|[,\[{]')


def is_json(text: IO[str], name: str) -> bool:
    return bool(JSON_START.match(head(text)) or re.search(r"(?i)\.(jsonl|ndjson)(\.|\Z)", name))


def head(text: IO[str]) -> str:
    text.seek(0)
    return text.read(4096)


def values(text: IO[str]) -> Iterator[tuple[int, Any]]:
    """Each value; for a line of JSON Lines that is not JSON, its error."""
    if head(text).lstrip("\ufeff \t\r\n").startswith("["):
        return _from_documents(text)
    first, second, *_ = [*islice(filter(None, map(str.strip, lines_of(text))), 2), "", ""]
    # An indented object goes on with a quoted name; pages may follow each other on one line.
    return _from_documents(text) if first == "{" or second[:1] in ("", '"') else _from_lines(text)


def is_too_large(text: str) -> bool:
    """Asked before parsing, since a value takes many times more memory than its text."""
    most = limits.IMPORT_ROW_PARTS
    return len(text) > limits.IMPORT_ROW_LENGTH or (
        len(text) > most and nth(PART.finditer(text), most) is not None
    )


def _from_lines(text: IO[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines_of(text), 1):
        if is_too_large(line):
            raise too_large(number)
        if line and not line.isspace():
            try:
                # Files joined with `cat` have a byte-order mark at each seam.
                yield number, orjson.loads(line.removeprefix("\ufeff"))
            except orjson.JSONDecodeError as error:
                yield number, error


def _from_documents(text: IO[str]) -> Iterator[tuple[int, Any]]:
    """Arrays, arrays of arrays and single objects, any number of them in a row."""
    decoder = json.JSONDecoder()
    text.seek(0)
    buffer, position, line, depth = "", 0, 1, 0
    while True:
        gap = BETWEEN_VALUES.match(buffer, position)[0]  # type: ignore[index]
        position += len(gap)
        line += gap.count("\n")
        depth += gap.count("[") - gap.count("]")
        try:
            value, end = decoder.raw_decode(buffer, position)
        except json.JSONDecodeError as error:
            # The value may only be cut off by the buffer's end. Doubling keeps retries linear.
            waiting = buffer[position:]
            if not is_too_large(waiting) and (more := text.read(max(BLOCK, len(waiting)))):
                buffer, position = waiting + more, 0
                continue
            if not waiting and not depth:
                return
            raise _fault(error, position, line) from error
        except (ValueError, RecursionError) as error:
            raise UnreadableFile(f"The JSON at line {line} is too deep or too large.") from error
        yield line, value
        line += buffer.count("\n", position, end)
        position = end


def _fault(error: json.JSONDecodeError, start: int, line: int) -> UnreadableFile:
    # A value that the buffer cuts off fails within a token's length of the end.
    is_cut = len(error.doc) - error.pos < 10 or error.msg.startswith("Unterminated")
    if is_cut and is_too_large(error.doc[start:]):
        return too_large(line)
    if error.pos == len(error.doc) or error.msg.startswith("Unterminated"):
        return UnreadableFile(f"The JSON is cut short after line {line}.")
    line += error.doc.count("\n", start, error.pos)
    return UnreadableFile(f"Line {line} is not valid JSON: {error.msg}.")
