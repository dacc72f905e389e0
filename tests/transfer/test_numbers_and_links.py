"""Numbers that clash, links that wait for a later file, and the source's URLs."""

import json

import pytest

from tests.transfer.conftest import item, only, sample, stored
from tracker import actions
from tracker.models import Item, Project
from tracker.search_index import searcher_for

JIRA = "Summary,Issue key,Issue id,Status,Parent id,Outward issue link (Blocks)\n"
OURS = "ID,Title,Created\n1,One,2020-01-01\n2,Two,2020-01-02\n"
THEIRS = (
    "#,Tracker,Subject,Created,Parent task,Description\n"
    '1,Bug,Eins,2023-01-01,,\n2,Bug,Zwei,2023-01-02,1,"Like #1, unlike #4"\n'
    "3,Bug,Drei,2023-01-03,2,\n"
)


def found(query, viewer=None):
    ids = searcher_for(viewer).search(query).pks
    return [Item.objects.get(pk=pk).key for pk in ids]


def test_a_link_is_joined_when_a_later_file_brings_its_other_end(load):
    report = load(JIRA + "a,APP-1,101,Open,103,OPS-2\n")
    assert "Kept 2 links to items that are not here" in report.remarks[0]
    updated = item("APP-1")["updated"]
    load(JIRA + "b,OPS-2,102,Open,,\n")
    load(JIRA + "c,APP-3,103,Open,,\n")
    assert only("parent", "blocks", "updated")[0] == ("APP-3", ["OPS-2"], updated)


def test_a_waiting_link_takes_no_item_that_was_made_here(load, root):
    load(JIRA + "a,APP-1,101,Open,,APP-2\n")
    actions.create_item(root, Project.objects.get(key="APP"), title="Ours")
    load(JIRA + "a,APP-1,101,Open,,APP-2\nc,APP-3,103,Open,,\n")
    assert only("blocks") == [None] * 3


def test_a_link_that_was_removed_here_stays_removed(load, root):
    load(first := JIRA + "a,APP-1,101,Open,103,APP-2\nb,APP-2,102,Open,,\n")
    actions.edit_item(root, Item.objects.get(number=1), blocks=[])
    load(JIRA + "c,APP-3,103,Open,,\n")
    load(first)
    assert only("parent", "blocks")[0] == ("APP-3", None)


def test_only_its_admins_import_joins_a_projects_links(load, ada):
    load(JIRA + "a,APP-1,101,Open,,WEB-2\n")
    load(JIRA + "b,WEB-2,102,Open,,\n", actor=ada)
    assert only("blocks") == [None, None]


def test_two_rows_with_one_id_are_two_items_on_every_import(load):
    rows = ["5,One,2023-04-18\n", "5,Two,2023-04-18\n"]
    report = load("ID,Title,Created\n" + "".join(rows))
    assert report.remarks[0].startswith("WEB-5 is also the id of 1 different row")
    for order in (rows, rows[::-1], rows[1:]):
        assert not load("ID,Title,Created\n" + "".join(order)).changed
    assert only("key", "title", "original") == [
        ("WEB-5", "One", None),
        ("WEB-6", "Two", {"key": "#5"}),
    ]


def test_a_repeated_row_is_counted(load):
    assert load("ID,Title\n5,One\n5,One\n").remarks[0].startswith("Joined 1 repeated row")


def test_an_id_too_long_for_a_number_is_kept(load):
    load("ID,Title,Parent\n1204400000000101,One,\n1204400000000102,Two,1204400000000101\n")
    assert only("key", "original", "parent")[1] == ("WEB-2", {"id": "1204400000000102"}, "WEB-1")


@pytest.mark.parametrize("at_once", [False, True])
def test_a_second_source_may_get_new_numbers(load, at_once):
    files = [OURS, THEIRS] if at_once else [THEIRS]
    at_once or load(OURS)
    report = load(*files)
    assert len(report.refused) == 2 and report.remarks[-1].endswith("(--renumber).")
    load(*files, renumber=True)
    assert only("key", "title", "parent")[2:] == [
        ("WEB-3", "Drei", "WEB-5"),
        ("WEB-4", "Eins", None),
        ("WEB-5", "Zwei", "WEB-4"),
    ]
    before = stored()
    assert load(OURS, THEIRS, renumber=True).outcomes["unchanged"] == 5
    assert (load(THEIRS).outcomes["unchanged"], stored()) == (3, before)


def test_old_numbers_still_find_and_mean_their_items(load, client, root):
    load(OURS)
    load(THEIRS, renumber=True)
    assert {*found("#2 ")} == {"WEB-2", "WEB-5"}
    client.force_login(root)
    page = client.get("/items/WEB-5").text
    assert 'href="/items/WEB-4" title="Eins (New)"' in page and "unlike #4" in page
    assert "mentioned this in" not in client.get("/items/WEB-1").text


def test_old_keys_find_and_mean_items_that_went_into_another_project(load, client, root):
    load("Summary,Issue key,Description\na,APP-1,\nb,APP-2,See APP-1\n", into="WEB")
    assert found("APP-1 ")[0] == "WEB-1"
    client.force_login(root)
    assert 'href="/items/WEB-1" title="a (New)"' in client.get("/items/WEB-2").text
    assert "mentioned this in" in client.get("/items/WEB-1").text


def test_a_url_of_the_source_leads_to_the_imported_item(load, client, root):
    load(sample("github.json"))
    client.force_login(root)
    assert 'href="/items/WEB-8" title="Themes (Open)"' in client.get("/items/WEB-7").text
    assert "mentioned this in" in client.get("/items/WEB-8").text
    assert found("https://github.com/Example/shop/issues/7 ") == ["WEB-7"]
    assert found("https://github.com/example/other/issues/7 ") == []


