import pytest

from tests.transfer.conftest import jsonl, only

MAPPING = {"Snag": "title", "Fixer": "owner", "Room": "keep"}
SNAGS = "ID,Snag,Fixer,Room\n1,Leak,bo,Attic\n"


def test_a_later_export_is_mapped_as_the_first_was(load):
    load(SNAGS, columns=MAPPING)
    report = load("ID,Snag,Fixer,Room,Cost\n1,Leak,cy,Attic,5\n2,Draught,bo,Hall,1\n")
    assert only("owner", "original") == [("cy", {"room": "Attic"}), ("bo", {"room": "Hall"})]
    assert report.notes == [
        "file1 is read as last time: Fixer as owner, Room as keep, Snag as title."
    ]


def test_a_new_choice_replaces_the_remembered_one(load):
    load(SNAGS, columns=MAPPING)
    load(SNAGS, columns={"room": "owner"})
    load(SNAGS + "2,Draught,bo,Hall\n")
    assert only("title", "owner") == [("Leak", "Attic"), ("Draught", "Hall")]


def test_date_order_time_zone_and_code_page_are_remembered(load):
    header = "Tytuł,Utworzono\n"
    choices = {"date_order": "mdy", "timezone": "Asia/Tokyo", "encoding": "cp1250"}
    load(f"{header}Błąd,01/02/2024 9:00\n".encode("cp1250"), **choices)
    load(f"{header}Hasło,01/03/2024 9:00\n".encode("cp1250"))
    load(f"{header}Źle,01/04/2024 9:00\n")
    assert only("title", "created") == [
        (title, f"2024-01-0{day}T00:00:00Z")
        for day, title in enumerate(["Błąd", "Hasło", "Źle"], 2)
    ]


def test_the_project_may_be_known_from_the_keys_alone(load):
    load(SNAGS.replace("1", "APP-1"), columns=MAPPING, project="")
    load(jsonl({"key": "APP-2", "title": "x"}), timezone="Asia/Tokyo", project="")
    load(SNAGS.replace("1", "APP-3"), project="")
    load(jsonl({"key": "APP-4", "title": "y", "created": "2024-01-02 09:00"}), project="")
    assert only("title") == ["Leak", "x", "Leak", "y"]
    assert only("created")[-1] == "2024-01-02T00:00:00Z"


@pytest.mark.parametrize("options", [{"project": "OPS"}, {"into": "OPS"}])
def test_another_project_starts_afresh(load, options):
    load(SNAGS, columns=MAPPING)
    assert "No column is known to hold the title" in load(SNAGS, **options).errors[0]


def test_a_file_of_another_layout_starts_afresh(load):
    load("Title,Created,Room,Fixer\nx,01/02/2024,,\n", date_order="mdy")
    assert "--date-order" in load("Summary,Created,Owner,State\ny,01/02/2024,,\n").errors[0]


def test_a_dry_run_is_not_remembered(load, project):
    load(SNAGS, columns=MAPPING, dry_run=True)
    assert load(SNAGS).errors
