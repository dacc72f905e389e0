"""Turn texts into a segment. store/segments/segment.py describes its arrays."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, count, islice
from pathlib import Path
from zlib import crc32

import numpy as np
from more_itertools import sliced
from xxhash import xxh3_64_intdigest

from search.arrays import Integers, distinct, edges_of, ranges
from search.store.disk import mapped, packing
from search.store.disk.packing import Arrays
from search.store.redis.terms import LANGUAGE, LONGEST, STEM, WORD
from search.store.segments import vocabulary
from search.store.segments.segment import (
    AT_END,
    AT_START,
    BEFORE_STEM,
    Located,
    SegmentInfo,
    parts,
    with_postings,
)
from search.store.segments.vocabulary import Vocabulary
from search.text.folding import bare, spelt_out
from search.text.languages import Content, sentences
from search.text.stems import as_written, foreign_stems, language_of, stem
from search.text.variants import starts_like_no_hash
from search.text.words import VALUE_BREAK, chunks, tidy

RowTexts = tuple[int, Mapping[int, Content]]
"""A row's number, and some of its texts by their places among the index's."""

HEAVY = 3_000_000
FORMS_AT_ONCE = 10_000
_BREAK = VALUE_BREAK.strip().encode()
_NEXT_CHUNK = b"\x02"
_AFTER_LANGUAGES = b"\x04"
_TIDY_WORD = re.compile(r"[^ .]+")


def digest(text: Content) -> int:
    seed = crc32(" ".join(text.languages).encode()) if text.languages else 0
    return xxh3_64_intdigest(text.utf8, seed) or 1


def volume(row: RowTexts) -> int:
    return sum(len(text.utf8) for text in row[1].values())


def is_heavy(rows: Sequence[RowTexts]) -> bool:
    """Whether analysing these is worth a process of its own."""
    return sum(map(volume, rows)) > HEAVY


def analyse(rows: Sequence[RowTexts], fields: int) -> Arrays:
    """Of one row or more, in ascending order."""
    texts = [own.get(field) for field in range(fields) for _, own in rows]
    digests = np.array([0 if text is None else digest(text) for text in texts], np.uint64)
    numbers = np.array([number for number, _ in rows])
    pieces = (_chunks(text) if text and text.utf8 else () for text in texts)
    return _segment(numbers, digests.reshape(fields, -1), pieces, _tokens)


def analyse_to_file(rows: Sequence[RowTexts], fields: int, path: Path) -> tuple[SegmentInfo, bytes]:
    """Also gives the segment compressed, for other machines."""
    segment = analyse(rows, fields)
    mapped.write(path, with_postings(segment))
    return SegmentInfo.of(path.name, segment), packing.compress(segment)


def gather(rows: Integers, fields: int, located: Iterable[Located]) -> Arrays:
    """Texts that other segments have, of these rows."""
    digests = np.zeros((fields, len(rows)), np.uint64)
    tokens: dict[int, list[bytes]] = {}
    for segment, own_fields, asked, places in located:
        digests[own_fields, asked] = segment.digests[own_fields, places]
        found = segment.tokens(own_fields * len(segment.rows) + places)
        tokens.update(zip((own_fields * len(rows) + asked).tolist(), found, strict=True))
    return _segment(rows, digests, (tokens.pop(text, ()) for text in range(digests.size)), bytes)


def _chunks(text: Content) -> list[bytes]:
    """Each starts with its sentence's languages, if any, since its stems depend on them."""
    if not text.languages:
        return chunks(text.utf8)
    start = " ".join(text.languages).encode() + _AFTER_LANGUAGES
    return [
        start + chunk if sentence.languages else chunk
        for sentence in sentences(text)
        for chunk in chunks(sentence.utf8)
    ]


def _tokens(marked: bytes) -> bytes:
    """Of one of those chunks, with each word followed by its stems in other languages."""
    if marked.isascii() and _AFTER_LANGUAGES[0] not in marked:
        return tidy(marked)
    codes, _, chunk = marked.rpartition(_AFTER_LANGUAGES)
    if chunk == _BREAK:
        return chunk
    languages, written = tuple(codes.decode().split()), as_written(chunk.decode())

    def with_stems(word: re.Match[str]) -> str:
        spelling = written.get(bare(word[0]).lower())
        return BEFORE_STEM.join(
            [word[0], *(foreign_stems(spelling, languages) if spelling else ())]
        )

    return _TIDY_WORD.sub(with_stems, tidy(chunk).decode()).encode()


