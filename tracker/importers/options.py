"""What the person who imports may choose, on the command line or in the preview."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tracker.exports.item_format import EXPORTED
from tracker.fields.kinds import Choice
from tracker.models import User

Progress = Callable[[str, int, int], None]  # the stage's name, how much is done, and of what total

ADDRESS_HELP = "Give the URL of one issue, such as https://redmine.example.com/issues/12."
DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
# What a column may be mapped to.
TARGETS = {f.name: f.label for f in EXPORTED if f.name not in ("original", "fields")} | {
    "key": "Key or number",
    "closed": "Closing date",
    "comments": "Comment",
    "blocked_by": "Blocked by",
    "custom": "Custom field",
    "keep": "Original value",
}
CHOICES = {f.name: f for f in EXPORTED if isinstance(f, Choice)}


@dataclass(frozen=True)
class Options:
    actor: User | None = None  # None is the terminal
    project: str = ""  # for rows whose key names none
    into: str = ""  # for every row, whatever its key says
    public: bool = False
    dry_run: bool = False
    skip_bad: bool = False
    renumber: bool = False  # the rows whose numbers other items have
    address: str = ""  # the URL of any issue at the source, for files that hold none
    # The rest are remembered for the next import.
    people: Mapping[str, str] = field(default_factory=dict)  # name → username, or "" for a new one
    columns: Mapping[str, str] = field(default_factory=dict)  # header → field, or "" to leave out
    fields: Mapping[str, str] = field(default_factory=dict)  # custom field → its name here, or ""
    values: Mapping[str, str] = field(default_factory=dict)  # "status:Parked" → "closed"
    date_order: str = ""
    timezone: str = ""  # of times that name none
    encoding: str = ""
