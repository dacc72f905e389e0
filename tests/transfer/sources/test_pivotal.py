from tests.transfer.conftest import only


def test_pivotal_signs_comments_and_has_its_own_states(load):
    load(
        "Id,Title,Type,Estimate,Priority,Current State,Created at,Owned By,Owned By,Comment,Task\n"
        '1,x,chore,-1,p3 - Low,accepted,"Nov 6, 2023",Ada,Bo,'
        '"Ok (really) (Bo - Nov 7, 2023)",Call\n'
        '2,y,feature,2,,finished,"Nov 6, 2023"\n'
    )
    assert only("title", "type", "status", "priority", "estimate") == [
        ("x", "task", "closed", "low", None),
        ("y", "feature", "qa", None, 2),
    ]
    assert only("comments")[0] == [
        {"author": "Bo", "created": "2023-11-07T00:00:00Z", "body": "Ok (really)"}
    ]


def test_pivotal_tasks_become_a_checklist(load):
    load(
        "Id,Story,Current State,Description,Task,Task Status,Task,Task Status\n"
        "1,x,started,Why,Call,completed,Pay,not completed\n2,y,started,,,,,\n"
    )
    assert only("title", "status", "description") == [
        ("x", "in_progress", "Why\n\n- [x] Call\n- [ ] Pay"),
        ("y", "in_progress", ""),
    ]
