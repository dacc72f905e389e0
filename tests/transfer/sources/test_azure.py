from tests.transfer.conftest import item, only, sample


def test_a_tree_gives_parents_and_html_becomes_markdown(load):
    load(sample("azure.csv"))
    assert only("title", "status", "priority", "owner", "parent", "milestone") == [
        ("Checkout", "in_progress", "medium", "ada@example.org", None, None),
        ("Total is wrong", "closed", "high", "breed", "WEB-41", "Sprint 3"),
    ]
    assert only("labels", "estimate", "closed", "closer", "resolution")[1] == (
        *(["cart", "ui"], 4, "2023-04-21T09:00:00Z", "ada@example.org", "wontfix"),
    )
    assert item("WEB-42")["description"] == "Call **get_total** in C++:\n\n1. Add 2 \\* 3"
