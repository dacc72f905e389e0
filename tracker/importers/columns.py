"""Finds a table's header, and decides which column feeds which field."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from tracker import limits
from tracker.importers import secrecy
from tracker.importers.column_names import NAMES, STAND_INS, TICKED
from tracker.importers.records import KEY
from tracker.importers.report import UnreadableFile
from tracker.importers.sheets import SEPARATORS, Cells, Sheet
from tracker.importers.spelling import fold, meanings, squeeze

KNOWN = meanings(NAMES)
RANKS = {name: rank for rank, name in enumerate(KNOWN)}
HEADER_WITHIN = 50  # rows
TAKE_MANY = {
    *("description", "labels", "keywords", "component", "comments", "confidential", "keep"),
    "closed",  # Linear has a date for completed and one for canceled
}
VAGUE_DATES = {"time", "date", "reported", "submitted", "opened", "changed"}
BRACKETED = re.compile(r"([^(]*)\((.*)\)")
CUSTOM_FIELD = re.compile(
    "custom|person|benutzerdef|aangepast|niestandard|пользов|カスタム|自定义|사용자", re.I
)
OF_AN_ITEM = re.compile("(?:issue|bug|defect|ticket|task|story|card|item|work item) (.+)")
# pandas and spreadsheets number repeated headers: Labels.1, Labels_2, Labels3.
REPEAT = re.compile(r"[._]?\d+\Z")


@dataclass
class Header:
    sheet: Sheet
    line: int
    names: Cells


class Columns:
    """`chosen` is the user's own mapping of headers to fields, which outranks the known names."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._chosen = {squeeze(name) or name: target for name, target in chosen.items()}

    def find_header(self, sheets: list[Sheet]) -> Header:
        """The row, however it is split, that names the most fields."""
        candidates = [
            Header(sheet, line, [cell.strip() for cell in cells])
            for sheet in sheets
            for line, cells in islice(sheet.rows(), HEADER_WITHIN)
            if isinstance(cells, list) and len(cells) <= limits.IMPORT_COLUMNS and any(cells)
        ]
        if not candidates:
            raise UnreadableFile(
                f"It is empty, or has no header row of up to {limits.IMPORT_COLUMNS:,} columns."
            )
        header = max(candidates, key=self._likeness)
        if len(header.names) == 1 and header.sheet.separator:
            header.sheet = sheets[-1]
        return header

    def assign(self, names: Cells, examples: Mapping[int, str]) -> dict[str, list[int]]:
        """The columns of each field, best first. `examples` has a value of each filled column."""
        offers = defaultdict(list)
        steps = _checklist(names)
        for index, name in enumerate(names):
            target, rank = self.meaning(name)
            if rank >= 0 and index in steps:
                target, rank = steps[index], 0
            if rank >= 0 and index in examples:
                target = _going_by(examples[index], squeeze(name), target)
            if target:
                offers[target].append((rank, index))
        fields = defaultdict(list)
        for target, offered in offers.items():
            filled = [offer for offer in offered if offer[1] in examples]
            best = min(filled or offered)[0]
            fields[target] = [
                index for rank, index in sorted(offered) if rank == best or target in TAKE_MANY
            ]
        for stand_in, target in STAND_INS.items():
            if stand_in in fields and any(index in examples for index in fields.get(target, [])):
                spare = fields.pop(stand_in)
                fields["keep"] += spare if stand_in != "seconds" else []
        _add_full_names(names, fields)
        return dict(fields)

    def meaning(self, name: str) -> tuple[str, int]:
        """A header's field, or "", and its rank among the names for that field."""
        if len(name) > limits.NAME_LENGTH:
            return "", 0
        if (chosen := self._chosen.get(squeeze(name) or name)) is not None:
            return chosen, -1
        for spelling, doubtful in _spellings(name):
            if (squeezed := squeeze(spelling)) in KNOWN:
                return KNOWN[squeezed], RANKS[squeezed] + doubtful * len(RANKS)
        return "confidential" if secrecy.is_mark(name) else "", 0

    def _likeness(self, header: Header) -> tuple[int, int, int]:
        # Split at the wrong separator, "Task;Name" would read as "Task name".
        unsplit = len(header.names) == 1 and any(each in header.names[0] for each in SEPARATORS)
        found = [self.meaning(name) for name in header.names if not unsplit]
        titles = [rank for target, rank in found if target == "title"]
        # Any text that mentions privacy passes for a mark of secrecy, so that proves no header.
        fields = {target for target, _ in found} - {"", "confidential"}
        if len(fields) > 1 or any(rank < RANKS["story"] for rank in titles):
            return len(fields), -min(titles, default=len(RANKS)), 0
        # One vague name, such as "Task", counts only alone on its row: beside other cells it may
        # be data below a header of unknown names. Otherwise the first wide row is the best guess.
        width = sum(map(bool, header.names))
        return 0, bool(titles) and width == 1, min(width, 2)


def _spellings(name: str) -> Iterator[tuple[str, bool]]:
    """A header, then what is left of it without each kind of ornament, which ranks lower."""
    yield name, False
    yield REPEAT.sub("", name), False
    # "Created At (UTC)", "Custom field (Story Points)"
    if found := BRACKETED.fullmatch(unicodedata.normalize("NFKC", name)):
        yield found[2] if CUSTOM_FIELD.search(found[1]) else found[1], True
    if found := OF_AN_ITEM.match(fold(name)):
        yield found[1], True


def _checklist(names: Cells) -> dict[int, str]:
    """Beside a story's title, Pivotal Tracker repeats Task and Task Status for its steps."""
    squeezed = [squeeze(REPEAT.sub("", name)) for name in names]
    roles = {"task": "step", "taskstatus": "step_status"}
    if "currentstate" not in squeezed or {"title", "story"}.isdisjoint(squeezed):
        return {}
    return {index: roles[name] for index, name in enumerate(squeezed) if name in roles}


def _going_by(example: str, name: str, target: str) -> str:
    """Some names mean one thing in one file and another in the next; a value tells which."""
    is_date = len(re.findall(r"\d", example)) >= 4
    if target == "closed" and not is_date:
        return "status" if name in TICKED else ""
    if name in VAGUE_DATES and not is_date:
        return ""
    if name in ("ticket", "issue", "bug"):
        return "key" if KEY.fullmatch(example) else "title"
    if (target == "comments" and example.isdigit()) or (target == "original" and example[0] != "{"):
        return ""
    return target


def _add_full_names(names: Cells, fields: dict[str, list[int]]) -> None:
    """GitLab has "Author" beside "Author Username"."""
    squeezed = [squeeze(name) for name in names]
    for role in ("owner", "reporter"):
        for index in fields.get(role, [])[:1]:
            plain = squeezed[index].removesuffix("username")
            if plain != squeezed[index] and plain in squeezed:
                fields[f"{role}_name"] = [squeezed.index(plain)]
