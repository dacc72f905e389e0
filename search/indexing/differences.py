"""Which sets of words some rows join and leave when their texts are replaced."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from search.arrays import Integers
from search.indexing import analysis
from search.store.disk.packing import Arrays
from search.store.redis import terms
from search.store.redis.layout import Layout
from search.store.redis.writer import Moves
from search.store.segments.segment import Segment, with_postings
from search.store.segments.texts import Texts


def add_moves(moves: Moves, texts: Texts, layout: Layout, segment: Arrays) -> Integers:
    """Returns how many words each of the segment's rows gains."""
    new = Segment(with_postings(segment))
    rows, replaced = new.rows, new.digests != 0
    gained = (new.lengths() * replaced).sum(axis=0)
    after, before = _sets(new, layout), dict[str, set[int]]()
    if located := list(texts.locate(rows, replaced)):
        old = Segment(with_postings(analysis.gather(rows, len(replaced), located)))
        before, gained = _sets(old, layout), gained - old.lengths().sum(axis=0)
    for term, members in after.items():
        if joining := members.difference(before.get(term, ())):
            moves[term, True] = list(joining)
    unchanged = list(texts.locate(rows, ~replaced)) if before else []
    for term, members in before.items():
        if not (leaving := members.difference(after.get(term, ()))):
            continue
        # A row stays in a set for as long as any of its texts has the term.
        for other, fields, asked, places in unchanged if not terms.is_in_title(term) else ():
            if (has := other.with_terms([terms.contents(term)], {*fields.tolist()})) is not None:
                leaving.difference_update(rows[asked[has[fields, places]]].tolist())
        if leaving:
            moves[term, False] = list(leaving)
    return gained


def _sets(segment: Segment, layout: Layout) -> dict[str, set[int]]:
    found: defaultdict[str, set[int]] = defaultdict(set)
    everything = range(len(segment.terms))
    names = segment.terms.strings(everything)
    for field in segment.fields:
        places, edges = segment.postings(field, everything)
        rows, used = segment.rows.take(places).tolist(), np.flatnonzero(np.diff(edges))
        starts = [*(edges.take(used) - edges[0]).tolist(), len(rows)]
        for number, (start, end) in zip(used.tolist(), pairwise(starts), strict=True):
            name, members = names[number], rows[start:end]
            for term in (name,) if field else (name, terms.in_title(name)):
                for each in (term, *layout.kept_prefixes(term)):
                    found[each].update(members)
    return found
