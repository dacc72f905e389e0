"""A segment: the texts of some rows, as one array of numbered words. It never changes.

A *form* is a word in lower case, followed by a tab and its spelling where that shows its parts.
A word in another language than English always has its spelling, and its stems there follow that.
Forms are numbered in alphabetical order. Form 0 is the break that ends each value and text.
Texts are numbered field by field: every row's title, then every row's second text, and so on.

    rows        the row numbers, ascending
    digests     for each field and row, a hash of the text, or 0 if the segment lacks that text
    words       a break, then each word of each text: its form's number, times two, plus one if
                it continues the token before it
    starts      where each text starts in `words`
    forms       the vocabulary of forms
    terms       the vocabulary of words, runs of their parts, and stems
    uses        for each term, the forms that have it, times four, plus AT_START and AT_END

`with_postings` derives the rest, so only those need to be stored and sent.

    word_forms  `words` as plain forms, in the smallest type that holds them; kept in its place
    joins       a bit for each word, set if it continues the token before it
    positions   for each form, where it is in `words`
    text_starts a bit for each word, set where a text starts, with a running count of them
    postings    for each field and term, the places in `rows` of the rows that have it there
    form_terms  for each form, its terms: a hash of the word times eight, plus IS_STEM, AT_START
                and AT_END
    form_signs  for each form, a bit for each of those hashes, to rule most forms out at a glance
    compounds   see compounds.py
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from secrets import token_hex
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from search.arrays import Integers, Mask, distinct, edges_of, ranges
from search.memo import Memo
from search.store.disk.mapped import MappedFile, runs_of
from search.store.disk.packing import Arrays
from search.store.redis import terms
from search.store.segments import compounds
from search.store.segments.vocabulary import Vocabulary
from search.text.folding import bare
from search.text.patterns import Pattern
from search.text.words import VALUE_BREAK, runs

MOST_ROWS = 1 << 16
AT_START, AT_END, IS_STEM = 1, 2, 4
BEFORE_STEM = "\x03"
REMEMBERED = 64
READ_COST = 150
"""Reading one more form's positions takes as long as checking so many."""

Forms = range | Integers
"""Numbers of forms, ascending."""


class SegmentInfo(NamedTuple):
    name: str
    size: int
    """In bytes, without its postings."""
    first_row: int
    last_row: int

    @classmethod
    def of(cls, name: str, arrays: Arrays) -> SegmentInfo:
        size = sum(each.nbytes for each in arrays.values())
        return cls(name, size, arrays["rows"].item(0), arrays["rows"].item(-1))

    @classmethod
    def of_edit(cls, arrays: Arrays) -> SegmentInfo:
        return cls.of(f"edit-{token_hex(6)}", arrays)


class Located(NamedTuple):
    """Some texts in one segment."""

    segment: Segment
    fields: Integers
    asked: Integers
    """Where each one's row is among those asked about."""
    places: Integers
    """Where each one's row is in the segment."""


