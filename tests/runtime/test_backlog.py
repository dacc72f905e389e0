from django.db import transaction

from search.indexing import documents, sync
from search.models import PendingChange
from search.searcher import Searcher
from tracker.models import Item
from tracker.search_index import item_index


def test_a_row_that_changed_many_times_is_read_once(project, monkeypatch):
    size = sync.BATCH + 50
    Item.objects.bulk_create(Item(project=project, number=n + 1, title="Old") for n in range(size))
    read, load = [], documents.read_values
    monkeypatch.setattr(
        documents,
        "read_values",
        lambda index, keys, fields: read.extend(keys) or load(index, keys, fields),
    )
    with transaction.atomic():
        for change in ({"status": "qa"}, {"priority": "low"}, {"title": "New"}):
            Item.objects.update(**change)
    assert Searcher(item_index).count("status:qa priority:low new") == size
    assert len(read) == size
    assert not PendingChange.objects.exists()
