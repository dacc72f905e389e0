import pytest

from search import schema, signals, upkeep
from search.indexing import documents
from search.searcher import Searcher
from tests.search.toys import indexes as toys
from tracker.models import Item
from tracker.search_index import searcher_for

# Every test in the suite builds each registered index, so these are registered only on demand.
for toy in (toys.hotels, toys.cities, toys.books, toys.vouchers):
    signals.watch(schema.indexes.pop(toy.name))


@pytest.fixture
def toy_searcher(monkeypatch):
    def register(index):
        monkeypatch.setitem(schema.indexes, index.name, index)
        upkeep.bring_up_to_date()
        return Searcher(index)

    return register


@pytest.fixture
def texts_read(monkeypatch):
    """The name of each text that is read from SQL, once for each row."""
    read, original = [], documents.read_texts

    def read_texts(index, keys, texts):
        read.extend(text.name for text in texts for _ in keys)
        return original(index, keys, texts)

    monkeypatch.setattr(documents, "read_texts", read_texts)
    return read


@pytest.fixture
def searcher():
    return searcher_for(None)


@pytest.fixture
def titles(searcher):
    """The titles of a query's matches, in order."""

    def titles(query, searcher=searcher):
        pks = searcher.search(query, limit=None).pks
        found = dict(Item.objects.values_list("pk", "title"))
        return [found[pk] for pk in pks]

    return titles
