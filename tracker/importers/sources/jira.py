"""Jira's CSV export, from Server or Cloud, in the language of whoever exported it."""

import re
from collections import defaultdict
from typing import Any

from tracker.importers.sources.table import Table, TableSource
from tracker.importers.values.choices import look_up
from tracker.importers.values.spelling import fold

COMMENT = re.compile(r"(\d[^;\n]{4,30}\d:\d\d[^;\n]{0,12});([^;\n]{0,150});(.*)", re.DOTALL)
ACCOUNT_ID = re.compile(r"[0-9a-f]{24}|\w{2,8}:[0-9a-f-]{36}(:[0-9a-f-]{36})?")


class Jira(TableSource):
    may_hold_jira_markup = True
    signs = "summary + issue id, summary + issue type"
    columns = {
        "key": """issue key, work item key, clé de ticket, clé du ticket, clé de la demande,
            clave de actividad, vorgangsschlüssel, clave de incidencia, clave de la incidencia,
            chave da item, chave do item, chave do problema, chiave ticket, issuesleutel, 課題キー,
            klucz zgłoszenia, ключ проблемы, ключ задачи, ключ запроса, 问题关键字, 事务密钥,
            이슈 키""",
        "category": """status category, catégorie d'état, statuskategorie, categoría de estado,
            categoria do status, категория статуса, 상태 범주, ステータス カテゴリ, 状态类别,
            kategoria statusu, categoria stato, statuscategorie""",
    }
    roles = {"category": "Status category"}

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._accounts = self._account_names()

    @classmethod
    def likeness(cls, table: Table) -> int:
        return super().likeness(table) + any(map(COMMENT.match, table.examples.values()))

    def status_hint(self, status: str) -> str | None:
        category = self.first("category")
        return look_up("status", category) if category else super().status_hint(status)

    def person(self, name: str) -> str:
        return self._accounts.get(name, name)

    def comments(self, cell: str) -> Any:
        if found := COMMENT.fullmatch(cell):
            return [{"created": found[1], "author": self.person(found[2]), "body": found[3]}]
        return super().comments(cell)

    def _account_names(self) -> dict[str, str]:
        """The names behind the account ids that sign Cloud's comments, from any row."""
        positions = defaultdict(list)
        for index, name in enumerate(self.table.names):
            positions[fold(name)].append(index)
        pairs: list[tuple[int, int]] = []
        for name, ids in positions.items():
            if "id" in name.split():
                # Whatever the language, n columns of names are followed by n columns of ids.
                before = [index - len(ids) for index in ids if index >= len(ids)]
                named = name.endswith(" id") and positions.get(name.removesuffix(" id"))
                pairs += zip(ids, named or before, strict=False)
        accounts: dict[str, str] = {}
        for _, cells in self.table.body() if pairs else ():
            for pair in pairs:
                if isinstance(cells, list) and max(pair) < len(cells):
                    account, name = (cells[index].strip() for index in pair)
                    if name and ACCOUNT_ID.fullmatch(account):
                        accounts.setdefault(account, name)
        return accounts