def _segment(
    rows: Integers,
    digests: Integers,
    texts: Iterable[Iterable[bytes]],
    tokenize: Callable[[bytes], bytes],
) -> Arrays:
    """Chunks repeat, so each is cut into words once. NumPy does the repeating."""
    numbered = defaultdict(count(1).__next__, {_BREAK: 0})
    which, ends = array("I", [0]), [0]
    for pieces in texts:
        which.extend(map(numbered.__getitem__, pieces))
        ends.append(len(which))
        which.append(0)
    tidied = (b" %b " % _NEXT_CHUNK).join([_BREAK, *map(tokenize, islice(numbered, 1, None)), b""])
    del numbered
    forms, words, edges = _words(tidied)
    chosen = np.frombuffer(which, np.uint32)
    lengths = np.diff(edges).take(chosen)
    found = {
        "rows": rows.astype(np.int32),
        "digests": digests,
        "starts": edges_of(lengths)[1:].take(ends),
        "words": words.take(ranges(edges.take(chosen), lengths)),
        **forms,
    }
    known = Vocabulary(forms, "forms")
    some = map(known.strings, sliced(range(1, len(known)), FORMS_AT_ONCE))
    return found | dict(_terms(chain.from_iterable(some)))


def _words(tidied: bytes) -> tuple[Arrays, Integers, Integers]:
    """Of some chunks' tokens: the forms, each chunk's words end to end, and their edges."""
    numbered = defaultdict(count(2).__next__, {_NEXT_CHUNK: 0, _BREAK: 1})
    pieces = tidied.replace(b".", b" .").split()
    which = np.fromiter(map(numbered.__getitem__, pieces), np.int32, len(pieces))
    del pieces
    spellings = list(map(bytes.decode, numbered))[2:]
    del numbered
    own = [_form(each.lstrip(".")) for each in spellings]
    forms = sorted({"", *own})
    number = dict(zip(forms, count(0, 2), strict=False))
    words = [number[form] + (each[0] == ".") for form, each in zip(own, spellings, strict=True)]
    ends = np.flatnonzero(which == 0)
    edges = np.append(0, ends - np.arange(len(ends))).astype(np.int32)
    return (
        vocabulary.to_arrays("forms", forms),
        np.array([0, 0, *words], np.uint32).take(which[which != 0]),
        edges,
    )


def _form(with_stems: str) -> str:
    if with_stems.isascii() and with_stems.isalnum() and with_stems.islower():
        return with_stems
    word, joint, stems = with_stems.partition(BEFORE_STEM)
    lowered = bare(word).lower()
    spelling = (lowered if word == lowered.capitalize() else word) + joint + stems
    return lowered if spelling == lowered else f"{lowered}\t{spelling}"


def _terms(forms: Iterable[str]) -> Arrays:
    """A log may have a million distinct words, so each costs as few Python objects as it can."""
    numbered: defaultdict[str, int] = defaultdict(count().__next__)
    owners, uses = array("I"), array("I")
    for number, form in zip(count(4, 4), forms, strict=False):
        is_plain = form.isascii() and (form.isalpha() or form.isdigit())
        spelling, *foreign = form.rpartition("\t")[2].split(BEFORE_STEM)
        for each in foreign:
            owners.extend([numbered[STEM + each], numbered[LANGUAGE + language_of(each)]])
            uses.extend([number + AT_START + AT_END] * 2)
        for run, where in ((form, AT_START | AT_END),) if is_plain else parts(spelling):
            owners.append(numbered[WORD + run[:LONGEST]])
            uses.append(number + where)
        for start in starts_like_no_hash(form):
            owners.append(numbered[WORD + start])
            uses.append(number + AT_START)
        if not spelling.isascii() and (longer := spelt_out(spelling)) != spelling:
            for run, where in parts(longer):  # Müller is another form of Mueller.
                owners.append(numbered[STEM + stem(run[:LONGEST])])
                uses.append(number + where)
    inflected = [
        (number, STEM + root)
        for term, number in numbered.items()
        if (word := term.removeprefix(WORD)).isalpha() and (root := stem(word)) != word
    ]
    stem_of = np.full(len(numbered), -1, np.int32)
    stem_of[[number for number, _ in inflected]] = [numbered[term] for _, term in inflected]
    names = sorted(numbered)
    places = np.fromiter(map(numbered.pop, names), np.int32).argsort()
    found = vocabulary.to_arrays("terms", names)
    del names, numbered
    stems = stem_of.take(owners)
    terms = places.take(np.append(owners, stems[stems >= 0]))
    pairs = distinct(terms << 32 | np.append(uses, np.compress(stems >= 0, uses)))
    edges = edges_of(np.bincount(pairs >> 32, minlength=len(places)))
    return {**found, "uses": pairs.astype(np.uint32), "uses_edges": edges}
