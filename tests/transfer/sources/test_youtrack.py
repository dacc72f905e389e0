from tests.transfer.conftest import only, sample


def test_its_words_for_nothing_are_nothing(load):
    load(sample("youtrack.csv"))
    assert only("key", "type", "status", "resolution", "priority", "owner", "estimate") == [
        ("SH-3", "bug", "closed", "invalid", "critical", "bo", 10),
        ("SH-4", "feature", "new", None, "medium", None, None),
    ]
    lists = {"affects_version": ["1.8", "1.9"], "sprint": ["Sprint 1", "Sprint 2"]}
    assert only("labels", "milestone", "fields") == [
        (["Cart", "ui"], "2.0", lists | {"browser": "Safari"}),
        ([], None, None),
    ]
