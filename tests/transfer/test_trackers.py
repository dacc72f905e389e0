"""A small export in the layout of each tracker."""

import pytest

from tests.transfer.conftest import only
from tracker.models import User

ADA, BO = "0" * 23 + "a", "557058:" + "1e45b16b-11b9-4632-aa80-7259409abaf0"


def test_jira_repeats_columns_and_signs_comments_with_account_ids(load):
    report = load(
        "Summary,Issue key,Issue id,Issue Type,Status,Priority,Assignee,Assignee Id,Watchers,"
        "Watchers,Watchers Id,Watchers Id,Created,Labels,Labels,Component/s,Fix Version/s,"
        "Fix Version/s,Sprint,Custom field (Story Points),Comment,Comment,Status Category\n"
        f"Slow,APP-5,1005,Story,Parked,Highest,Ada Fern,{ADA},Ada Fern,Bo Reed,{ADA},{BO},"
        f"22/Sep/25 1:26 PM,ui,perf,Core,1.0,1.1,S1,3.0,23/Sep/25 12:05 AM;{BO};a;b,,Done\n"
    )
    assert only("key", "type", "status", "priority", "owner", "created", "estimate") == [
        ("APP-5", "feature", "closed", "critical", "ada.fern", "2025-09-22T13:26:00Z", 3)
    ]
    assert only("labels", "milestone") == [(["Core", "perf", "ui"], "1.0")]
    assert only("comments") == [
        [{"author": "bo.reed", "created": "2025-09-23T00:05:00Z", "body": "a;b"}]
    ]
    assert only("original") == [
        {"type": "Story", "status": "Parked", "priority": "Highest"}
        | {"other milestones": "1.1", "sprint": "S1"}
    ]
    assert list(report.left_out["file1"]) == ["Issue id", "Assignee Id", "Watchers", "Watchers Id"]
    assert User.objects.get(username="ada.fern").display_name == "Ada Fern"


@pytest.mark.parametrize(
    "text",
    [
        "Résumé;Clé de ticket;Type de ticket;État;Priorité;Création\n"
        "x;APP-1;Tâche;Terminé(e);Élevée;19/févr./26 7:31 PM",
        "Resumen,Clave de incidencia,Tipo de Incidencia,Estado,Prioridad,Creada\n"
        "x,APP-1,Tarea,Finalizada,Alta,19/feb/26 7:31 p. m.",
        "Zusammenfassung;Vorgangsschlüssel;Vorgangstyp;Status;Priorität;Erstellt\n"
        "x;APP-1;Aufgabe;Fertig;Hoch;19.02.2026 19:31",
        "要約,課題キー,課題タイプ,ステータス,優先度,作成日\n"
        "x,APP-1,タスク,完了,高,2026/02/19 7:31 午後",
        "요약,이슈 키,이슈 유형,상태,우선 순위,만듦,상태 범주\n"
        "x,APP-1,작업,배포,높음,19/2월/26 7:31 오후,완료",
        "Resumo,Chave da item,Tipo de item,Status,Prioridade,Criado,Categoria do status\n"
        "x,APP-1,Tarefa,Entregue,Alta,19/fev/26 7:31 PM,Itens concluídos",
    ],
    ids=["fr", "es", "de", "ja", "ko", "pt"],
)
def test_jira_in_other_languages(load, text):
    load(text)
    assert only("key", "type", "status", "priority", "created") == [
        ("APP-1", "task", "closed", "high", "2026-02-19T19:31:00Z")
    ]


def test_gitlab_has_usernames_beside_names_and_estimates_in_seconds(load):
    load(
        "Title,Issue ID,State,Author,Author Username,Assignee,Assignee Username,Confidential,"
        "Created At (UTC),Weight,Labels,Time Estimate\n"
        '\'-v fails,3,Open,Ada Fern,ada,"Bo Reed, Cy Vale","bo, cy",No,'
        '2020-01-17 10:36:26,,"a,b",5400\n'
        "Other,4,Closed,Ada Fern,ada,,,No,2020-01-17 10:36:26,,,0\n"
    )
    assert only("title", "reporter", "owner", "labels", "estimate", "original") == [
        ("-v fails", "ada", "bo", ["a", "b"], 1.5, {"other owners": "cy"}),
        ("Other", "ada", None, [], None, None),
    ]
    assert User.objects.get(username="bo").display_name == "Bo Reed"


