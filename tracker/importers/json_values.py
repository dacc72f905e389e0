"""Streams the objects of a JSON file, each with the line that it starts on.

Streaming parsers do not tell lines, so this walks the outer arrays itself and leaves every value
inside them to the standard decoder.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import orjson

from tracker import limits
from tracker.importers.files import BLOCK, lines_of, too_long
from tracker.importers.report import UnreadableFile

BETWEEN_VALUES = re.compile(r"[\s\[\],\ufeff]*")
# JSON below a code fence or a comment is refused as JSON, not as a table without titles.
JSON_START = re.compile(r'[\s\ufeff]*((```|//).*\n\s*)?(\{\s*["}]|\[\s*([\[\]{]|\Z))')


def is_json(text: IO[str], suffixes: list[str]) -> bool:
    return bool(JSON_START.match(_head(text))) or not {".jsonl", ".ndjson"}.isdisjoint(suffixes)


def json_values(text: IO[str]) -> Iterator[tuple[int, Any]]:
    """Each value; for a line of JSON Lines that is not JSON, its error."""
    return _from_lines(text) if _has_a_value_a_line(text) else _from_documents(text)


def _head(text: IO[str]) -> str:
    text.seek(0)
    return text.read(4096)


def _has_a_value_a_line(text: IO[str]) -> bool:
    if _head(text).lstrip("\ufeff \t\r\n").startswith("["):
        return False
    first, second, *_ = [*islice(filter(None, map(str.strip, lines_of(text))), 2), "", ""]
    # An indented object goes on with a quoted name; pages may follow each other on one line.
    return first != "{" and second[:1] not in ("", '"')


def _from_lines(text: IO[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines_of(text), 1):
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
            if len(waiting) <= limits.IMPORT_ROW_LENGTH and (
                more := text.read(max(BLOCK, len(waiting)))
            ):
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
    if error.pos < len(error.doc) and not error.msg.startswith("Unterminated"):
        line += error.doc.count("\n", start, error.pos)
        return UnreadableFile(f"Line {line} is not valid JSON: {error.msg}.")
    if len(error.doc) - start > limits.IMPORT_ROW_LENGTH:
        return too_long(line)
    return UnreadableFile(f"The JSON is cut short after line {line}.")
