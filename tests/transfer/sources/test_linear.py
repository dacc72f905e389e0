from tests.transfer.conftest import only


def test_linear_has_javascript_dates_and_types_as_labels(load):
    load(
        "ID,Title,Status,Priority,Creator,Labels,Cycle Name,Created\n"
        "ENG-2,x,Canceled,No priority,ada@example.org,Feature,Cycle 1,"
        "Tue Aug 23 2022 13:54:01 GMT+0200 (Central European Summer Time)\n"
    )
    assert only("key", "type", "status", "priority", "reporter", "milestone", "created") == [
        ("ENG-2", "feature", "closed", None, "ada@example.org", "Cycle 1", "2022-08-23T11:54:01Z")
    ]


def test_linear_closes_a_team_s_own_status_by_either_date(load):
    load(
        "ID,Title,Description,Status,Completed,Canceled\n"
        "A-1,x,'> said,Live,2024-03-01,\nA-2,y,,Dropped,,2024-03-02\nA-3,z,,Shaping,,\n"
    )
    assert only("status", "description") == [("closed", "> said"), ("closed", ""), ("open", "")]
