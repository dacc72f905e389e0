"""Every Redis key and channel. All share one hash tag, the installation's id from SQL."""

from typing import NamedTuple

PATTERN = "{*}:*"
"""Matches them all, in any installation, as an ACL rule takes it."""


class Keys(NamedTuple):
    installation: str
    generation: str

    @property
    def shared(self) -> str:
        """The start of all the index's keys, whatever their generation."""
        return f"{{{self.installation}}}:"

    @property
    def sets(self) -> str:
        """The start of a generation's keys. With a term after it, it names a SET or a bitmap."""
        return f"{self.shared}{self.generation}:"

    @property
    def meta(self) -> str:
        """HASH: the stamp of the last write, the next row number, and the sizes of sets."""
        return f"{self.sets}!meta"

    @property
    def layout(self) -> str:
        return f"{self.sets}!layout"

    @property
    def vocabulary(self) -> str:
        """ZSET: the terms for words and tokens, in alphabetical order."""
        return f"{self.sets}!vocabulary"

    @property
    def records(self) -> str:
        """HASH: each primary key's row number, and the document that it was indexed from."""
        return f"{self.sets}!records"

    @property
    def snapshot(self) -> str:
        """STRING: the workers' columns and lexicon, as they were at the rebuild."""
        return f"{self.sets}!snapshot"

    @property
    def newer_rows(self) -> str:
        """HASH: the rows that have changed since the snapshot, by number."""
        return f"{self.sets}!rows"

    @property
    def newer_words(self) -> str:
        """HASH: the words whose sets have appeared or doubled since the snapshot, with sizes."""
        return f"{self.sets}!words"

    @property
    def feed(self) -> str:
        """STREAM: the latest writes. An entry's id is its stamp."""
        return f"{self.sets}!feed"

    @property
    def scratch(self) -> str:
        """The start of the keys that live only while one script runs."""
        return f"{self.sets}!scratch:"

    @property
    def turn(self) -> str:
        """STRING: present while a sync is at work."""
        return f"{self.sets}!turn"

    @property
    def wake(self) -> str:
        """The channel on which a background process hears that there are changes."""
        return f"{self.shared}wake"

    @property
    def job(self) -> str:
        """The channel on which a running job listens, as a sign of life."""
        return f"{self.sets}job"
