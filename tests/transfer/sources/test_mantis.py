from tests.transfer.conftest import item, only, published, sample


def test_private_bugs_and_those_with_private_notes_are_hidden(load):
    load(sample("mantis.csv"), public=True)
    assert published() == ["Hide the payroll"]


def test_its_versions_notes_and_zeros(load):
    load(sample("mantis.csv"))
    assert only("type", "priority", "milestone", "due", "duplicate_of")[:2] == [
        ("bug", "high", "2.0", "2023-05-20", None),
        ("feature", None, "1.9", None, "WEB-31"),
    ]
    assert item("WEB-31")["fields"] == {"affects_version": ["1.9"], "reproducibility": "always"}
    assert [(each["author"], each["body"]) for each in item("WEB-32")["comments"]] == [
        ("ada.fern", "First"),
        ("bo", "Second\n---\nstill the second"),
    ]


def test_the_default_columns_are_known_in_any_wording(load):
    names = [f"c{letter}" for letter in "abcdefghijklmnopqrs"]
    cells = "0000007,Shop,ada,bo,high,major,,,Cart,2023-04-18,,,,private,2023-04-19,x,new,open,"
    load(f"{','.join(names)}\n{cells}\n")
    assert only("key", "title", "owner", "confidential") == [("WEB-7", "x", "bo", True)]


def test_a_private_note_is_noticed_with_any_date(load):
    load(sample("mantis.csv").replace("(private) 2023-04-20", "(private) April 20, 2023"))
    assert item("WEB-33")["confidential"]