def with_postings(stored: Arrays) -> Arrays:
    forms, starts = stored["words"] >> 1, stored["starts"]
    position_edges = edges_of(np.bincount(forms, minlength=len(stored["forms_edges"]) - 1))
    keys = forms.astype(np.uint64)
    keys <<= 32
    keys |= np.arange(len(keys), dtype=np.uint32)
    keys.sort()
    positions = keys.astype(np.uint32)
    del keys

    fields, size = stored["digests"].shape
    uses, term_count = stored["uses"] >> 2, len(stored["uses_edges"]) - 1
    term_of_use = np.arange(term_count).repeat(np.diff(stored["uses_edges"]))
    postings, counts = [], []
    for field in range(fields):
        edges = starts[field * size : (field + 1) * size + 1]
        places = np.arange(size, dtype=np.uint16).repeat(np.diff(edges))
        pairs = distinct(forms[edges[0] : edges[-1]].astype(np.int64) << 16 | places)
        of_form = np.bincount(pairs >> 16, minlength=len(position_edges))
        found = pairs.astype(np.uint16).take(ranges(edges_of(of_form)[uses], of_form[uses]))
        pairs = distinct((term_of_use << 16).repeat(of_form[uses]) | found)
        postings.append(pairs.astype(np.uint16))
        counts.append(np.bincount(pairs >> 16, minlength=term_count))
    vocabulary = Vocabulary(stored, "terms")
    words = (name[len(terms.WORD) :] for name in vocabulary.strings(range(term_count)))
    hashes = np.fromiter(map(hash_of, words), np.uint32).take(term_of_use)
    is_stem = term_of_use >= vocabulary.find(terms.STEM, prefix=True).start
    flags = stored["uses"] & 3 | is_stem * np.uint32(IS_STEM)
    form_terms = (hashes << 3 | flags).take(uses.argsort(kind="stable"))
    form_signs = np.zeros(len(position_edges) - 1, np.uint32)
    np.bitwise_or.at(form_signs, uses, sign_of(hashes))
    marks = np.zeros((len(forms) // 64 + 1) * 64, bool)
    marks[starts[:-1]] = True
    text_starts = np.packbits(marks, bitorder="little").view("<u8")
    return {  # The arrays that are mapped come first, so that few pages of the others are.
        "text_starts": text_starts,
        "text_starts_edges": edges_of(np.bitwise_count(text_starts)),
        "positions_edges": position_edges,
        "form_signs": form_signs,
        "form_terms": form_terms,
        "form_terms_edges": edges_of(np.bincount(uses, minlength=len(position_edges) - 1)),
        "forms_heads": stored["forms_heads"],
        "terms_heads": stored["terms_heads"],
        "joins": np.packbits(stored["words"] & 1, bitorder="little"),
        "word_forms": forms.astype(np.min_scalar_type(len(position_edges))),
        **{name: each for name, each in stored.items() if name != "words"},
        "positions": positions,
        "postings": np.concatenate(postings),
        "postings_edges": edges_of(np.concatenate(counts)),
        **compounds.to_arrays(Vocabulary(stored, "forms"), forms),
    }


def hash_of(word: str) -> int:
    return crc32(word.encode()) >> 3


def sign_of(hashes: Integers) -> Integers:
    return np.uint32(1) << (hashes & 31).astype(np.uint32)


class Segment:
    def __init__(self, source: Arrays | MappedFile) -> None:
        self.file = source if isinstance(source, MappedFile) else None
        self.rows, self.digests = source["rows"], source["digests"]
        self.fields = range(len(self.digests))
        self._words, self._joins = source["word_forms"], source["joins"]
        self._starts = source["starts"]
        self._text_starts, self._texts_before = source["text_starts"], source["text_starts_edges"]
        self.forms, self.terms = Vocabulary(source, "forms"), Vocabulary(source, "terms")
        self._uses, self._uses_edges = runs_of(source, "uses"), runs_of(source, "uses_edges")
        self._positions = runs_of(source, "positions")
        self._positions_edges = source["positions_edges"]
        self._postings = runs_of(source, "postings")
        self._postings_edges = runs_of(source, "postings_edges")
        self._form_terms, self._form_terms_edges = source["form_terms"], source["form_terms_edges"]
        self._form_signs = source["form_signs"]
        self.compounds = compounds.Compounds(source)
        self._remember = Memo(REMEMBERED)

    @cached_property
    def foreign_stems(self) -> dict[str, str]:
        """For each language besides English, the terms of its stems, each on a line."""
        names = self.terms.strings(self.terms.find(terms.LANGUAGE, prefix=True))
        return {
            code: self.terms.lines(self.terms.find(f"{terms.STEM}{code}:", prefix=True))
            for code in (name.removeprefix(terms.LANGUAGE) for name in names)
        }

    @cached_property
    def is_foreign(self) -> Mask:
        """For each field and row, whether it has a word in another language than English."""
        found = self.with_terms([(terms.LANGUAGE, True)], self.fields)
        return np.zeros(self.digests.shape, bool) if found is None else found

    def lengths(self) -> Integers:
        """For each field and row, how many words the text has."""
        return np.diff(self._starts).astype(np.int32).reshape(self.digests.shape) - 1

    def postings(self, field: int, numbers: range) -> tuple[Integers, Integers]:
        """The places that have each of these terms in a field, end to end, and their edges."""
        shift = field * len(self.terms)
        edges = self._postings_edges[shift + numbers.start : shift + numbers.stop + 1]
        return self._postings[edges[0] : edges[-1]], edges

    def count_postings(self, field: int, numbers: range) -> int:
        first, last = (field * len(self.terms) + each for each in (numbers.start, numbers.stop))
        edges = self._postings_edges
        return edges[last : last + 1].item() - edges[first : first + 1].item()

    def with_terms(self, wanted: Sequence[terms.Wanted], fields: Iterable[int]) -> Mask | None:
        """For each field and row, whether it has any of these."""
        numbers = [
            found for term, prefix in wanted if (found := self.terms.find(term, prefix=prefix))
        ]
        if not numbers:
            return None
        mask = np.zeros(self.digests.shape, bool)
        for field in fields:
            for each in numbers:
                mask[field][self.postings(field, each)[0].astype(np.intp)] = True
        return mask

    def matching(self, pattern: Pattern, fields: Sequence[int]) -> Mask | None:
        """For each field and row, whether it has the pattern. None stands for no match at all."""
        if terms.decide(pattern):
            return self.with_terms(terms.of_word(pattern), fields)
        # Each keystroke repeats the tokens and phrases before the one being typed.
        bits = self._remember(pattern, lambda: self._texts_at(self._occurrences(pattern)))
        if bits is None:
            return None
        mask = np.unpackbits(bits, count=self.digests.size).view(bool).reshape(self.digests.shape)
        if len(fields) < len(self.fields):
            mask[[field for field in self.fields if field not in fields]] = False
        return mask

    def first_words(self, texts: Integers, most: int) -> tuple[Integers, list[int]]:
        """The forms of each text's first words, end to end, and the length of each whole text."""
        starts = self._starts.take(texts).tolist()
        ends = self._starts[1:].take(texts).tolist()
        runs = [self._words[a : min(b - 1, a + most)] for a, b in zip(starts, ends, strict=True)]
        lengths = [end - start - 1 for start, end in zip(starts, ends, strict=True)]
        return np.concatenate(runs, dtype=np.intp), lengths

    def terms_of(self, forms: Integers, signs: np.uint32) -> tuple[Integers, Integers]:
        """The `form_terms` of those forms that have any of these signs, each with its place."""
        places = (self._form_signs.take(forms) & signs != 0).nonzero()[0]
        forms = forms.take(places)
        starts = self._form_terms_edges.take(forms).astype(np.intp)
        counts = self._form_terms_edges[1:].take(forms) - starts
        return self._form_terms.take(ranges(starts, counts)), places.repeat(counts)

    def tokens(self, texts: Integers) -> Iterator[list[bytes]]:
        """Each of these texts as its tokens, spelt as `tidy` gives them."""
        starts = self._starts.take(texts).astype(np.int64)
        lengths = self._starts.take(texts + 1) - starts - 1
        positions = ranges(starts, lengths)
        words = self._words.take(positions).astype(np.intp) << 1 | self._are_joined(positions)
        used, which = np.unique(words, return_inverse=True)
        spellings = (form.rpartition("\t")[2] or VALUE_BREAK for form in self.forms.take(used >> 1))
        joints = np.where(used & 1, ".", " ").tolist()
        pieces = np.array([*map(str.__add__, joints, spellings)], object).take(which).tolist()
        for start, end in pairwise(edges_of(lengths).tolist()):
            yield "".join(pieces[start:end]).encode().split()

    def _occurrences(self, pattern: Pattern) -> Integers:
        """Start where the rarest word is, and look at its neighbours."""
        whole = pattern.words[: len(pattern.words) - pattern.prefix] if pattern.phrase else ()
        if not self.compounds.may_have(whole):
            return np.zeros(0, np.intp)
        slots = []
        for place in range(len(pattern.words)):
            if not len(forms := self._forms(pattern, place)):
                return np.zeros(0, np.intp)
            slots.append((self._cost(forms), place, forms))
        (_, anchor, forms), *others = sorted(slots, key=lambda slot: slot[0])
        found = self._positions_of(forms)
        for _, place, forms in others:
            words = self._words.take(found + (place - anchor), mode="clip")
            if not len(found := found.compress(self._among(words, forms))):
                return found
        for place in () if pattern.phrase else range(1, len(slots)):
            found = found.compress(self._are_joined(found + (place - anchor)))
        return found

    def _among(self, words: Integers, forms: Forms) -> Mask:
        if isinstance(forms, range):
            return words - forms.start < len(forms)  # Those below wrap around.
        table = np.zeros(len(self.forms), bool)
        table[forms] = True
        return table.take(words)

    def _are_joined(self, positions: Integers) -> Mask:
        return self._joins.take(positions >> 3) >> (positions & 7) & 1 != 0

    def _texts_at(self, positions: Integers) -> NDArray[np.uint8] | None:
        """A bit for each text, if there are any."""
        if not len(positions):
            return None
        blocks = positions >> 6
        begun = self._text_starts.take(blocks) << (63 - (positions & 63)).view(np.uint64)
        mask = np.zeros(self.digests.size + 1, bool)
        mask[self._texts_before.take(blocks).astype(np.intp) + np.bitwise_count(begun)] = True
        return np.packbits(mask[1:])

    def _forms(self, pattern: Pattern, place: int) -> Forms:
        """Those that one word of a pattern accepts. Only a token's ends may be parts of words."""
        word, last = pattern.words[place], len(pattern.words) - 1
        growing = pattern.prefix and place == last
        if growing and last:
            return self.forms.find(word, prefix=True)
        if pattern.phrase or 0 < place < last:
            return self.forms.between(word, f"{word}\n")
        needed = AT_END * (place < last) | AT_START * (place > 0)
        numbers = self.terms.find(terms.word(word))
        edges = self._uses_edges[numbers.start : numbers.stop + 1]
        uses = self._uses[edges[0] : edges[-1]]
        forms = distinct(uses.compress(uses & needed == needed) >> 2)
        if len(word) < terms.LONGEST:
            return range(forms.item(), forms.item() + 1) if len(forms) == 1 else forms
        return forms[[_has_run(form, word, needed, growing) for form in self.forms.take(forms)]]

    def _cost(self, forms: Forms) -> int:
        """Of starting from their positions."""
        edges = self._positions_edges
        if isinstance(forms, range):
            return edges.item(forms.stop) - edges.item(forms.start)
        return int((edges.take(forms + 1) - edges.take(forms)).sum()) + READ_COST * len(forms)

    def _positions_of(self, forms: Forms) -> Integers:
        edges = self._positions_edges
        if isinstance(forms, range):
            return self._positions[edges[forms.start] : edges[forms.stop]].astype(np.intp)
        runs = map(slice, edges.take(forms).tolist(), edges.take(forms + 1).tolist())
        return np.concatenate([self._positions[run] for run in runs], dtype=np.intp)


def parts(spelling: str) -> list[tuple[str, int]]:
    """Each run of a word's parts, in lower case, with whether it is at the word's start and end."""
    spelling = bare(spelling.partition(BEFORE_STEM)[0])
    lowered, length = spelling.lower(), len(spelling)
    return [
        (lowered[start:end], (0 if start else AT_START) | (0 if end < length else AT_END))
        for start, end in runs(spelling)
    ]


def _has_run(form: str, word: str, needed: int, growing: bool) -> bool:
    return any(
        where & needed == needed and (run.startswith(word) if growing else run == word)
        for run, where in parts(form.rpartition("\t")[2])
    )
