from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo

from tracker.models import User

# Called with the stage's name, how much of it is done, and its size.
Progress = Callable[[str, int, int], None]

DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}


@dataclass(frozen=True)
class Options:
    """The choices of whoever imports. An `actor` of None is the terminal."""

    actor: User | None = None
    project: str = ""  # for rows whose key names none
    into: str = ""  # for every row, whatever its key says
    public: bool = False
    dry_run: bool = False
    skip_bad: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)  # header → field
    date_order: str = ""
    timezone: tzinfo = UTC  # of times that name none
    encoding: str = ""
