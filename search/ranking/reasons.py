"""Why a row ranks where it does."""

from typing import NamedTuple


class Reason(NamedTuple):
    """The first of these that tells two rows apart decides, and then the more recent one leads."""

    is_named: bool
    is_verbatim: bool
    """It has the typed text itself."""
    branches: int
    """Of an OR, that it satisfies."""
    is_as_typed: bool
    """It has a corrected word as that was typed."""
    is_titled: bool
    """Its title has all of a short query's keywords."""
    parts: dict[str, float]
    """Of its score, if it was scored."""
    is_original: bool
    """A duplicate of it is among the first rows, and it comes no later than next after that."""
