"""The same for release c5b5955, whose labels were shared by all projects."""

import pytest

from tests.upgrade.test_released_data import (  # noqa: F401
    RELEASED,
    SECRETS,
    compare,
    released,
    upgraded,
)


@pytest.fixture
def release():
    return RELEASED.with_name("c5b5955")


def test_every_row_and_column_keeps_its_value(released, upgraded, tmp_path):  # noqa: F811
    _, now, different = compare(released, upgraded, tmp_path)
    paused = [("tracker_webhook", "is_active")] * (released.name == "backup.gz")
    assert sorted((table, column) for table, _, column in different) == [
        *(("tracker_change", column) for column in ("field", "new", "old")),  # A deleted original.
        *[("tracker_item_labels", "label_id")] * 2,  # The second project's copies of labels.
        ("tracker_label", "description"),  # The private one is on its project's copy.
        ("tracker_savedsearch", "project_id"),  # A removed member's.
        *paused,
    ]
    keys = {pk: project["key"] for pk, project in now["tracker_project"].items()}
    labels = {
        pk: (keys.get(row["project_id"]), row["name"]) for pk, row in now["tracker_label"].items()
    }
    assert {("APP", "maps"), ("LAB", "maps"), ("LAB", "risky"), (None, "unused")} < {
        *labels.values()
    }
    for link in now["tracker_item_labels"].values():
        assert (
            labels[link["label_id"]][0] == keys[now["tracker_item"][link["item_id"]]["project_id"]]
        )
    covered = {keys[row["project_id"]] for row in now["tracker_webhook_projects"].values()}
    assert covered == {pk["key"] for pk in now["tracker_project"].values() if not pk["is_public"]}


def test_the_team_carries_on(upgraded):  # noqa: F811
    upgraded.shell("Webhook.objects.update(is_active=False)")
    server = upgraded.serve()

    def found(query):
        return sorted(item["key"] for item in server.get("/api/search", q=query).json["items"])

    public = server.get("/milestones").text + server.get("/labels").text
    assert [word for word in ("Takeover", "Flight", "Filing") if word in public] == []
    done = server.get("/milestones", show="done").text
    assert "1 of 3" in done and "2 carried over" in done
    assert "deleted an item, the original of this duplicate" in server.get("/items/APP-9").text

    server.token = SECRETS["token"]
    assert "Filing in March" in server.get("/api/labels").text
    maps = [each for each in server.get("/api/labels").json["labels"] if each["name"] == "maps"]
    assert [(each["colour"], each["description"]) for each in maps] == [("teal", "Tiles, pins")] * 2
    assert found("label:maps ") == ["APP-1", "LAB-1"]
    assert found("client:acme ") == found("customer:acme ") == ["LAB-1"]
    assert found("in:attachments route ") == ["APP-1"]
    assert "<gpx/>" in upgraded.shell("print(Attachment.objects.get(name='route.gpx').text)")
    assert found("LAB-2 ")[0] == "APP-7"
    assert server.request("POST", "/api/bulk-edits/3/undo").json["restored"] == 1
    assert found("label:risky ") == ["LAB-1"]
    assert "Traceback" not in server.output
