"""Streams the values of a JSON or JSON Lines file, each with the line that it starts on.

Streaming parsers do not tell lines, so this walks the outer arrays itself, and any object that
is too large to hold at once, and leaves every value inside them to the standard decoder.
"""

import json
import math
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from typing import IO, Any

import orjson
from more_itertools import nth

from tracker import limits
from tracker.importers.formats.files import BLOCK, lines_of, too_large
from tracker.importers.report import UnreadableFile

# Search replies, PowerShell's ConvertTo-Json, Trello and scripts wrap their list in an object.
WRAPPERS = ("items", "value", "issues", "nodes", "cards")
HELD_WHOLE = 4 * BLOCK  # characters of an object
BETWEEN_VALUES = re.compile(r"[\s\[\],\ufeff]*")
BETWEEN_PARTS = re.compile(r"[\s,:]*")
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
        return _Documents(text).values()
    text.seek(0)
    if len(text.readline(HELD_WHOLE)) == HELD_WHOLE:
        return _Documents(text).values()
    first, second, *_ = [*islice(filter(None, map(str.strip, lines_of(text))), 2), "", ""]
    # An indented object goes on with a quoted name; pages may follow each other on one line.
    is_documents = first == "{" or second[:1] in ("", '"')
    return _Documents(text).values() if is_documents else _from_lines(text)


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


class LongList:
    """A wrapped list, which waits in a file while the rest of its object is read."""

    def __init__(self, values: Iterable[Any], file: IO[bytes]) -> None:
        self._file, self._length = file, 0
        for value in values:
            pickle.dump(value, file)
            self._length += 1

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._length))


class _Documents:
    """Arrays, arrays of arrays and single objects, any number of them in a row."""

    def __init__(self, text: IO[str]) -> None:
        text.seek(0)
        self._text, self._decoder = text, json.JSONDecoder()
        self._buffer, self._position, self._line, self._passed = "", 0, 1, 0

    def values(self) -> Iterator[tuple[int, Any]]:
        depth = 0
        while True:
            gap = self._skip(BETWEEN_VALUES)
            depth += gap.count("[") - gap.count("]")
            if not (self._next() or depth):
                return
            with ExitStack() as files:
                yield self._line, self._object(files) if self._next() == "{" else self._value()

    def _object(self, files: ExitStack) -> Any:
        with suppress(_NotWhole):
            return self._value(HELD_WHOLE)
        found, size = {}, 0
        for name in self._parts("}"):
            self._skip(BETWEEN_PARTS)
            if name in WRAPPERS and self._next() == "[":
                file = files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                found[name] = LongList(self._parts("]"), file)
            else:
                start = self._passed
                found[str(name)] = self._value()
                size += self._passed - start
            if size > limits.IMPORT_ROW_LENGTH or len(found) > limits.IMPORT_COLUMNS:
                raise too_large(self._line)
        return found

    def _parts(self, end: str) -> Iterator[Any]:
        """The values of the array, or the names of the object, that starts here."""
        self._position += 1
        self._skip(BETWEEN_PARTS)
        while self._next() != end:
            yield self._value()
            self._skip(BETWEEN_PARTS)
        self._position += 1

    def _value(self, most: float = math.inf) -> Any:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                waiting = self._buffer[self._position :]
                if len(waiting) >= most:
                    raise _NotWhole from None
                # The value may only be cut off by the buffer's end.
                if is_too_large(waiting) or not self._read_more():
                    raise _fault(error, self._position, self._line) from error
            except (ValueError, RecursionError) as error:
                fault = f"The JSON at line {self._line} is too deep or too large."
                raise UnreadableFile(fault) from error
            else:
                # So may a number, and still be one.
                if len(self._buffer) - end > 2 or not self._read_more():
                    self._advance(end)
                    return value

    def _next(self) -> str:
        return self._buffer[self._position : self._position + 1]

    def _skip(self, between: re.Pattern[str]) -> str:
        """Gives the brackets that it passed."""
        passed = ""
        while True:
            gap = between.match(self._buffer, self._position)[0]  # type: ignore[index]
            self._advance(self._position + len(gap))
            passed += gap.strip()
            if self._next() or not self._read_more():
                return passed

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._passed += position - self._position
        self._position = position

    def _read_more(self) -> bool:
        """Doubles what is waiting, which keeps retries linear."""
        if more := self._text.read(max(BLOCK, len(self._buffer) - self._position)):
            self._buffer, self._position = self._buffer[self._position :] + more, 0
        return bool(more)


class _NotWhole(Exception):
    pass


def _fault(error: json.JSONDecodeError, start: int, line: int) -> UnreadableFile:
    # A value that the buffer cuts off fails within a token's length of the end.
    is_cut = len(error.doc) - error.pos < 10 or error.msg.startswith("Unterminated")
    if is_cut and is_too_large(error.doc[start:]):
        return too_large(line)
    if error.pos == len(error.doc) or error.msg.startswith("Unterminated"):
        return UnreadableFile(f"The JSON is cut short after line {line}.")
    line += error.doc.count("\n", start, error.pos)
    return UnreadableFile(f"Line {line} is not valid JSON: {error.msg}.")
