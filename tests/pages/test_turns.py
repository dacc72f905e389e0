import threading

from tracker.views.search import turns


def test_a_keystroke_is_answered_while_another_is_stuck(keystroke, make_item, monkeypatch):
    make_item("Nginx")
    monkeypatch.setattr(turns, "_turn", stuck := threading.Lock())
    with stuck:
        assert keystroke("nginx", caret=5).keys == ["WEB-1"]
        assert stuck.locked()
    assert keystroke("nginx", caret=5).keys == ["WEB-1"]
    assert not stuck.locked()
