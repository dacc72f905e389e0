"""Every Redis key and channel. All share one hash tag, the index's namespace."""

from typing import NamedTuple

PATTERN = "{*}:*"
"""Matches them all, in any namespace, as an ACL rule takes it."""


class Keys(NamedTuple):
    namespace: str
    generation: str

    @property
    def shared(self) -> str:
        """The start of all the index's keys, whatever their generation."""
        return f"{{{self.namespace}}}:"

    @property
    def sets(self) -> str:
        """The start of a generation's keys. With a term after it, it names a SET or a bitmap."""
        return f"{self.shared}{self.generation}:"

    @property
    def buckets(self) -> str:
        """ZSET: the name of each bucket, which is the first term that it may have.

        With a name after it, this names the bucket: a HASH of neighbouring words and stems. Each
        has its rows, with commas between them, or nothing if it has a key of its own.
        """
        return f"{self.sets}!bucket:"

    @property
    def meta(self) -> str:
        """HASH: the last revision, the last confirmed one, and what calls for a rebuild."""
        return f"{self.sets}!meta"

    @property
    def feed(self) -> str:
        """STREAM: the writes since the rebuild. An entry's id is its revision."""
        return f"{self.sets}!feed"

    def segment(self, name: str) -> str:
        """STRING: the compressed segment of some texts that were edited after the rebuild."""
        return f"{self.sets}!segment:{name}"

    @property
    def scratch(self) -> str:
        """The start of the keys that live only while one script runs."""
        return f"{self.sets}!scratch:"

    @property
    def turn(self) -> str:
        """STRING: present while a sync is at work."""
        return f"{self.sets}!turn"

    @property
    def writers(self) -> str:
        """The channel on which a writer listens while it indexes what it has committed."""
        return f"{self.shared}writers"

    @property
    def upkeep(self) -> str:
        """The channel on which a background process listens, as a sign of life."""
        return f"{self.shared}upkeep"

    @property
    def model(self) -> str:
        """The start of the search model's keys, which are of no generation, and soon expire."""
        return f"{self.shared}!model:"

    def report(self, *, ready: bool) -> str:
        """STRING: the report of a process that has the model, or has not."""
        return f"{self.model}{'ready' if ready else 'unready'}"

    @property
    def questions(self) -> str:
        """LIST: for the model. With a question's name after it, the LIST that gets its answer."""
        return f"{self.model}questions"

    @property
    def job(self) -> str:
        """The channel on which a running job listens, as a sign of life."""
        return f"{self.sets}job"
