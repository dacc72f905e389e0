"""Notices when a text has changed since someone began to edit it."""

import hashlib
from collections.abc import Collection, Mapping

from django.core.exceptions import ValidationError

from tracker.fields.checks import unix_lines


class Conflict(ValidationError):
    """Someone else saved first.

    `current` has their texts by name, and `versions` is what an edit must have seen to succeed.
    """

    def __init__(self, current: Mapping[str, str], versions: str) -> None:
        super().__init__(
            f"Someone else changed the {' and '.join(current)} while you were editing it."
        )
        self.current, self.versions = current, versions


def version_of(name: str, text: str) -> str:
    """Stands for one version of a text. Browsers rewrite line ends, so those do not count."""
    return hashlib.sha256(f"{name} {unix_lines(text)}".encode(errors="replace")).hexdigest()


def versions(texts: Mapping[str, str]) -> str:
    return " ".join(version_of(name, text) for name, text in texts.items())


def require_seen(current: Mapping[str, str], seen: Collection[str]) -> None:
    """An editor who names no versions at all, such as a script, saves over any."""
    unseen = {
        name: text for name, text in current.items() if seen and version_of(name, text) not in seen
    }
    if unseen:
        raise Conflict(unseen, versions(current))
