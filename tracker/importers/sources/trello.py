"""A Trello board, as JSON or CSV. A card's list is its status, and an archived card is closed."""

import re
from collections import defaultdict
from typing import Any

from tracker.importers.sources.base import Row, add_to_description, checklist
from tracker.importers.sources.objects import JsonSource, Object, Part, number
from tracker.importers.sources.table import TableSource
from tracker.importers.values import confidential

RENAMED = {"idShort": "number", "name": "title", "desc": "description", "due": "due"} | {
    "dateLastActivity": "updated"
}
CREATIONS = {"createCard", "copyCard", "convertToCardFromCheckItem", "emailCard"}
CARD_ID = re.compile(r"([4-9][0-9a-f]{7})[0-9a-f]{16}")  # It starts with its time.
CARD_NUMBER = re.compile(r"/c/\w+/(\d+)(?:-|\Z)")
COLOURED = re.compile(
    r"(.*?) ?\(((?:red|orange|yellow|lime|green|sky|blue|purple|pink|black)(?:_dark|_light)?)\)"
)


def _created(card: object) -> Row:
    return {"created": int(found[1], 16)} if (found := CARD_ID.fullmatch(str(card))) else {}


class Board:
    """What cards refer to. A single card's export has its own."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.lists, self.members, self.fields = (
            {str(each.members.get("id")): each for each in part.each(name)}
            for name in ("lists", "members", "customFields")
        )
        self.checklists, self.actions = defaultdict(list), defaultdict(list)
        for each in _in_order(part.each("checklists")):
            self.checklists[str(each.members.get("idCard"))].append(each)
        for each in reversed(part.each("actions")):
            self.actions[str(each.part("data").part("card").members.get("id"))].append(each)


class TrelloJson(JsonSource):
    tracker = "Trello"
    full_name = "fullName"
    _board: Board | None = None

    def likeness(self, value: Object) -> int:
        return 5 * ("idList" in value)

    def read(self, item: Part, page: Part) -> Row:
        if self._board is None or self._board.part is not page:
            self._board = Board(page or item)
        board, card = self._board, str(item.members.get("id"))
        row = item.rename(RENAMED) | _created(card) | {"id": item.members.get("id")}
        row["url"] = item.members.get("shortUrl") or item.members.get("url")
        column = board.lists.get(str(item.members.get("idList"))) or item.part("list")
        row["status"] = column.take("name")
        row["is_closed"] = any([column.take("closed"), *map(item.take, ("closed", "dueComplete"))])
        row["closed"] = item.take("dateCompleted", "dateClosed")
        members = (
            board.members.get(str(each.value)) for each in Part(item.members).each("idMembers")
        )
        self.add_owners(row, [*filter(None, members)])
        self.add_labels(row, item.each("labels"))
        self._read_actions(item, board, row)
        for each in board.checklists[card]:
            steps = _in_order(each.each("checkItems"))
            text = checklist(
                (step.take("state") == "complete", step.take("name")) for step in steps
            )
            add_to_description(row, f"**{each.take('name')}**\n\n{text}".strip())
        row["custom"] = {"Start date": item.take("start")} | self._custom(item, board)
        return row

    def _read_actions(self, item: Part, board: Board, row: Row) -> None:
        row["comments"] = []
        if creator := board.members.get(str(item.members.get("idMemberCreator"))):
            row["reporter"] = self.person(creator)
        for action in board.actions[str(item.members.get("id"))]:
            kind = str(action.members.get("type"))
            if kind == "commentCard":
                author, body = (
                    self.person(action.part("memberCreator")),
                    action.part("data").take("text"),
                )
                row["comments"].append(
                    self.comment(action, author, action.take("date"), body or "")
                )
            elif kind in CREATIONS:
                row["reporter"] = self.person(action.part("memberCreator"))
        # An export holds only the board's last 1,000 actions.
        if isinstance(count := item.part("badges").take("comments"), int):
            row["comment_count"] = count

    def _custom(self, item: Part, board: Board) -> dict[str, Any]:
        values = {str(field.take("name")): None for field in board.fields.values()}
        for each in item.each("customFieldItems"):
            if field := board.fields.get(str(each.members.get("idCustomField"))):
                chosen = each.members.get("idValue")
                options = (o for o in field.each("options") if o.members.get("id") == chosen)
                value = next(options, each).part("value").take("text", "number", "date", "checked")
                values[str(field.take("name"))] = value
        for title in filter(confidential.is_mark, [*values]):
            self.mark(title, values.pop(title))
        return values


def _in_order(parts: list[Part]) -> list[Part]:
    return sorted(parts, key=lambda each: number(each.take("pos")) or 0)


class TrelloCsv(TableSource):
    tracker = "Trello"
    has_custom_fields = True
    signs = "card id + card name, card name + list name"
    columns = {
        "id": "card id",
        "url": "card url",
        "status": "list name",
        "owner": "members",
        "updated": "last activity date",
        "is_closed": "archived, due complete",
        "keep": "board name",
        "ignored": """list id, board id, attachment count, attachment links, vote count,
            comment count, checklist item total count, checklist item completed count,
            due reminder""",
    }

    def people(self, cell: str) -> list[str]:
        return [name.strip() for name in cell.split(",") if name.strip()]

    def read(self, row: Row) -> None:
        row |= _created(self.first("id")) | {"url": self.first("url")}
        if found := CARD_NUMBER.search(row["url"]):
            row["key"] = found[1]
        super().read(row)
        # A label is written `urgent (red)`, or `(red)` if it has no name.
        labels = [(COLOURED.fullmatch(name.strip()), name) for name in row.get("labels", ())]
        row["label_looks"] = {found[1] or found[2]: (found[2], "") for found, _ in labels if found}
        if labels:
            row["labels"] = [found[1] or found[2] if found else name for found, name in labels]
