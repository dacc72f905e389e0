"""Search in other languages than English. The texts are model-written."""

import json
from pathlib import Path

import pytest
import Stemmer
from django.contrib.auth.models import AnonymousUser
from django.core.management import call_command

from search import upkeep
from search.text import languages
from search.text.stems import STEMMERS
from tracker.models import Item
from tracker.search_index import item_index, searcher_for

CASES = Path(__file__).parents[3] / "shared/cases"

# A title, the words that find it, and those that must not.
TEXTS = [
    ("لا تظهر الرسائل في الصفحة الرئيسية", ["رسائل", "صفحة"], []),
    ("Չի աշխատում ֆայլերի ներբեռնումը", ["ներբեռնում"], []),
    ("Ezin dira fitxategiak gorde karpeta honetan", ["fitxategia"], []),
    ("Не могат да се изтрият снимките от профила", ["профил"], []),
    ("No es poden esborrar les imatges del perfil", ["imatge"], []),
    ("Nelze smazat objednávky v košíku", ["objednávka", "košík"], []),
    ("Billederne bliver ikke vist på forsiden", ["billede", "forside"], []),
    ("De facturen worden niet naar de klanten gestuurd", ["factuur", "klant"], []),
    ("Ne eblas forigi la dosierojn el la dosierujo", ["dosiero"], []),
    ("Kasutajate nimekiri ei avane pärast sisselogimist", ["kasutaja"], []),
    ("Laskuja ei voi poistaa asiakkaan sivulta", ["lasku", "sivulla"], []),
    ("Les utilisateurs ne voient pas les tableaux créés", ["l'utilisateur", "tableau", "créé"], []),
    ("Geänderte Einstellungen werden nicht gespeichert", ["Einstellung", "geaendert"], []),
    ("Δεν εμφανίζονται οι παραγγελίες των πελατών", ["παραγγελία", "ΠΕΛΑΤΗΣ"], []),
    ("फ़ाइलें अपलोड नहीं हो रही हैं", ["फ़ाइल", "फ़ाइलों"], []),
    ("A felhasználók nem tudják törölni a számlákat", ["felhasználó", "számla"], []),
    ("Pengguna tidak dapat menghapus pesanan yang lama", ["hapus", "dihapus"], []),
    ("Ní féidir an chomhad a oscailt nó a shábháil", ["comhad"], []),
    ("Gli ordini annullati non vengono mostrati", ["ordine", "annullato"], []),
    ("Nepavyksta ištrinti užsakymų iš krepšelio", ["užsakymas"], []),
    ("प्रयोगकर्ताहरूले फाइल मेट्न सक्दैनन्", ["प्रयोगकर्ता"], []),
    ("Brukerne får ikke åpnet vedleggene sine", ["vedlegg"], []),
    ("کاربران نمی‌توانند پیام‌ها را حذف کنند", ["پیام"], []),
    ("Nie można usunąć zamówień ani załączników", ["załącznik"], []),
    ("As imagens e os cartões não aparecem na página", ["imagem", "cartão"], []),
    ("Comenzile utilizatorilor nu se salvează", ["utilizator"], []),
    ("Не видно кнопок в настройках", ["кнопка", "настройки", "настройкой"], ['"кнопка"']),
    ("Корисници не могу да обришу поруке", ["порука"], []),
    ("Los usuarios no pueden borrar sus facturas", ["usuario", "borrado"], []),
    ("Användarna kan inte öppna bilagorna", ["bilaga"], []),
    ("கோப்புகளை நீக்க முடியவில்லை", ["கோப்புகள்"], []),
    ("İletişim listesindeki kullanıcılar pakete eklenmiyor", ["KULLANICI", "paket"], []),
    ("Помилка на кнопці після оновлення", ["помилки", "кнопками"], []),
    ("Was passiert, wenn man Lieferungen speichern will", ["Lieferung"], []),
    ("Fakturan och lösenordet sparas inte", ["faktura", "lösenord"], []),
    ("Siparişlerim sayfası açılmıyor", ["sayfa"], []),
    ("Erro ao salvar as configurações", ["configuracao"], []),
    ("خطأ في تحميل الملفات", ["ملفات"], []),
    ("Грешка при плащане с карта", ["картата"], []),
    # Compounds
    ("Die Schlussrechnung fehlt im Kundenportal", ["Rechnung", "Portal", "Kunde"], ["Port"]),
    ("Die laufende Abrechnung kennt keinen Unterbefehl", [], ["Rechnung", "Fehler", "Ende"]),
    ("PDF-Dateien und E-Mail-Adressen fehlen", ["PDF-Datei", "E-Mail-Adresse"], ["CSV-Datei"]),
    ("Не приходят push-уведомления", ["push-уведомление"], []),
    ("Lange Dateinamen führen zu einem Eingabefehler", ["Name", "Fehler", "Dateien"], []),
    ("Het wachtwoordbeheer werkt niet op de inlogpagina", ["wachtwoord", "pagina"], []),
    # Without spaces
    ("검색창에서 결과가 보이지 않음", ["검색창을", "결과는", "검색창으로"], ["검색창문"]),
    ("앱 사용 중 API 오류", ["앱이", "API를", "오류에서는", "오류들이", "오류마다"], ["사용자"]),
    ("CSVを出力できません", ["出力できない", "CSVを出力する"], []),
    ("画面が開かなかった", ["開く", "開いた", "開きます"], ["画面がちらつく"]),
    ("開発環境の段落", [], ["開く", "落ちる"]),
    ("頭髮顏色設置無法保存", ["头发", "设置", "無法"], []),
    ("发现软件无法启动", ["發現", "啟動", "啓動"], []),
    # English, beside all those
    ("Cannot serve the logo to a listener", [], ["server", "log", "list", "liste"]),
]


