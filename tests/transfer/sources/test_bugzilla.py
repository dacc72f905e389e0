from tests.transfer.conftest import only


def test_bugzilla_writes_dashes_for_nothing(load):
    load(
        "bug_id,product,assigned_to,bug_status,resolution,priority,bug_severity,target_milestone,"
        "short_desc,changeddate\n15,App,ada,ASSIGNED,---,--,major,---,x,2009-07-22 15:27:25\n"
    )
    assert only("key", "status", "priority", "milestone", "created") == [
        ("WEB-15", "in_progress", "high", None, "2009-07-22T15:27:25Z")
    ]
    assert only("original") == [{"product": "App", "status": "ASSIGNED", "priority": "major"}]
