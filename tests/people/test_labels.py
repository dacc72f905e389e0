"""Renaming, merging and styling labels."""

import pytest

from tests.conftest import make_user
from tracker.models import Label, Role
from tracker.search_index import searcher_for


@pytest.fixture
def edit(client, ada):
    client.force_login(ada)
    return lambda label, **data: client.post(f"/labels/{Label.objects.get(name=label).pk}", data)


def test_a_label_is_renamed_coloured_and_described(client, edit, ada, make_item):
    make_item("Bug", labels=["ui"])
    assert "hue-8" not in client.get("/").text
    edit("ui", name="Interface", colour="grey", description='What "they" see')
    assert searcher_for(ada).counts(["label:interface ", "label:ui "]) == [1, 0]
    for url in ("/", "/board", "/items/WEB-1", "/labels"):
        assert (
            'class="chip hue-8" title="What &#34;they&#34; see">Interface' in client.get(url).text
        )


def test_merging_is_confirmed_first(edit, make_item):
    items = [make_item("Both", labels=["ui", "UX"]), make_item("One", labels=["ui"])]
    assert "already exists" in edit("ui", name="ux").text
    assert Label.objects.count() == 2
    edit("ui", name="ux", merge_into="UX")
    assert [[label.name for label in item.labels.all()] for item in items] == [["UX"], ["UX"]]
    assert Label.objects.count() == 1


def test_it_takes_the_admin_role_wherever_the_label_is_used(
    client, edit, project, public_project, make_item
):
    make_item("Here", labels=["own", "shared"])
    make_item("There", project=public_project, labels=["shared"])
    client.force_login(make_user("wes", Role.ADMIN, [project]))
    assert edit("shared", name="mine").status_code == 403
    assert edit("own", name="shared", merge_into="shared").status_code == 403
    assert edit("own", name="mine").status_code == 302
    assert [label.name for label in Label.objects.all()] == ["mine", "shared"]


def test_saved_searches_follow_a_new_name_for_those_who_see_the_label(edit, ada, otto, make_item):
    make_item("Bug", labels=["ui"])
    for person in (ada, otto):
        person.saved_searches.create(name="Mine", query="-label:UI,db ")
    edit("ui", name="look and feel")
    assert ada.saved_searches.get().query == '-label:"look and feel",db '
    assert otto.saved_searches.get().query == "-label:UI,db "


def test_guessing_a_hidden_labels_name_tells_nothing(client, edit, public_project, make_item):
    make_item("Secret", labels=["Merger"])
    edit("Merger", name="Merger", colour="red", description="BigCo buys us")
    make_item("Public", project=public_project, labels=["x"])
    client.force_login(make_user("pia", Role.ADMIN, [public_project]))
    picker = "/items/quick-edit?project=PUB&field=labels&"
    for url in (
        "/?q=label:Merger+",
        "/board?q=label:Merger+",
        picker + "find=Merger",
        picker + "current=Merger",
    ):
        assert "BigCo" not in client.get(url).text
    edit("x", name="merger")
    assert "BigCo" not in client.get("/labels").text
