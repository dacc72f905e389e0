from collections import Counter

import pytest
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from tracker import actions, questions
from tracker.demo import EXAMPLES, create_demo, remove_demo
from tracker.demo.drafts import write_drafts
from tracker.models import Item, Label, Project, User
from tracker.search_index import searcher_for


@pytest.fixture
def _small_demo(monkeypatch):
    drafts = [draft for draft in write_drafts() if not draft.duplicate_of][:100]
    monkeypatch.setattr("tracker.demo.project.write_drafts", lambda: drafts)


def test_the_titles_are_varied_and_always_the_same():
    titles = [draft.title for draft in write_drafts()]
    openings = Counter(" ".join(title.split()[:2]) for title in titles)
    assert len(set(titles)) == 2000
    assert max(openings.values()) < 60
    assert titles == [draft.title for draft in write_drafts()]


def test_a_first_run_shows_off_search_to_anyone(root):
    create_demo()
    searcher = searcher_for(AnonymousUser())
    assert [query for query, _ in EXAMPLES[1:] if not searcher.search(query).total] == []
    assert searcher.search("exeption").corrections == {"exeption": ["exception"]}

    (nginx,) = Item.objects.filter(pk__in=searcher.search(EXAMPLES[1][0]).pks)
    asked = questions.reading(searcher, searcher.parse(EXAMPLES[0][0]), None)
    assert searcher.search(asked.query).pks == [nginx.pk]
    assert (timezone.now() - nginx.updated).days == 14
    fifth = User.objects.order_by("pk")[4]
    assert fifth.username == "jeff"
    assert nginx.pk in searcher.search(f"updater:{fifth.pk} ", limit=None).pks

    assert list(User.objects.able_to_sign_in()) == [root]
    assert not Item.objects.filter(updated__gt=timezone.now()).exists()


def test_one_action_removes_every_trace(client, root, _small_demo):
    create_demo()
    client.force_login(root)
    client.post("/demo/remove")
    assert (Project.objects.count(), Label.objects.count(), User.objects.get()) == (0, 0, root)
    assert searcher_for(root).search("").total == 0


def test_removal_keeps_the_people_and_labels_of_real_items(make_item, _small_demo):
    create_demo()
    item = make_item("Real", owner=User.objects.get(username="jeff"), labels=["infra"])
    remove_demo()
    item.refresh_from_db()
    assert (item.owner.username, item.owner.is_demo) == ("jeff", False)
    assert list(item.labels.values_list("name", flat=True)) == ["infra"]


def test_a_real_jeff_is_not_credited_with_made_up_work(jeff, _small_demo):
    project = create_demo()
    assert not jeff.comments.exists()
    assert actions.create_item(None, project, title="Next").key == "DEMO-101"


def test_a_real_project_called_demo_is_left_alone():
    real = Project.objects.create(key="DEMO", name="Demolition")
    assert create_demo() is None
    remove_demo()
    assert Project.objects.get() == real
