import pytest

from tests.transfer.conftest import item, only, sample
from tracker.models import Label


@pytest.mark.parametrize("name", ["trello.json", "trello.csv"])
def test_cards_keep_their_numbers_and_an_archived_one_is_closed(load, name):
    load(sample(name))
    assert only("key", "status", "owner", "labels", "created", "due") == [
        ("WEB-3", "in_progress", "bo", ["red", "reports"], "2023-04-18T08:30:00Z", "2023-05-20"),
        ("WEB-4", "closed", None, [], "2023-04-18T08:30:01Z", None),
    ]
    assert item("WEB-3")["fields"]["customer"] == "Acme"
    assert dict(Label.objects.values_list("name", "colour")) == {"red": "red", "reports": "teal"}


def test_a_board_has_comments_checklists_and_creators(load):
    load(sample("trello.json"))
    card = item("WEB-3")
    assert card["description"] == "On the reports page.\n\n**Steps**\n\n- [x] Find\n- [ ] Fix"
    assert (card["reporter"], card["comments"][0]["author"]) == ("ada", "bo")
