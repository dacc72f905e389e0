"""What pushes and pull requests link and close."""

from datetime import UTC, datetime

import pytest

from tests.integrations.forges import (
    AUTHOR,
    GitLab,
    commit,
    sha_of,
)
from tests.integrations.git.conftest import is_closed, reopen, states
from tracker import actions
from tracker.models import CodeLink


def test_a_commit_closes_its_item_only_once_it_is_on_the_default_branch(forge, item):
    forge.push("Fixes WEB-1", branch="work")
    assert (is_closed(item), states(item)) == (False, ["pushed"])
    assert forge.push("Fixes WEB-1").text == "Linked WEB-1. Closed WEB-1.\n"
    assert (is_closed(item), item.resolution, states(item)) == (True, "done", ["merged"])
    forge.push("Fixes WEB-1", branch="release")
    assert states(item) == ["merged"]


def test_a_commit_that_comes_again_or_rewritten_leaves_a_reopened_item_open(forge, item):
    forge.push("Fixes WEB-1")
    reopen(item)
    assert "has had its one chance" in forge.push("Fixes WEB-1").text
    forge.push(commit("Fixes WEB-1", sha_of("rebased")), forced=True)
    forge.push("Fixes WEB-1\n\nSigned-off-by: Ada <ada@example.com>", forced=True)
    forge.push(f"Fixes WEB-1\n\n(cherry picked from commit {sha_of('Fixes WEB-1')})")
    assert not is_closed(item)
    forge.push("Fixes WEB-1 properly")
    assert is_closed(item)


def test_a_reworded_commit_in_a_forced_push_leaves_a_reopened_item_open(forge, item):
    forge.push("Fixes WEB-1: svae")
    reopen(item)
    reply = forge.push(
        commit("Save again\n\nCloses WEB-1", rewrites="Fixes WEB-1: svae"), forced=True
    )
    assert (is_closed(item), "WEB-1 stayed open" in reply.text) == (False, True)


def test_on_gitlab_a_later_fix_to_the_same_files_closes_again(repository, item):
    gitlab = GitLab(repository)
    gitlab.push("Fixes WEB-1")
    gitlab.push("Other work")
    reopen(item)
    gitlab.push(commit("Fixes WEB-1: reworded", rewrites="Fixes WEB-1"), "Other work, rebased")
    assert not is_closed(item)
    gitlab.push(commit("Fixes WEB-1 for good", rewrites="Fixes WEB-1"))
    assert is_closed(item)


def test_a_new_merge_closes_though_its_commit_looks_like_an_earlier_one(forge, item):
    forge.push("Fixes WEB-1")
    reopen(item)
    forge.push(commit("Fixes WEB-1", sha_of("merge")))
    forge.pull("merged", "Fixes WEB-1")
    assert is_closed(item)


def test_the_log_says_why_each_item_stayed_open(forge, make_item):
    for title in "abc":
        make_item(title)
    assert forge.push("fix(WEB-2): tidy", "Fixes WEB-1 WEB-9", "See WEB-1").text == (
        "Linked WEB-2, WEB-1. Closed WEB-1. WEB-2 stayed open: closing takes words such as "
        "“Fixes WEB-2”, outside a denial, a quotation or a revert. "
        "No item of this project: WEB-9.\n"
    )
    assert "Already closed: WEB-1." in forge.push("Closes WEB-1").text
    elsewhere = "Linked WEB-3. WEB-3 stayed open: this has not reached the default branch.\n"
    assert forge.push("Fixes WEB-3", "See WEB-3", branch="work").text == elsewhere
    assert forge.pull("opened", "Fixes WEB-3").text == "Linked WEB-3. Started WEB-3.\n"
    assert "only the merge itself closes" in forge.pull("edited", "Fixes WEB-3").text


def test_the_log_says_when_a_text_was_not_read_to_its_end(github, item):
    keys = [f"WEB-{n}" for n in range(300, 0, -1)]
    assert "Only the first" not in github.push(" ".join(keys[:150])).text
    for text in " ".join(keys), "word " * 10_000 + "WEB-1":
        for reply in github.push(text), github.pull("opened", "Tidy", text):
            assert "Only the first 200 references and 50,000 characters" in reply.text
    assert states(item) == []


def test_a_commit_that_found_its_item_closed_does_not_close_it_later(forge, item):
    actions.edit_item(None, item, status="closed")
    forge.push("Fixes WEB-1")
    reopen(item)
    forge.push("Fixes WEB-1")
    assert not is_closed(item)


def test_a_forced_push_links_and_closes_nothing(github, item):
    assert "a forced push closes nothing." in github.push("Fixes WEB-1", forced=True).text
    assert (is_closed(item), states(item)) == (False, ["merged"])


