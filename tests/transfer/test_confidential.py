import pytest

from tests.transfer.conftest import jsonl, only

SECRET = "Title,{}\nOpen,\nSecret,{}\n"


@pytest.mark.parametrize(
    ("column", "mark"),
    [
        *(("Confidential", "Yes"), ("Private", "true"), ("Privé", "Oui"), ("Private issue", "✓")),
        *(("Security Level", "Staff"), ("보안 등급", "내부"), ("Is it confidential?", "x")),
        *(("Custom field (Private)", "1"), ("Visibility", "internal"), ("Public", "no")),
    ],
)
def test_marked_rows_never_land_in_a_public_project(load, column, mark):
    report = load(SECRET.format(column, mark), public=True, skip_bad=True)
    assert report.refused[0].startswith("file1, line 3: It is marked confidential")
    assert only("title") == ["Open"]


@pytest.mark.parametrize(
    ("column", "mark"),
    [("Private", "No"), ("Visibility", "Public"), ("Public", "yes"), ("Confidence", "High")],
)
def test_a_clear_no_is_no_mark(load, column, mark):
    load(SECRET.format(column, mark), public=True)
    assert only("original") == [None, None]


@pytest.mark.parametrize("shape", [{"description": "x"}, {"state": "open"}], ids=["item", "github"])
@pytest.mark.parametrize("field", ["confidential", "is_private"])
def test_json_rows_can_be_marked_too(load, shape, field):
    marks = {"False": False, "Null": None, "Empty": [], "Secret": True}
    rows = [shape | {"title": title, field: mark} for title, mark in marks.items()]
    report = load(jsonl(*rows), public=True, skip_bad=True)
    assert report.refused[0].startswith("file1, line 4: It is marked confidential")
    assert only("title") == ["False", "Null", "Empty"]


@pytest.mark.parametrize("shape", [{"description": "x"}, {"state": "open"}], ids=["item", "github"])
@pytest.mark.parametrize(
    "mark",
    [
        {"isPublic": False},
        {"comments": [{"body": "Hello"}, {"body": "The key", "is_private": True}]},
        {"comments": [{"body": "The key", "internal": True}]},
    ],
)
def test_any_spelling_of_a_mark_counts_and_so_does_one_on_a_comment(load, shape, mark):
    rows = [shape | {"title": "Open"}, shape | {"title": "Secret"} | mark]
    report = load(jsonl(*rows), public=True, skip_bad=True)
    assert report.refused[0].startswith("file1, line 2: It is marked confidential")
    assert only("title") == ["Open"]


def test_rows_keep_their_mark_in_a_private_project(load):
    load(SECRET.format("Confidential", "Yes"))
    assert only("title", "original") == [("Open", None), ("Secret", {"confidential": "Yes"})]


def test_a_row_cut_off_before_its_mark_is_refused(load):
    assert "ends before the column Private" in load("Title,Private\nSecret").refused[0]


def test_a_row_about_privacy_is_not_taken_for_the_header(load):
    load("Title,Sort\nPrivate pages leak,Bug\n")
    assert only("title") == ["Private pages leak"]
