"""What Redis keeps of each row: to know which sets to take it out of, and to check phrases."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import orjson
from zstandard import ZstdCompressor, ZstdDecompressor

from search.documents import Document, Row


class Record(NamedTuple):
    number: int
    document: Document


def pack(records: Iterable[Record]) -> dict[str, bytes]:
    compress = ZstdCompressor(level=1).compress
    return {
        str(row.key): compress(orjson.dumps([number, *row]) + b"\n" + text.encode())
        for number, (row, text) in records
    }


def unpack(packed: Iterable[bytes | None]) -> Iterator[Record]:
    decompress = ZstdDecompressor().decompress
    for each in filter(None, packed):
        head, _, text = decompress(each).partition(b"\n")
        number, *row = orjson.loads(head)
        yield Record(number, Document(Row(*row), text.decode()))