def test_linear_has_javascript_dates_and_types_as_labels(load):
    load(
        "ID,Title,Status,Priority,Creator,Labels,Cycle Name,Created\n"
        "ENG-2,x,Canceled,No priority,ada@example.org,Feature,Cycle 1,"
        "Tue Aug 23 2022 13:54:01 GMT+0200 (Central European Summer Time)\n"
    )
    assert only("key", "type", "status", "priority", "reporter", "milestone", "created") == [
        ("ENG-2", "feature", "closed", None, "ada@example.org", "Cycle 1", "2022-08-23T11:54:01Z")
    ]


def test_bugzilla_writes_dashes_for_nothing(load):
    load(
        "bug_id,product,assigned_to,bug_status,resolution,priority,bug_severity,target_milestone,"
        "short_desc,changeddate\n15,App,ada,ASSIGNED,---,--,major,---,x,2009-07-22 15:27:25\n"
    )
    assert only("key", "status", "priority", "milestone", "created") == [
        ("WEB-15", "in_progress", "high", None, "2009-07-22T15:27:25Z")
    ]
    assert only("original") == [{"product": "App", "status": "ASSIGNED", "priority": "major"}]


def test_trac_splits_keywords_at_spaces_and_accepts_to_start(load):
    load("id,summary,type,status,keywords,time\n8,x,defect,accepted,ui perf,1709284500000000\n")
    assert only("type", "status", "labels", "created") == [
        ("bug", "in_progress", ["perf", "ui"], "2024-03-01T09:15:00Z")
    ]


def test_redmine_has_decimal_commas_and_notes(load):
    load(
        "#;Tracker;Status;Priority;Subject;Author;Target version;Estimated time;% Done;Created;"
        "Private;Last notes\n"
        "9;Support;Feedback;Normal;x;Fern, Ada;2.0;1,50;0;19/10/2026 17:45;No;Hi\n"
    )
    assert only("key", "type", "status", "priority", "reporter", "estimate", "created") == [
        ("WEB-9", "task", "open", "medium", "fern.ada", 1.5, "2026-10-19T17:45:00Z")
    ]
    assert only("comments")[0][0]["body"] == "Hi"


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


@pytest.mark.parametrize(
    ("given", "status"),
    [("Ready for QA", "qa"), ("Won’t Fix", "closed"), ("Not done", "open"), ("Zzz", "open")],
)
def test_an_unknown_status_gets_the_nearest_and_stays_visible(load, given, status):
    report = load(f"Title,Status\nx,{given}\n")
    assert only("status", "original") == [(status, {"status": given})]
    assert f"  status {given} → {status} (1)" in report.lines()


def test_pivotal_tasks_become_a_checklist(load):
    load(
        "Id,Story,Current State,Description,Task,Task Status,Task,Task Status\n"
        "1,x,started,Why,Call,completed,Pay,not completed\n2,y,started,,,,,\n"
    )
    assert only("title", "status", "description") == [
        ("x", "in_progress", "Why\n\n- [x] Call\n- [ ] Pay"),
        ("y", "in_progress", ""),
    ]


def test_in_a_sheet_of_tasks_they_are_the_items(load):
    load("Task,Task Status\nCall,completed\n")
    assert only("title", "status") == [("Call", "closed")]


def test_a_component_is_one_label_even_with_commas(load):
    load('Summary,Component,Owner\nx,"Images, Video",< default >\n')
    assert only("labels", "owner") == [(["Images, Video"], None)]


def test_linear_closes_a_team_s_own_status_by_either_date(load):
    load(
        "ID,Title,Description,Status,Completed,Canceled\n"
        "A-1,x,'> said,Live,2024-03-01,\nA-2,y,,Dropped,,2024-03-02\nA-3,z,,Shaping,,\n"
    )
    assert only("status", "description") == [("closed", "> said"), ("closed", ""), ("open", "")]


def test_gitlab_counts_a_month_as_four_working_weeks(load):
    load("Title,Time Estimate\nx,1mo 1w 30m\n")
    assert only("estimate") == [200.5]
