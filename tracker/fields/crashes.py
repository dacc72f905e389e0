"""The kinds of field that tell one crash from another, and count how often it happened."""

from collections.abc import Iterator, Sequence

from django.core.exceptions import ValidationError

from tracker import permissions, sql
from tracker.fields import checks
from tracker.fields.base import Field, Proposal
from tracker.fields.kinds import Number
from tracker.models import Item
from tracker.permissions import Actor


def item_with(fingerprint: str, project: int, actor: Actor) -> Item | None:
    """The first that the actor sees. Until the transaction ends, others who ask must wait."""
    sql.take_turn("crashes")
    here = permissions.visible_items(actor).filter(project=project).as_links()
    return here.filter(fingerprint=fingerprint).order_by("pk").first()


class Fingerprint(Field):
    """Unique among the items that an actor sees in a project. A hidden one may have it too."""

    kind = "fingerprint"

    def check_filled(self, value: object) -> str:
        return checks.line(value, self.noun)

    def objections(self, actor: Actor, proposals: Sequence[Proposal]) -> Iterator[str]:
        for pk, project, _, new in proposals:
            other = item_with(new, project, actor) if pk and new else None
            yield f"{other.key} has that fingerprint." if other else ""


class Count(Number):
    annotation = int | None

    def check_filled(self, value: object) -> int:
        if not (number := super().check_filled(value)).is_integer():
            raise ValidationError(f"The {self.noun} must be a whole number.")
        return int(number)
