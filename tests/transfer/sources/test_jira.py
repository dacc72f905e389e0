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


def test_jira_is_known_by_its_comments_alone(load):
    load("Title,Comment\nx,23/Sep/25 12:05 AM;bo;Hi\n")
    assert only("comments") == [[{"author": "bo", "created": "2025-09-23T00:05:00Z", "body": "Hi"}]]
