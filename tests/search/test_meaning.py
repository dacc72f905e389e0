"""Search by meaning, with the real model."""

import threading

import pytest
from django.contrib.auth.models import AnonymousUser

from search import upkeep
from search.meaning import service, similarity, state
from search.meaning.model import Model
from search.models import Embedding
from search.text.prose import prose
from tests.installation import eventually
from tracker.models import Item
from tracker.search_index import item_index, searcher_for

DESCRIBED = "the monthly bill is emailed two times"
TITLES = ["Invoice is sent twice", "Dark theme has poor contrast", "Export fails", "Update gcc"]


@pytest.fixture
def items(make_item):
    return [make_item(title) for title in TITLES]


@pytest.fixture
def made(monkeypatch):
    """The texts that the model has been run on."""
    texts, original = [], Model.vector
    monkeypatch.setattr(
        Model, "vector", lambda self, text: texts.append(text) or original(self, text)
    )
    return texts


def found(query, searcher=None, **options):
    return (searcher or searcher_for(None)).search(query, close=True, **options).pks


def test_other_words_find_an_item_and_nonsense_does_not(items, meaning, searcher):
    meaning()
    assert found(DESCRIBED) == searcher.similar(DESCRIBED) == [items[0].pk]
    assert found(DESCRIBED, meaning=False) == searcher.search(DESCRIBED).pks == []
    assert found(f"{DESCRIBED} is:closed") == found(f"{DESCRIBED} -invoice") == []
    for nonsense in ("xqzv wkrp blorf", "hjkhjk lkjlkj", "recipe for lemon cake", "登录页面很慢"):
        assert found(nonsense) == []


def test_other_languages_go_by_words(make_item, made, meaning, searcher):
    wanted = make_item("Die Rechnungen werden doppelt verschickt")
    others = ["Das Bild wird in der Übersicht nicht angezeigt", "导出报表失败", "Корзина пуста"]
    for title in [*others, TITLES[0]]:
        make_item(title)
    meaning()
    assert found("Kunde bekommt Rechnung doppelt verschickt ") == [wanted.pk]
    assert found("Die Anmeldung wird nicht bestätigt ") == []
    assert searcher.similar("Die Anmeldung wird nicht bestätigt") == []
    assert made == [TITLES[0]]
    wanted.title = "Bills are mailed twice"
    wanted.save()
    meaning()
    assert wanted.pk in found(DESCRIBED)


def test_hidden_items_take_no_visible_ones_place(make_item, public_project, meaning):
    seen = make_item("Invoice is sent twice", project=public_project)
    meaning()
    visitor = searcher_for(AnonymousUser())
    before = visitor.search(DESCRIBED, close=True)
    assert before.pks == [seen.pk]
    reasons = before.reasons
    Item.objects.bulk_create(
        Item(project=seen.project, number=n, title=DESCRIBED, confidential=True)
        for n in range(10, 270)
    )
    meaning()
    assert visitor.search(DESCRIBED, close=True).reasons == reasons


def test_an_edit_is_followed(items, meaning):
    meaning()
    items[0].title, items[3].title = "Update clang", "Bills are mailed twice"
    for item in items:
        item.save()
    meaning()
    assert found(DESCRIBED) == [items[3].pk]


def test_vectors_are_made_newest_first_and_once(items, made, meaning, searcher):
    meaning()
    assert made == TITLES[::-1]
    items[1].status = "closed"
    items[1].save()
    items[2].delete()
    upkeep.reindex(item_index)
    meaning()
    searcher.similar(items[0].title)
    assert len(made) == len(TITLES)
    eventually(lambda: Embedding.objects.count() == len(TITLES) - 1)
    assert found(DESCRIBED) == [items[0].pk]


def test_words_answer_when_the_model_does_not(items, settings, tmp_path, monkeypatch):
    settings.SEARCH_MODEL_DIR = tmp_path
    keys = state.Status.of(item_index).keys
    assert state.report(keys).state == "unavailable"
    assert found("invoice sent twice yesterday") == [items[0].pk]
    monkeypatch.setattr(similarity, "SECONDS_TO_ANSWER", 0.01)
    state.Report("ready").publish(keys)  # As if its process had just been killed.
    assert found("invoice sent twice yesterday") == [items[0].pk]


def test_a_damaged_model_is_named_and_not_run(model_folder, tmp_path, settings):
    (tmp_path / "tokenizer.json").symlink_to(model_folder / "tokenizer.json")
    (tmp_path / "model_quantized.onnx").write_bytes(b"half a file")
    settings.SEARCH_MODEL_DIR, stop = tmp_path, threading.Event()
    (thread := threading.Thread(target=service.run, args=[stop])).start()
    try:
        eventually(lambda: "model_quantized.onnx" in state.of(item_index)[0].problem)
        report, is_awaited = state.of(item_index)
        assert (report.state, is_awaited) == ("unavailable", False)
    finally:
        stop.set()
        thread.join()


@pytest.mark.parametrize(
    "text",
    [
        "## Steps\nIt **stops**\n```js\nrun()\n``` <!-- hint --> https://example.org/a here",
        "h3. Steps\r\nIt *stops* {code:js}run(){code} {quote}here{quote}",
        "<p>It <b>stops</b></p><pre>run()</pre> here ```never closed",
    ],
)
def test_the_model_reads_prose_and_no_code(text):
    assert prose(text) == "It stops here"
