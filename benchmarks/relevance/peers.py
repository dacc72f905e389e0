"""What Flyswat's ranking is compared with: Tantivy's BM25, and the model alone."""

from typing import Any

import numpy as np
from tantivy import Document, Index, SchemaBuilder

from benchmarks.relevance.tracker import TOP, Tracker
from benchmarks.speed.entries import read_items
from search.matching.context import Context, Session
from search.meaning.similarity import add_nearest
from search.store.columns import EXISTS
from search.text.words import spellings

BOOSTS = {"title": 0.75, "body": 1.0}
"""The best on all the pairs, of 0.25 to 3 for the title. The body is every text."""


class Bm25:
    """Any word, with English stems, as Tantivy's users would search."""

    def __init__(self) -> None:
        schema = SchemaBuilder().add_unsigned_field("pk", fast=True)
        for name in BOOSTS:
            schema.add_text_field(name, tokenizer_name="en_stem")
        self._index = Index(built := schema.build())
        writer = self._index.writer(num_threads=1)
        for pk, _, texts in read_items():
            values = {"pk": pk, "title": texts[0], "body": "\n".join(texts)}
            writer.add_document(Document.from_dict(values, built))
        writer.commit()
        self._index.reload()

    def search(self, text: str) -> list[int]:
        words = " ".join(dict.fromkeys(spellings(text).replace(".", " ").lower().split()))
        query, _ = self._index.parse_query_lenient(words, list(BOOSTS), field_boosts=BOOSTS)
        searcher = self._index.searcher()
        hits = searcher.search(query, TOP + 1).hits
        return searcher.fast_field_values("pk", [address for _, address in hits])


def by_meaning(tracker: Tracker, title: str, text: str = "") -> list[int]:
    def ask(context: Context) -> list[Any]:
        keys, columns = context.reader.keys, context.reader.columns
        rows, similarity = add_nearest(keys, np.zeros(0, int), columns[EXISTS], title, text)
        return columns.keys(rows.take(np.argsort(-similarity)))

    return Session(tracker.viewer, pinned=False).answer(ask)
