"""Which texts a word finds, and which it must not."""

import json
from pathlib import Path

import pytest
from django.core.management import call_command

from search import upkeep
from search.text.lexicon import sounds
from tracker.models import Item
from tracker.search_index import item_index

CASES = Path(__file__).parents[3] / "shared/cases"

# A title, the queries that find it, and the queries that do not.
TEXTS = [
    ("XMLHttpRequest hangs", ["xml ", "HttpRequest ", "request ", "xmlhttpr"], ['"ttp"']),
    ("parse_HTTPHeader2 fails", ["httpheader ", "header2 ", "parse_http ", "parse.HTTP"], []),
    ("utf8mb4 collation", ["utf8 ", "mb4 ", "utf "], ["utf7 "]),
    ("Since v10.12.3-rc1", ["10.12 ", "12.3 ", "v10.12.3-rc1 ", "rc1 "], ["10.3 ", "0.12 "]),
    (r"C:\Users\kim\app.config", [r"kim\app.config ", "users/kim ", r"C:\Users"], ["kim.users "]),
    ("Mail kim.lee+x@mail.example.org", ["kim.lee+x@mail.example.org ", "example.org "], []),
    ("GET http://host:8080/a?b=1&c=2#d", ["host:8080 ", "http://host:8080/a?b=1&c=2#d "], []),
    ("Fixed in NET-77, again", ["net-77 ", "NET-7"], ["NET-78 ", "NET-7 "]),
    ("F# and g++ builds", ["f# ", "g++ "], ["f++ ", "g "]),
    ("Objective-C++17 port", ["c++ ", "c++17 ", "objective-c++ "], ["c# "]),
    ("ASP.NET on Node.js", [".net ", "node.js ", "asp.net"], []),
    ("Foo::bar() and $el->next", ["foo::bar ", "bar() ", "$el->next "], []),
    ("Use --dry-run or __init__", ["--dry-run ", "__init__ ", "dry-run "], ["run-dry "]),
    ("Straße in Århus, Søren Łukasz", ["strasse ", "arhus ", "soren ", "lukasz ", "STRAẞE "], []),
    ("ﬁle ＷＩＤＥ １２３x", ["file ", "wide ", "123x "], []),
    ("Re\u0301sume\u0301 soft\u00adhyphen", ["résumé ", "resume ", "softhyphen "], []),
    ("İstanbul ΟΔΟΣ Ёлка", ["istanbul ", "οδός ", "елка "], []),
    ("It won’t open", ["won't ", '"won\'t open"', "“won’t open”"], []),
    ("ログイン画面でクラッシュ", ["画面", "クラッシュ", "ｸﾗｯｼｭ", "ログ"], ["面画"]),
    ("로그인할때 오류", ["로그인", "오류 "], ["류오"]),
    ("打开iPhone12设置失败", ["iphone ", "设置", "打开iphone12"], ["开设"]),
    ("Deploy 🔥 failed", ["🔥"], ["🎉"]),
    ("Connections were retried", ["connection ", "connected ", "retry "], ['"connection"']),
    ("Authentication", ["a", "authenticati", "authentcation ", "authnet", "auth*"], ["authnet*"]),
    ("Python exception", ["exceptions ", "exceptins ", "pyhton "], ['"exceptins"', "pyth0n "]),
    ("Steven", ["steeven ", "stefen "], []),
    ("Out of\nmemory, again", ['"of memory again"', '"out of m'], ['"memory of"', '"out memory"']),
    ("status: 500 not found", ["status: 500", "not found", "status: 500 not found "], []),
    ("TypeError: label: undefined", ["TypeError: label: undefined "], []),
]


@pytest.mark.parametrize("rebuilt", [False, True])
def test_texts(rebuilt, make_item, titles):
    for title, _, _ in TEXTS:
        make_item(title)
    if rebuilt:
        upkeep.reindex(item_index)
    assert [q for title, finds, _ in TEXTS for q in finds if title not in titles(q)] == []
    assert [q for title, _, misses in TEXTS for q in misses if title in titles(q)] == []


@pytest.mark.skipif(not CASES.exists(), reason="needs the shared cases")
@pytest.mark.parametrize("rebuilt", [False, True])
def test_shared_cases(rebuilt, searcher):
    call_command("import_items", CASES / "search-items.jsonl")
    if rebuilt:
        upkeep.reindex(item_index)
    keys = {item.pk: item.key for item in Item.objects.all()}
    for case in map(json.loads, (CASES / "search-queries.jsonl").read_bytes().splitlines()):
        found = [keys[pk] for pk in searcher.search(case["q"], limit=None).pks]
        assert set(case.get("finds", ())) <= set(found), case
        assert set(case.get("misses", ())).isdisjoint(found), case
        assert "first" not in case or found[0] == case["first"], case


@pytest.mark.parametrize("word", ["organization", "generously", "dying", "getElementById", "1.2.3"])
def test_every_keystroke_of_a_word_finds_it(word, make_item, titles):
    make_item(word)
    for length in range(1, len(word) + 2):
        assert titles(f"{word} "[:length]) == [word]


def test_symbols_alone_find_nothing(make_item, searcher):
    make_item("a -> b")
    for text in ["->", "???", "*", '"!"', "#", "$ %", "status:new &&"]:
        assert searcher.count(text) == 0, text
        assert "Symbols alone" in str(searcher.hint(text))


def test_sounds():
    assert sounds("python") == ("P0N", "PTN")
    assert sounds("exception") == ("AKSPXN",)


def test_corrections_are_reported_and_rank_below_exact_hits(make_item, searcher, titles):
    make_item("other", description="recieve")
    for _ in range(220):
        make_item("receive")
    assert searcher.search("recieve ").corrections == {"recieve": ["receive"]}
    assert titles("recieve ") == ["other", *["receive"] * 220]
    assert titles('"recieve"') == ["other"]
    assert searcher.count("-recieve ") == 220
    assert searcher.search("receive ").corrections == {}


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("crash ", "Crashes, a crash, a crasher", ["Crashes", "crash"]),
        ("mailer ", "InvoiceMailer", ["Mailer"]),
        ("conf", "Reconfigure config", ["conf"]),
        ("strasse cafe ", "Große Straße, Cafe\u0301!", ["Straße", "Cafe\u0301"]),
        ("stras", "Straße", ["Straß"]),
        ('"null pointer" -null', "null, Null  pointer", ["Null  pointer"]),
        ("exeption ", "An exception", ["exception"]),
        ("报表", "导出报表时", ["报表"]),
    ],
)
def test_highlights(query, text, marked, make_item, searcher):
    make_item(text)
    pieces = searcher.search(query).highlighter.mark(text)
    assert [piece for piece, matched in pieces if matched] == marked


def test_a_snippet_comes_from_where_a_long_text_matched(searcher):
    highlighter = searcher.search('"null pointer"').highlighter
    for words in range(395, 405):
        text = "word " * words + "null pointer" + " word" * 1_000
        snippet = highlighter.mark(highlighter.line(text))
        assert ("null pointer", True) in snippet
        assert sum(len(piece) for piece, _ in snippet) < 220
