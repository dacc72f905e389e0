"""The changes that people make most, in turn: a status, a title and a comment."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.speed.site import Visitor
from tracker import actions
from tracker.models import Item, Status, User

COMMENT_LENGTH = 300


class Edit(NamedTuple):
    item: Item
    field: str
    value: str

    def save(self, actor: User) -> None:
        if self.field == "comment":
            actions.add_comment(actor, self.item, self.value)
        else:
            actions.edit_item(actor, self.item, **{self.field: self.value})

    def send(self, visitor: Visitor) -> None:
        if self.field == "comment":
            visitor.api(f"items/{self.item.key}/comments", "POST", {"body": self.value})
        else:
            visitor.api(f"items/{self.item.key}", "PATCH", {self.field: self.value})


def of(items: Sequence[Item]) -> list[Edit]:
    """Each item borrows its new text from the one before it."""
    edits = []
    for place, item in enumerate(items):
        other = items[place - 1]
        choices = (
            ("status", Status.OPEN if item.status == Status.QA else Status.QA),
            ("title", other.title),
            ("comment", f"{other.title}\n{other.description}"[:COMMENT_LENGTH]),
        )
        edits.append(Edit(item, *choices[place % len(choices)]))
    return edits
