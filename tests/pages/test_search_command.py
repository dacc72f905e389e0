import json

import pytest
from django.core.management import CommandError, call_command

from tracker.management.commands import export_items
from tracker.management.commands.search import Command


def test_it_prints_a_line_for_each_match_of_every_project(items, capsys):
    call_command("search", "nginx", "sort:key-asc")
    out, err = capsys.readouterr()
    assert [line.split() for line in out.splitlines()] == [
        ["WEB-1", "open", "jeff", "Nginx", "timeout"],
        ["WEB-2", "qa", "ada", "Nginx", "crash"],
    ]
    assert err == "2 items\n"


def test_a_limit_and_corrections_are_reported(items, capsys):
    call_command("search", "ngnix ", limit=1)
    out, err = capsys.readouterr()
    assert len(out.splitlines()) == 1
    assert err == "“ngnix” also matched nginx.\n1 of 2 items\n"


def test_a_word_with_a_minus_is_no_option(items, capsys):
    Command().run_from_argv(["flyswat", "search", "-label:ui", "crash", "-v0", "--limit", "5"])
    assert capsys.readouterr().out.split()[0::5] == ["WEB-2"]


def test_export_reads_a_minus_the_same_way(items, capfd):
    export_items.Command().run_from_argv(["flyswat", "export_items", "-label:ui", "crash"])
    assert [json.loads(line)["key"] for line in capfd.readouterr().out.splitlines()] == ["WEB-2"]


def test_a_wrong_value_fails_with_a_suggestion():
    with pytest.raises(CommandError, match="Try: status:open"):
        call_command("search", "status:opne")


def test_a_title_cannot_drive_the_terminal(make_item, capsys):
    make_item("Red \x1b[31m\nalert")
    call_command("search", "alert")
    assert capsys.readouterr().out.endswith("Red  [31m alert\n")


def test_it_works_on_an_empty_data_folder(flyswat):
    assert flyswat.run("search", "nginx") == ""
