"""The boxes of a checklist. Each is named by its line's number and words.

So two people may tick at once, and a tick never lands on a line that has been reworded.
"""

import re
import zlib

BOX = re.compile(r"(?P<lead>[-*+>\d.)\s]*\[)(?P<mark>[ xX])\] (?P<words>.*)")
LINE_END = re.compile(r"(\r\n?|\n)")
QUOTED_LENGTH = 200


def name_of(number: int, line: str) -> str | None:
    found = BOX.fullmatch(line)
    return found and f"{number}-{zlib.crc32(found['words'].encode(errors='replace'))}"


def ticked(text: str, box: str, is_ticked: bool) -> tuple[str, str] | None:
    """The text with that box set, and the box's words. None if it has no such box."""
    parts = LINE_END.split(text)
    for number, line in enumerate(parts[::2]):
        if (found := BOX.fullmatch(line)) and name_of(number, line) == box:
            parts[2 * number] = f"{found['lead']}{'x' if is_ticked else ' '}] {found['words']}"
            return "".join(parts), found["words"][:QUOTED_LENGTH]
    return None