def test_a_url_says_nothing_of_a_hidden_item(load, client):
    issues = json.loads(sample("github.json"))
    load(json.dumps([issues[0], issues[1] | {"confidential": True}]), public=True)
    page = client.get("/items/WEB-7").text
    assert "WEB-8" not in page and 'href="https://github.com/example/shop/issues/8' in page
    query = {"q": "https://github.com/example/shop/issues/8 ", "view": "explain"}
    assert "WEB-8" not in client.get("/", query).text


@pytest.mark.parametrize(
    "url",
    [
        *("https://example.org/redmine/issues/{}", "http://example.org/view.php?id=000{}#c1"),
        *("https://example.org/show_bug.cgi?id={}", "https://example.org/p/ticket/{}"),
        *("https://example.org/o/p/_workitems/edit/{}/", "https://example.org/o/story/{}/slug"),
    ],
)
def test_one_address_gives_those_of_all_rows(load, url):
    load(OURS, address=url.format(9))
    assert found(f"imported-from:{url.format(2)} ") == ["WEB-2"]


def github(repository, title, created):
    url = f"https://github.com/{repository}/issues/1"
    return json.dumps([{"html_url": url, "title": title, "created_at": created}])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ID,Title,Created\n1,A,2024-01-01\n", "#,Tracker,Subject,Created\n1,Bug,B,2024-01-01\n"),
        ("Summary,Key,Created\nA,APP-1,2024-01-01\n", "Summary,Key,Created\nB,OPS-1,2024-01-01\n"),
        (github("a/b", "Same", "2024-01-01T09:00Z"), github("a/c", "Same", "2024-01-01T11:00Z")),
    ],
    ids=["trackers", "projects", "repositories"],
)
def test_another_sources_row_is_another_item_however_alike_their_dates(load, first, second):
    load(first, into="WEB")
    assert load(second, into="WEB").clashes == 1
    load(second, into="WEB", renumber=True)
    assert only("key") == ["WEB-1", "WEB-2"]


def test_a_renamed_repository_is_the_same_source(load):
    load(github("a/b", "Same", "2024-01-01"))
    assert load(github("a/c", "Same", "2024-01-01")).outcomes["unchanged"] == 1


def test_an_issue_renamed_between_two_pages_is_one_item(load):
    load("ID,Title,Created,Updated\n1,New,2024-01-01,2024-03-01\n1,Old,2024-01-01,2024-02-01\n")
    assert only("title") == ["New"]


@pytest.mark.parametrize("at_once", [False, True])
def test_a_note_goes_to_its_own_issue_and_not_to_its_number(load, at_once):
    issue = json.dumps([{"id": 301, "iid": 1, "title": "Secret", "confidential": True}])
    note = {"noteable_type": "Issue", "noteable_iid": 1, "noteable_id": 301, "body": "hunter2"}
    notes = json.dumps([note, note | {"noteable_id": 999}])
    load(OURS)
    for files in [(notes, issue)] if at_once else [(issue,), (notes,)]:
        load(*files, renumber=True)
    assert [len(each) for each in only("comments")] == [0, 0, 1]


def test_a_waiting_number_is_not_another_projects(load):
    load("ID,Title,Parent\n1,One,7\n")
    load("ID,Title\n7,Other\n", project="OPS")
    assert only("parent") == [None, None]


def test_a_later_page_of_a_renumbered_source_means_its_own_numbers(load, client, root):
    load(OURS)
    load(THEIRS, renumber=True)
    actions.add_comment(root, Item.objects.get(title="Eins"), "Ours is #2")
    load(THEIRS + "9,Bug,Neun,2023-01-09,,See #1\n")
    client.force_login(root)
    assert 'title="Eins (New)">#1' in client.get("/items/WEB-9").text.replace(
        ' rel="nofollow noopener noreferrer"', ""
    )
    assert 'title="Two (New)"' in client.get("/items/WEB-4").text


def test_a_key_on_another_site_is_not_ours_where_the_site_is_known(load):
    load(sample("jira-cloud.json"))
    assert found("imported-from:https://example.atlassian.net/browse/APP-2 ") == ["APP-2"]
    assert found("imported-from:https://other.example/browse/APP-2 ") == []
    assert found("imported-from:https://other.example/browse/APP-1 ") == ["APP-1"]


@pytest.mark.parametrize(
    ("header", "cell", "blocks"),
    [
        ("#,Subject,Related issues", "Blocks #2", ["WEB-2"]),
        ("ID,Summary,Blocks,Issue Type", "2", ["WEB-2"]),
        ("ID,Title,Blocks", "Bug #2: Fix UTF-8", ["WEB-2"]),
    ],
)
def test_links_as_tables_spell_them(load, header, cell, blocks):
    load(f"{header}\n1,a,{cell}\n2,b,\n")
    assert only("blocks") == [blocks, None]


def test_a_column_of_ones_and_zeros_holds_no_links(load):
    load("ID,Title,Blocking\n1,a,0\n2,b,1\n")
    assert only("blocks") == [None, None]


def test_a_text_may_name_an_imported_key_with_a_leading_zero(client, load, root):
    load(JIRA + "a,APP-3,101,Open,,\n")
    actions.add_comment(root, Item.objects.get(), "See APP-03.")
    client.force_login(root)
    assert client.get("/items/APP-3").status_code == 200
