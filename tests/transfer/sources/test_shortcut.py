from tests.transfer.conftest import item, only, sample


def test_stories_have_their_own_time_zone_and_tasks(load):
    load(sample("shortcut.csv"))
    assert only("type", "status", "owner", "labels", "created") == [
        ("bug", "closed", "bo@example.org", ["cart", "ui"], "2023-04-18T08:30:00Z"),
        ("task", "qa", None, [], "2023-04-19T15:30:00Z"),
    ]
    story = item("WEB-12")
    assert story["description"] == "Off by a cent.\n\n- [x] Find\n- [ ] Fix; twice"
    assert story["fields"] == {"epic": "Checkout", "sprint": ["Sprint 2"], "team": "Web"}
