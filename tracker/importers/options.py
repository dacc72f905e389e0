"""What the person who imports may choose, on the command line or in the preview."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tracker.exports.item_format import EXPORTED
from tracker.models import User

Progress = Callable[[str, int, int], None]  # the stage's name, how much is done, and of what total

DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
# What a column may be mapped to.
TARGETS = {f.name: f.label for f in EXPORTED if f.name not in ("original", "fields")} | {
    "key": "Key or number",
    "closed": "Closing date",
    "comments": "Comment",
    "keep": "Original value",
}


@dataclass(frozen=True)
class Options:
    actor: User | None = None  # None is the terminal
    project: str = ""  # for rows whose key names none
    into: str = ""  # for every row, whatever its key says
    public: bool = False
    dry_run: bool = False
    skip_bad: bool = False
    # The rest are remembered for the next import.
    people: Mapping[str, str] = field(default_factory=dict)  # name → username, or "" for a new one
    columns: Mapping[str, str] = field(default_factory=dict)  # header → field, or "" to leave out
    date_order: str = ""
    timezone: str = ""  # of times that name none
    encoding: str = ""
