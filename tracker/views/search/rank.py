"""Which rows a list has besides the exact matches. Its address says so in `rank`."""

from enum import StrEnum
from typing import Any, Self


class Rank(StrEnum):
    MEANING = ""
    WORDS = "words"
    """The model is left out: on a keystroke, and wherever its list is continued."""
    EXACT = "exact"
    """Someone has hidden the close matches."""

    @classmethod
    def named(cls, text: str) -> Self:
        return cls(text if text in list(cls) else "")

    @property
    def lasting(self) -> str:
        """What holds for a narrower search too, and for a saved one."""
        return self if self is Rank.EXACT else ""

    @property
    def options(self) -> dict[str, Any]:
        """Those of `Searcher.search` that give such a list."""
        return {"close": self is not Rank.EXACT, "meaning": self is Rank.MEANING}