def test_a_bare_number_links_and_never_closes(forge, item):
    forge.push("Fixes #1")
    forge.pull("merged", "Closes #1")
    assert (is_closed(item), states(item)) == (False, ["merged", "merged"])


def test_a_pull_request_shows_its_state_and_closes_when_merged_into_the_default(forge, item):
    for action, state in ("opened", "open"), ("closed", "closed"), ("opened", "open"):
        forge.pull(action, "Save again", "Fixes WEB-1")
        assert (is_closed(item), states(item)) == (False, [state])
    forge.pull("merged", "Save again", "Fixes WEB-1")
    assert (is_closed(item), states(item)) == (True, ["merged"])
    reopen(item)
    for again in ("merged", "edited", "opened"):
        forge.pull(again, "Save again", "Fixes WEB-1")
    assert (is_closed(item), states(item)) == (False, ["merged"])


def test_a_merge_elsewhere_or_words_added_after_the_merge_close_nothing(forge, item, make_item):
    forge.pull("merged", "Fixes WEB-1", target="release")
    other = make_item("Another")
    forge.pull("edited", "Fixes WEB-2")
    assert (is_closed(item), is_closed(other)) == (False, False)


@pytest.mark.parametrize("order", [list, reversed])
def test_a_merge_has_one_chance_though_it_is_told_of_twice(forge, item, order):
    first, second = order(
        [
            lambda: forge.pull("merged", "Fixes WEB-1"),
            lambda: forge.push("Fix WEB-1", commit("Merge branch work", sha_of("merge"))),
        ]
    )
    first()
    assert is_closed(item)
    reopen(item)
    second()
    assert not is_closed(item)


def test_a_late_event_of_a_pull_request_changes_nothing(forge, item):
    forge.pull("closed", "For WEB-1", hour=10)
    forge.pull("opened", "For nothing yet", hour=9)
    assert states(item) == ["closed"]


def test_a_branchs_commits_are_followed_and_what_it_takes_in_is_not_linked(forge, item):
    forge.push("Tidy up", branch="web-1")
    forge.push("Somebody's work", branch="other")
    forge.push("Somebody's work", "Merge branch other", branch="web-1")
    forge.push("Tidy up")
    links = item.code_links.exclude(title="Merge branch other")
    assert [*links.values_list("title", "branch")] == [("Tidy up", "main")]


@pytest.mark.parametrize("is_new", [True, False])
def test_a_branch_does_not_claim_the_default_branchs_commits(forge, item, is_new):
    forge.push("Old work", "Older work")
    if not is_new:
        forge.push(branch="web-1")
    forge.push("Old work", "Older work", "Begin", "Go on", branch="web-1", forced=not is_new)
    assert [each.title for each in item.code_links.order_by("pk")] == ["Begin", "Go on"]


def test_a_pull_request_keeps_its_author_and_its_time_whoever_acts(forge, item):
    forge.pull("opened", "For WEB-1")
    assert item.code_links.get().author in ("", AUTHOR.login)  # GitLab has not named them yet.
    forge.pull("closed", "For WEB-1", by=AUTHOR)
    forge.pull("merged", "For WEB-1", hour=10)
    link = item.code_links.get()
    assert (link.author, link.updated) == (AUTHOR.login, datetime(2030, 6, 30, 10, tzinfo=UTC))


def test_a_branchs_name_links_and_a_name_taken_out_unlinks(forge, item, make_item):
    other = make_item("Another")
    forge.push("Tidy up", branch="ada/web-1-save")
    forge.pull("opened", "For WEB-2", branch="WEB-1")
    assert (states(item), states(other)) == (["pushed", "open"], ["open"])
    forge.pull("opened", "For nothing", branch="WEB-1")
    assert states(other) == []


def test_a_push_that_closes_several_items_is_one_notification(github, make_item, jeff):
    items = [make_item(title, owner=jeff) for title in "ab"]
    assert "Closed WEB-1, WEB-2." in github.push("Fixes WEB-1", "Fix WEB-1 and WEB-2").text
    assert ([*map(is_closed, items)], jeff.notifications.count()) == ([True, True], 1)


def test_a_hook_changes_only_its_own_project(github, item, make_item, public_project):
    stranger = make_item("Not theirs", project=public_project)
    actions.edit_item(None, moved := make_item("Moved away"), project="PUB")
    reply = github.push("Fixes PUB-1 and WEB-2")
    assert reply.text == "No item of this project: PUB-1, WEB-2.\n"
    assert (is_closed(stranger), is_closed(moved), CodeLink.objects.count()) == (False, False, 0)
    github.path = "/hooks/git/PUB"
    assert github.push("Fixes PUB-1").status_code == 401
