from datetime import UTC

import pytest
from django.core.exceptions import ValidationError

from tests.transfer.conftest import only
from tracker.fields.kinds import timestamp
from tracker.importers.values.dates import Dates


def test_one_moment_in_many_spellings():
    spellings = [
        *("2024-03-21T19:30:00.123Z", "2024-03-21 21:30:00 +0200", "2024-03-21 20:30 CET"),
        *("2024/03/21 19:30", "21.03.2024, 19:30 Uhr", "3/21/24 7:30 PM", "21-Mar-2024 19:30"),
        *("21/Mar/24 7:30\u202fPM", "21/Mär/24 19:30", "21/Mrz/24 19:30", "21 mars 2024 à 19h30"),
        *(
            "21 de marzo de 2024 19:30",
            "21/мар/24 19:30",
            "21/三月/24 7:30 下午",
            "21/3월/24 7:30 오후",
        ),
        *("2024年3月21日 午後7:30", "March 21st, 2024 at 7:30pm", "Thu, 21 Mar 2024 19:30:00 GMT"),
        *("Thu Mar 21 12:30:00 PDT 2024", "Thu Mar 21 2024 14:30:00 GMT-0500 (CDT)"),
        *("45372.8125", "1711049400", "1711049400000", "/Date(1711049400000)/"),
        *("21/Mär/24 7:30 nachm.", "21/Mar/24 7:30 ÖS", "21/mar/24 7:30 p. m.", "21.3.2024 19.30"),
        *("21-MAR-24 07.30.00 PM", "2024-03-21 20:30 Europe/Paris", "19:30 March 21, 2024"),
    ]
    read = {text: timestamp(Dates(UTC).read(text, "date")) for text in spellings}
    assert read == dict.fromkeys(spellings, "2024-03-21T19:30:00Z")


def test_an_hour_needs_no_minutes():
    assert timestamp(Dates(UTC).read("21 Mar 2024 7pm", "date")) == "2024-03-21T19:00:00Z"


@pytest.mark.parametrize(
    "text",
    [
        *("soon", "31/31/2024", "March 2024", "2024-03-21 25:00", "0001-01-01"),
        *("2024-03-21 9:00 IST", "2024-03-21 9:00 Pacific Time", "2024-03-21 9:00 вечера"),
    ],
)
def test_what_is_not_one_moment_is_refused(text):
    with pytest.raises(ValidationError, match="not a date"):
        Dates(UTC).read(text, "date")


@pytest.mark.parametrize(
    "text",
    [
        "Title,Created\nx,01/02/2024\n",
        "Title,Created,Version\nx,01/02/2024,1.13.20\n",
        "Title,Created\nx,01/02/2024\ny,13/02/2024\nz,02/13/2024\n",
        "題名,作成日\nx,24/02/13\n",
    ],
    ids=["no evidence", "a version", "contradiction", "year may lead"],
)
def test_an_order_that_the_file_does_not_show_is_asked_for(load, text):
    report = load(text, skip_bad=True)
    assert "Line 2" in report.errors[0]
    assert "--date-order" in report.errors[0]
    assert not report.written


@pytest.mark.parametrize(("later", "month"), [("25/02/2024", "02-01"), ("02/25/2024", "01-02")])
def test_any_date_in_the_file_settles_the_order(load, later, month):
    load(f"Title,Created,Due\nx,01/02/2024,\ny,,{later}\n")
    assert only("created")[0] == f"2024-{month}T00:00:00Z"


def test_order_and_time_zone_can_be_given(load):
    load("Title,Created\nx,01/02/2024 9:00\n", date_order="mdy", timezone="Asia/Tokyo")
    assert only("created") == ["2024-01-02T00:00:00Z"]