@pytest.mark.parametrize("rebuilt", [False, True])
def test_forms(rebuilt, make_item, titles):
    for title, _, _ in TEXTS:
        make_item(title)
    if rebuilt:
        upkeep.reindex(item_index)
    exact = searcher_for(None, corrects=False)
    lost = [q for title, qs, _ in TEXTS for q in qs if title not in titles(f"{q} ", exact)]
    wrong = [q for title, _, qs in TEXTS for q in qs if title in titles(f"{q} ", exact)]
    assert (lost, wrong) == ([], [])


@pytest.mark.skipif(not CASES.exists(), reason="needs the shared cases")
def test_shared_cases(searcher):
    call_command("import_items", CASES / "languages-items.jsonl")
    keys = {item.pk: item.key for item in Item.objects.all()}
    for case in map(json.loads, (CASES / "languages-queries.jsonl").read_bytes().splitlines()):
        found = [keys[pk] for pk in searcher.search(case["q"], limit=None).pks]
        assert set(case.get("finds", ())) <= set(found), case
        assert set(case.get("misses", ())).isdisjoint(found), case
        assert "first" not in case or found[0] == case["first"], case
        if "top" in case:
            assert keys[searcher.search(case["q"], close=True).pks[0]] == case["top"], case


def test_every_stemmer_is_used():
    others = {"english", "porter", "dutch_porter"}
    assert len(set(STEMMERS.values())) == len(set(Stemmer.algorithms()) - others)
    assert all(map(Stemmer.Stemmer, STEMMERS.values()))


@pytest.mark.parametrize(
    "pair",
    [
        {"заказ": "Заказ не виден", "заказы": "Заказы не видны"},
        {"设置": "设置丢失", "設置": "設置丟失"},
        {"保存できない": "保存できない", "保存できません": "保存できません"},
        {"상품이": "상품이 없음", "상품을": "상품을 못 찾음"},
    ],
)
def test_the_typed_form_comes_first(pair, make_item, titles):
    for title in pair.values():
        make_item(title)
    for typed, title in pair.items():
        assert titles(f"{typed} ") == [title, *(set(pair.values()) - {title})]


def marked(results, text):
    return [piece for piece, is_match in results.highlighter.mark(text) if is_match]


def test_forms_are_highlighted_and_stop_words_are_not(make_item, searcher):
    german = make_item("Die Rechnungen und die Schlussrechnung werden nicht gedruckt").title
    english = make_item("Workers die, and the list has no listener").title
    make_item("Workers die at night")
    make_item("Die Liste der Kunden ist leer")
    make_item("Processes die in the night")
    assert marked(searcher.search("und Rechnung nicht "), german) == [
        "Rechnungen",
        "Schlussrechnung",
    ]
    assert marked(searcher.search("list die "), english) == ["die", "list"]


def test_stop_words_make_no_close_match(make_item, searcher):
    wanted = make_item("Rechnungen werden doppelt verschickt")
    make_item("Das Bild wird nicht in der Liste angezeigt")
    query = "warum wird die Rechnung nicht nur einmal verschickt "
    results = searcher.search(query, close=True)
    assert (results.pks, results.lacks) == ([wanted.pk], {wanted.pk: ["warum"]})


def test_likely_duplicates_go_by_forms(make_item, searcher):
    original = make_item("Товары пропадают из корзины")
    make_item("Кнопка не видна на странице, и это не исправлено")
    assert searcher.similar("Товар пропадает в корзине") == [original.pk]


@pytest.mark.parametrize(
    ("title", "typo", "meant"),
    [
        ("Настройки не сохраняются", "настрйоки", "настройки"),
        ("Η παραγγελία δεν αποθηκεύεται", "παραγελία", "παραγγελια"),
        ("उपयोगकर्ता नहीं मिला", "उपयोकर्ता", "उपयोगकर्ता"),
        ("Die Bestellung wird nicht angezeigt", "Bestelung", "bestellung"),
    ],
)
def test_corrections(title, typo, meant, make_item, searcher):
    make_item(title)
    assert list(searcher.search(f"{typo} ").corrections.values()) == [[meant]]


