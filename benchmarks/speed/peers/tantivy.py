"""Tantivy in this process: one segment, BM25, short prefixes indexed, fast fields for facets."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tantivy import Document, Index, Occur, Query, Schema, SchemaBuilder, Searcher

from benchmarks.speed.builds import bytes_in
from benchmarks.speed.entries import Entry, Terms
from benchmarks.speed.peers.base import FACET_SIZE, PAGE, Answer, Ask, Question, Word
from tracker.search_index import FACETS

TEXTS = [scope + kind for scope in ("", "title_") for kind in Terms._fields]
TITLE_BOOST = 4
HEAP = 4_000_000_000  # Nearly the most that a thread may have. A full heap starts a new segment.


def _detail(field: str) -> str:
    return "freq" if field.endswith("stems") else "basic"


def _schema() -> Schema:
    schema = SchemaBuilder().add_unsigned_field("pk", fast=True)
    for name in TEXTS:
        schema.add_text_field(name, tokenizer_name="whitespace", index_option=_detail(name))
    for name in FACETS:
        schema.add_text_field(name, fast=True, tokenizer_name="raw", index_option="basic")
    return schema.build()


SCHEMA = _schema()


def build(folder: Path, entries: Iterable[Entry]) -> int:
    writer = Index(SCHEMA, str(folder)).writer(HEAP, num_threads=1)
    for entry in entries:
        texts = dict(zip(TEXTS, (*entry.text, *entry.title), strict=True))
        writer.add_document(Document.from_dict({"pk": entry.pk} | texts | entry.values, SCHEMA))
    writer.commit()
    writer.wait_merging_threads()
    return bytes_in(folder)


@contextmanager
def opened(folder: Path) -> Iterator[Ask]:
    searcher = Index.open(str(folder)).searcher()
    if searcher.num_segments != 1:
        raise RuntimeError(f"Tantivy made {searcher.num_segments} segments, and is best with one.")
    yield partial(_ask, searcher)


def _ask(searcher: Searcher, question: Question) -> Answer:
    fixed = [(Occur.Must, _word(word)) for word in question.words]
    fixed.append((Occur.MustNot, _term("project", question.hidden_project)))

    def filtered(filters: dict[str, str]) -> list[tuple[Occur, Query]]:
        return fixed + [(Occur.Must, _term(*each)) for each in filters.items()]

    in_title = (Query.boost_query(_word(word, "title_"), TITLE_BOOST) for word in question.words)
    ranked = filtered(question.filters) + [(Occur.Should, each) for each in in_title]
    found = searcher.search(Query.boolean_query(ranked), PAGE)
    pks = searcher.fast_field_values("pk", [address for _, address in found.hits])
    facets = {}
    for fields, filters in question.countings():
        sizes = {"size": FACET_SIZE, "segment_size": FACET_SIZE}
        wanted = {field: {"terms": {"field": field, **sizes}} for field in fields}
        counted = searcher.aggregate(Query.boolean_query(filtered(filters)), wanted)
        for field, values in counted.items():
            facets[field] = [(each["key"], each["doc_count"]) for each in values["buckets"]]
    return Answer(found.count, pks, facets)


def _word(word: Word, scope: str = "") -> Query:
    either = [_term(f"{scope}stems", each) for each in word.stems]
    if word.short_prefix:
        either.append(_term(f"{scope}prefixes", word.prefix))
    elif word.long_prefix:
        # A regex is ten times slower, and `phrase_prefix_query` stops at 50 words.
        field = f"{scope}words"
        either.append(Query.fuzzy_term_query(SCHEMA, field, word.prefix, distance=0, prefix=True))
    if len(either) == 1:
        return either[0]
    return Query.boolean_query([(Occur.Should, each) for each in either])


def _term(field: str, value: str) -> Query:
    return Query.term_query(SCHEMA, field, value, _detail(field))
