from tests.transfer.conftest import only


def test_trac_splits_keywords_at_spaces_and_accepts_to_start(load):
    load("id,summary,type,status,keywords,time\n8,x,defect,accepted,ui perf,1709284500000000\n")
    assert only("type", "status", "labels", "created") == [
        ("bug", "in_progress", ["perf", "ui"], "2024-03-01T09:15:00Z")
    ]