def test_a_correction_matches_in_every_form(make_item, searcher):
    for title in ("Корзина пуста", "Что делать с корзинами"):
        make_item(title)
    assert searcher.count("корзна ") == 2


def test_a_foreign_word_is_not_corrected_into_english(project, make_item, searcher):
    Item.objects.bulk_create(
        Item(project=project, number=n, title="The fracture has a problem with the connection")
        for n in range(100, 400)
    )
    make_item("La facture est vide après la connexion")
    make_item("Una connection lenta blocca il caricamento delle immagini")
    assert searcher.search("le contenu a un probleme ").corrections == {}
    for query in ("facture ", "factures ", "connexion ", "problème ", "facture vide probleme "):
        assert searcher.search(query).corrections == {}, query
    assert searcher.search("fractre ").corrections["fractre"][0] == "fracture"


def test_an_english_typo_is_not_taken_for_a_form_of_a_quoted_word(project, make_item, searcher):
    Item.objects.bulk_create(
        Item(project=project, number=n, title="It is not shown before the upload")
        for n in range(100, 700)
    )
    make_item("Die Meldung 'save before exit' wird nicht übersetzt")
    assert searcher.search("befoer ").corrections == {"befoer": ["before"]}


@pytest.mark.parametrize("query", ["a wiew ", "to custom table wiew "])
def test_a_typo_does_not_make_a_query_foreign(query, make_item, searcher):
    make_item("Add a row to the custom table view")
    assert searcher.search(query).corrections == {"wiew": ["view"]}


def test_comments_may_be_in_another_language(make_item, searcher):
    item = make_item("The export fails when there is no header")
    item.comments.create(body="Thanks, José")
    item.comments.create(body="Das passiert nur bei größeren Bestellungen")
    item.comments.create(body="Looks like the label Корзина is the cause")
    assert searcher.count("Bestellung корзины in:comments ") == 1


def test_a_title_beside_an_english_log(make_item):
    log = "Error: could not write to the file because there is no space left on the device"
    title = "Absturz beim Speichern der Einstellungen"
    make_item(title, description=f"{log}. {title} und Bestellungen")
    assert searcher_for(None, corrects=False).count("Einstellung Bestellung ") == 1


def test_english_sentences_of_a_foreign_item_stay_exact(make_item):
    item = make_item("Die Seite wird nicht geladen")
    item.comments.create(body="We cannot serve the file. Das betrifft alle Bestellungen")
    exact = searcher_for(None, corrects=False)
    queries = ["server ", "serving ", "Bestellung ", '"the file das betrifft"']
    assert list(map(exact.count, queries)) == [0, 1, 1, 1]


def test_endings_make_nothing_alike(make_item, searcher):
    for title in ("ログインできない", "로그인이 안 됩니다", "화면에서 오류가 발생합니다"):
        make_item(title)
    sound = make_item("音が出ません")
    assert searcher.search("動画の音が出ない ", close=True).pks == [sound.pk]
    assert searcher.similar("동영상 재생이 안 됩니다") == []


def test_every_text_follows_a_change_of_language(make_item, searcher):
    item = make_item("It is not shown on the page")
    item.comments.create(body="Bestellungen")
    exact = searcher_for(None, corrects=False)
    for title, found in (("Das wird auf der Seite nicht angezeigt", 1), (item.title, 0)):
        item.title = title
        item.save(update_fields=["title"])
        assert exact.count("Bestellung ") == found
        call_command("reindex", "--check")


def test_a_project_may_name_its_languages(project, public_project, make_item):
    exact = searcher_for(None, corrects=False)
    item = make_item("Bestellungen")
    make_item("Cannot serve the file when it is large")
    make_item("Les journaux sont vides")

    def found():
        return [exact.count(f"{word} ") for word in ("Bestellung", "server", "journal")]

    assert found() == [0, 0, 1]
    for named, expected in ((["en"], [0, 0, 0]), (["de", "en"], [1, 0, 0]), (["de"], [1, 0, 0])):
        project.languages = named
        project.save()
        assert found() == expected, named
    item.project = public_project
    item.save()
    assert found() == [0, 0, 0]
    call_command("reindex", "--check")


def test_hidden_languages_change_nothing(make_item, public_project):
    title = make_item("Workers die: serve the listener a list", project=public_project).title

    def seen():
        visitor = searcher_for(AnonymousUser())
        found = []
        for query in ("server ", "die list ", "lisst ", "listé "):
            results = visitor.search(query, close=True)
            about = results.reasons, results.corrections, marked(results, title)
            found.append((results.pks, about, visitor.explain(query)))
        return found

    before = seen()
    for _ in range(3):
        make_item("Die Liste der Server und die Kundenliste werden nicht angezeigt")
    assert seen() == before


@pytest.mark.parametrize(
    "text",
    ["", "tableview", "Ti.UI.Window setTitle()", "Password reset", "Thanks to José for the fix"],
)
def test_english_is_no_other_language(text):
    assert languages.of_report(text) == ()
