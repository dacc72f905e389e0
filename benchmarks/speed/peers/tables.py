"""The SQL that FTS5 and PostgreSQL share: a keystroke is one statement, which matches once."""

from collections.abc import Iterable, Iterator
from typing import Any

from benchmarks.speed.entries import Entry
from benchmarks.speed.peers.base import FACET_SIZE, PAGE, Answer, Question
from tracker.search_index import FACETS

SINGLE = [field for field in FACETS if field != "label"]
COLUMNS = ", ".join(f"{field} text" for field in SINGLE)
LABELS = "CREATE TABLE labels (pk bigint, label text, PRIMARY KEY (pk, label))"


def item_row(entry: Entry) -> tuple[int | str, ...]:
    return entry.pk, *(entry.values[field][0] for field in SINGLE)


def label_rows(entries: Iterable[Entry]) -> Iterator[tuple[int, str]]:
    return ((entry.pk, label) for entry in entries for label in entry.values["label"])


def statement(question: Question, matches: str, in_title: str, placeholder: str) -> str:
    """`matches` is a FROM and a WHERE. Parameters are named as in `parameters`."""

    def where(filters: Iterable[str]) -> str:
        return " AND ".join(["TRUE", *map(condition, filters)])

    def condition(field: str) -> str:
        equal = f"{field} = {placeholder.format(field)}"
        if field in SINGLE:
            return equal
        return f"EXISTS (SELECT 1 FROM labels WHERE pk = found.pk AND {equal})"

    chosen = f"FROM found WHERE {where(question.filters)}"
    parts = [
        f"SELECT 'total', '', count(*) {chosen}",
        f"SELECT 'page', '', pk {chosen} ORDER BY {in_title} DESC, pk DESC LIMIT {PAGE}",
        *(
            f"SELECT '{field}', {field}, count(*)"
            f" FROM found {'' if field in SINGLE else 'JOIN labels USING (pk)'}"
            f" WHERE {where(filters)} GROUP BY 2 ORDER BY 3 DESC LIMIT {FACET_SIZE}"
            for fields, filters in question.countings()
            for field in fields
        ),
    ]
    return (
        f"WITH found AS MATERIALIZED ({matches} AND project <> {placeholder.format('hidden')}) "
        + " UNION ALL ".join(f"SELECT * FROM ({part}) AS part" for part in parts)
    )


def parameters(question: Question, words: str) -> dict[str, str]:
    return {"words": words, "hidden": question.hidden_project, **question.filters}


def answer(rows: Iterable[Any]) -> Answer:
    parts: dict[str, list[tuple[str | None, int]]] = {"page": []}
    for part, value, number in rows:
        parts.setdefault(part, []).append((value, number))
    return Answer(parts.pop("total")[0][1], [pk for _, pk in parts.pop("page")], parts)
