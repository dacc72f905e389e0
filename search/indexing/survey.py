"""Fit a layout to the data: find what is common enough to deserve a set of its own."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, chain
from typing import Any

import numpy as np

from search.documents import Document
from search.indexing import phrases, terms
from search.indexing.layout import Layout, chunk_terms
from search.text.words import chunks, stem

SAMPLE = 2_048
SAMPLED_LENGTH = 20_000
FEWEST_ROWS = 4
LEAD_RARITY = 400
"""A lead is common if one row in this many has it."""
PHRASE_RARITY = (128, 48, 48)
"""The same, for phrases of two, three and four words."""
LARGE_RARITY = 32
"""The same, for a set to be kept for each text apart."""
MOST_LEAD_WORDS = 7


def sample(pks: Sequence[Any]) -> Sequence[Any]:
    return pks[:: len(pks) // SAMPLE + 1]


def first_layout(size: int, documents: Sequence[Document]) -> Layout:
    """What has to be settled before the texts are read, from a sample of them."""
    texts = [document.text[:SAMPLED_LENGTH] for document in documents]
    return Layout(size, _common_leads(texts), phrases.Phrases(_common_phrases(texts)))


def final_layout(layout: Layout, sizes: Mapping[str, int]) -> Layout:
    """What can wait until the size of every word's set is known."""
    listed = sorted(filter(terms.is_listed, sizes))
    forms: Counter[str] = Counter()
    rows: Counter[str] = Counter()
    for term in listed:
        if term[1:3] == "1:":
            forms[base := term[:3] + stem(term[3:])] += 1
            rows[base] += sizes[term]
    prefixes = dict(_heavy_prefixes(listed, sizes, layout.largest_set))
    at_most = chain(
        sizes.items(),
        ((terms.inflections(base), count) for base, count in rows.items()),
        ((terms.prefix(start), count) for start, count in prefixes.items()),
    )
    least = max(layout.size // LARGE_RARITY, layout.largest_set)
    return replace(
        layout,
        prefixes=frozenset(prefixes),
        stems=frozenset(b for b in rows if rows[b] > layout.largest_set and forms[b] > 1),
        large=frozenset(t for t, count in at_most if count > least and terms.is_of_any_text(t)),
    )


def words(sizes: Mapping[str, int]) -> dict[str, int]:
    return {term[3:]: size for term, size in sizes.items() if term.startswith(terms.WORD)}


class _AnyLead:
    def __contains__(self, lead: object) -> bool:
        return len(text := str(lead)) < terms.LONGEST - 2 and text.count(".") < MOST_LEAD_WORDS


def _common_leads(texts: list[str]) -> frozenset[str]:
    any_lead = _AnyLead()
    of_chunk = cache(lambda chunk: chunk_terms(chunk, any_lead))
    rows: Counter[str] = Counter()
    for text in texts:
        rows.update(set(chain.from_iterable(map(of_chunk, set(chunks(text))))))
    least = max(FEWEST_ROWS, len(texts) // LEAD_RARITY)
    common = (term.partition(":")[2] for term, count in rows.items() if count >= least)
    return frozenset(lead for lead in common if lead in any_lead)


def _common_phrases(texts: list[str]) -> Iterator[str]:
    pieces = [chunks(text) for text in texts]
    distinct = set().union(*pieces)
    spelt = {phrases.code(word): word for chunk in distinct for word in phrases.words_of(chunk)}
    of_chunk = cache(phrases.chunk_codes)
    codes = [b"".join(map(of_chunk, each)) + phrases.BREAK for each in pieces]
    stream = phrases.as_stream(b"".join(codes))
    rows = np.arange(len(codes)).repeat([len(each) // 8 for each in codes])
    ends = np.flatnonzero(stream)
    hashes = stream[ends]
    for length, rarity in enumerate(PHRASE_RARITY, 2):
        going_on = stream[ends + 1] != 0
        ends = ends[going_on] + 1
        hashes = phrases.extend(hashes[going_on], stream[ends])
        _, firsts, which = np.unique(hashes, return_index=True, return_inverse=True)
        once_a_row = np.unique(which * SAMPLE + rows[ends], return_counts=True)[0] // SAMPLE
        common = np.bincount(once_a_row) >= max(4 * FEWEST_ROWS, len(texts) // rarity)
        for end in ends[firsts[common]].tolist():
            yield " ".join(spelt[code] for code in stream[end - length + 1 : end + 1].tolist())
        ends, hashes = ends[common[which]], hashes[common[which]]


def _heavy_prefixes(
    listed: list[str], sizes: Mapping[str, int], largest_set: int
) -> Iterator[tuple[str, int]]:
    """The prefixes that take long to gather, each with the sum of its sets' sizes."""
    # Gathering costs a step for each row of a small set, and a few for each set of any size.
    rows = (sizes[term] if sizes[term] <= largest_set else largest_set // 16 for term in listed)
    costs = [0, *accumulate(count + 4 for count in rows)]
    sums = [0, *accumulate(map(sizes.__getitem__, listed))]

    def explore(low: int, high: int, length: int) -> Iterator[tuple[str, int]]:
        while low < high:
            start = listed[low][:length]
            whole = len(start) < length
            end = low + 1 if whole else bisect_left(listed, f"{start}\U0010ffff", low, high)
            if end - low > 1 and costs[end] - costs[low] > 2 * largest_set:
                if length > terms.last_word_start(listed[low]):
                    yield start, sums[end] - sums[low]
                yield from explore(low, end, length + 1)
            low = end

    return explore(0, len(listed), 1)
