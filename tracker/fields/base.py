"""What the rest of the tracker may ask of any field of an item.

A field's *value* is always spelt as in the item format: a username, a list of names, None. Only the
field knows how that is stored, so a field that is no column overrides `read`, `write` and `save`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple, cast

from django import forms
from markupsafe import Markup

from search import schema
from tracker.models import Item, Project
from tracker.permissions import Actor

Values = dict[str, Any]
"""Values by the names of their fields."""
InProjects = Sequence[tuple[int, Any]]
"""Values, each after the id of its item's project."""


class Difference(NamedTuple):
    item: Item
    field: str
    old: Any
    new: Any


class Proposal(NamedTuple):
    """A value that an item is to have."""

    pk: int | None
    """None for a new item."""
    project: int
    old: Any
    new: Any


def as_noun(heading: str) -> str:
    """As it stands in a sentence. `QA OK date` keeps its capitals."""
    return heading.lower() if heading[1:] == heading[1:].lower() else heading


@dataclass(eq=False)
class Field:
    name: str
    _: KW_ONLY
    label: str = ""
    help: str = ""
    """For the API's reference."""
    icon: str = "edit"
    """A symbol of icons.svg. `own` means one for each choice, such as `status-qa`."""
    nothing: str = ""
    """What having no value is called."""
    prompt: str = ""
    """The heading of its picker."""
    key: str = ""
    """The key that opens its picker."""
    editable: bool = True
    """Otherwise Flyswat sets it, or an import does."""
    is_needed: bool = False
    """Whether people only ever replace its value."""
    has_history: bool = True
    exported: bool = True
    """Whether the item format has it."""
    sparse: bool = False
    """Whether the item format leaves it out when it has no value."""
    in_rows: bool = False
    """Whether a list of matches loads it."""
    searched: bool = True
    filter: str = ""
    """Its name in a query, if that is not `name`."""
    aliases: tuple[str, ...] = ()
    facet: bool = False
    orders: tuple[str, str] | None = None
    """What sorting by it is called: ascending, then descending."""
    sentences: Mapping[str, str] = field(default_factory=dict)
    """History's wording where a value is `set`, `changed` or `removed`, or goes `to closed`."""
    outcomes: Mapping[str, str] = field(default_factory=dict)
    """The same, for the message after a quick edit."""

    kind = ""
    """Tells a template how to show it."""
    annotation = cast(Any, str | None)
    """Its type in the API's schema."""
    hint = ""
    """What its picker says before anything is typed."""
    takes_several = False
    names = cast(dict[str, str], {})
    """What each value is called, if it has a fixed list of them."""

    def __post_init__(self) -> None:
        self.label = self.label or self.name.replace("_", " ").capitalize()
        self.noun = as_noun(self.label)
        self.nothing = self.nothing or f"No {self.noun}"
        self.prompt = self.prompt or f"Set the {self.noun}"
        self.filter = self.filter or self.name

    # What people give

    @property
    def default(self) -> Any:
        return None

    @property
    def may_be_cleared(self) -> bool:
        """Whether forms and pickers offer to leave it with no value."""
        return self.default is None and not self.is_needed

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names under which an edit may give it."""
        return (self.name,)

    def check(self, value: object) -> Any:
        """The value as it will be kept, or ValidationError."""
        return self.default if value in (None, "") else self.check_filled(value)

    def check_filled(self, value: object) -> Any:
        return value

    def choose(self, actor: Actor, projects: Collection[Project], value: Any) -> Any:
        """What a checked value means to this actor. ValidationError if they may not use it."""
        return value

    # Rules that hold on every path

    def spare(self, actor: Actor, old: Any, new: Any) -> Any:
        """The new value, with whatever of the old one is hidden from the actor."""
        return new

    def wanted(self, old: Any, wish: Values) -> Any:
        return wish[self.name]

    def respell(self, actor: Actor, values: InProjects) -> list[Any]:
        """The values, spelt like those already stored that a query could not tell them from."""
        return [value for _, value in values]

    def objections(self, actor: Actor, proposals: Sequence[Proposal]) -> Iterable[str]:
        """For each, why it cannot be, or nothing. Those that have none will all be carried out."""
        return [""] * len(proposals)

    # Values from before, or from elsewhere

    def renamed(self, values: InProjects) -> list[Any]:
        """The values, with present names in place of former ones."""
        return [value for _, value in values]

    def still_stored(self, values: InProjects) -> list[Any]:
        """The values, less whatever has been deleted."""
        return [value for _, value in values]

    def reverted(self, now: Any, old: Any, new: Any, since: Sequence[tuple[Any, Any]]) -> Any:
        """The value once a change from `old` to `new` is undone, sparing the changes since."""
        return now if since else old

    # Storage

    @property
    def column(self) -> str | None:
        return self.name

    @property
    def path(self) -> str:
        """Where `values_list` finds it."""
        return self.name

    def from_column(self, stored: Any) -> Any:
        return stored

    def to_column(self, values: InProjects) -> list[Any]:
        return [value for _, value in values]

    def read(self, pks: list[int]) -> Mapping[int, Any]:
        raise NotImplementedError

    def write(self, changes: Sequence[Proposal]) -> None:
        raise NotImplementedError

    def save(self, item: Item, old: Any, new: Any) -> None:
        """`write` for one item, through its related manager, which sends `m2m_changed`."""
        raise NotImplementedError

    # Showing it

    def shown_to(self, actor: Actor, values: Sequence[Any]) -> list[Any]:
        """The values as this actor may know them. An item's id becomes its key."""
        return list(values)

    def indexed(self) -> list[schema.Field]:
        return []

    def form_field(self) -> forms.Field:
        return forms.CharField(label=self.label, required=False)

    def as_text(self, value: Any) -> str:
        """As a form, a picker and a CSV cell spell it."""
        return "" if value is None else str(value)

    def as_json(self, value: Any) -> Any:
        """As the item format and history spell it."""
        return value

    def caption(self, value: Any) -> str:
        return self.as_text(value) or self.nothing

    def symbol(self, value: Any) -> str:
        """The name of the icon that goes with a value."""
        return self.icon

    def sentence(self, old: Any, new: Any, show: Callable[[Any], str]) -> Markup:
        """What history says that someone did. `show` gives one value as HTML."""
        case = "removed" if new is None else "set" if old is None else "changed"
        usual = {
            "removed": "removed the {noun} {old}",
            "set": "set the {noun} to {new}",
            "changed": "changed the {noun} from {old} to {new}",
        }
        wording = self.sentences.get(f"to {self.as_text(new)}") or self.sentences.get(
            case, usual[case]
        )
        return Markup(wording).format(noun=self.noun, old=show(old), new=show(new))

    def outcome(self, value: Any) -> str:
        """What the message after a quick edit says."""
        usual = f"{self.noun} removed" if value is None else f"{self.noun} set to {{new}}"
        wording = self.outcomes.get(f"to {self.as_text(value)}") or self.outcomes.get(
            "set" if value else "removed", usual
        )
        return wording.format(new=self.caption(value))
