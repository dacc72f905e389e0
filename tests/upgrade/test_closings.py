"""The migration that fills closings in from what was stored before there were any."""

from datetime import UTC, datetime
from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

from tests.transfer.conftest import jsonl, load  # noqa: F401
from tracker.models import BulkEdit, Item

migration = import_module("tracker.migrations.0008_fill_closings_and_mentions")


def on(day):
    return datetime(2024, 1, day, tzinfo=UTC)


def test_it_goes_by_history_and_never_guesses_a_date(ada, jeff, make_item, load):  # noqa: F811
    def change(item, day, new, actor, **more):
        item.changes.create(field="status", new=new, actor=actor, created=on(day), **more)

    originals = [{"resolution": "Won't Fix"}, {"status": "Duplicate"}, {}, {}]
    load(
        jsonl(
            *(
                {"title": f"In {n}", "status": "closed", "original": o}
                for n, o in enumerate(originals)
            )
        )
    )
    Item.objects.update(resolution="")
    change(Item.objects.get(number=4), 9, "closed", None)
    twice, undone = (
        make_item("Twice", status="closed"),
        BulkEdit.objects.create(fields={}, chosen=1, restored=1),
    )
    for day, new, actor in ((1, "closed", ada), (2, "open", ada), (3, "closed", jeff)):
        change(twice, day, new, actor)
    change(twice, 4, "open", ada, bulk_edit=undone)
    change(twice, 5, "closed", ada, bulk_edit=undone)
    change(
        make_item("Copy", status="closed", duplicate_of=twice, description="WEB-5 @ada"),
        6,
        "closed",
        ada,
    )
    change(make_item("Reopened"), 7, "closed", ada)

    for fill in (migration.fill_closings, migration.fill_mentions):
        fill(apps, SimpleNamespace(connection=connection))
    assert list(Item.objects.order_by("number").values_list("resolution", "closed", "closer")) == [
        ("wontfix", None, None),
        ("duplicate", None, None),
        ("", None, None),
        ("", None, None),
        ("done", on(3), jeff.pk),
        ("duplicate", on(6), ada.pk),
        ("", None, None),
    ]
    assert sorted(map(str, Item.objects.get(title="Copy").mentions.all())) == ["@ada", "WEB-5"]
