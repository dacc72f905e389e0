"""Finds the files to import, unpacks them within the limits, and opens them as text."""

import gzip
import io
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import chardet

from tracker import limits
from tracker.importers.report import UnreadableFile

SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".gz"}
BLOCK = 1 << 20
# Other one-byte code pages cannot be told from cp1252 by a few accents, and add wrong guesses.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp932", "cp949", "gb18030"),
]


def find(paths: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    """Each file with its name in the report. A folder gives every export below it."""
    for path in paths:
        if not path.is_dir():
            yield path.name, path
            continue
        found = [
            (str(each.relative_to(path)), each)
            for each in sorted(path.rglob("*"))
            # Archives from macOS and open workbooks leave hidden twins beside real files.
            if each.suffix.lower() in SUFFIXES and each.is_file() and each.name[0] not in ".~"
        ]
        if not found:
            raise UnreadableFile(f"{path}: the folder holds no JSON, CSV or xlsx file.")
        yield from found


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The file's plain bytes, which readers can go through more than once."""
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        if not file.seekable():
            piped, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(piped, file)
        size = size_of(file)
        check_size(size, size)
        if starts_with(file, b"\x1f\x8b"):
            packed, file = file, stack.enter_context(tempfile.TemporaryFile())
            _gunzip(packed, file)
        yield file


def check_size(plain: int, packed: int) -> None:
    if plain > limits.IMPORT_BYTES:
        raise UnreadableFile(f"It is larger than {limits.IMPORT_BYTES >> 20:,} MB. Split it.")
    if plain > max(limits.IMPORT_FREE_BYTES, packed * limits.IMPORT_PACKING):
        raise UnreadableFile(
            f"It unpacks to more than {limits.IMPORT_PACKING} times its size, which is the limit."
        )


def size_of(file: IO[bytes]) -> int:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return size


def starts_with(file: IO[bytes], *signatures: bytes) -> bool:
    file.seek(0)
    head = file.read(8)
    file.seek(0)
    return head.startswith(signatures)


def _gunzip(packed: IO[bytes], plain: IO[bytes]) -> None:
    try:
        with gzip.open(packed) as stream:
            while block := stream.read(BLOCK):
                plain.write(block)
                check_size(plain.tell(), packed.tell())
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UnreadableFile(f"The gzip file is damaged or cut short: {error}.") from error
    plain.seek(0)


def as_text(file: IO[bytes], encoding: str = "") -> io.TextIOWrapper:
    """The file as text, with its line ends as they are."""
    if not encoding:
        # Plain ASCII says nothing about the rest, so the sample is the first block that is not.
        blocks = iter(lambda: file.read(BLOCK) + file.readline(BLOCK), b"")
        sample = next((each for each in blocks if not each.isascii() or b"\0" in each[:4]), b"")
        found = chardet.detect(sample, max_bytes=2 * BLOCK, include_encodings=ENCODINGS)
        encoding = found["encoding"] or "utf-8"
        file.seek(0)
    return io.TextIOWrapper(file, encoding, newline="")


def lines_of(text: IO[str]) -> Iterator[str]:
    """Every line from the start, refusing one too long to hold before it is all in memory."""
    text.seek(0)
    lines = iter(lambda: text.readline(limits.IMPORT_ROW_LENGTH + 1), "")
    for number, line in enumerate(lines, 1):
        if len(line) > limits.IMPORT_ROW_LENGTH:
            raise too_long(number)
        yield line.removeprefix("\ufeff") if number == 1 else line


def too_long(line: int) -> UnreadableFile:
    return UnreadableFile(
        f"The row at line {line} has more than {limits.IMPORT_ROW_LENGTH:,} characters,"
        " which is the limit."
    )
