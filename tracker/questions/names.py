"""What a name in a question stands for. Only a value that the viewer's items have counts."""

from collections.abc import Sequence

from search.query.printer import quote
from search.searcher import Searcher
from search.text.stop_words import STOP_WORDS
from tracker import permissions, sql
from tracker.models.people import Viewer
from tracker.search_index import RESERVED_NAMES

SELF = ("i", "me", "my", "myself")


class Names:
    """Each method gives a filter, or None."""

    def __init__(self, searcher: Searcher, viewer: Viewer | None) -> None:
        self._searcher, self._viewer = searcher, viewer

    def value(self, field: str, name: str) -> str | None:
        if field not in self._searcher.grammar.lookups:
            return None
        if self._searcher.index.lookups[field].resolve:
            return self.person([field], name)
        if field == "project":
            return self._project(name, by_title=True)
        return self._commonest(field, [name], partly=field != "label" and _has_number(name))

    def person(self, fields: Sequence[str], name: str) -> str | None:
        """By a username, a part of one, or a first, last or full name."""
        is_word, name = name.isalpha() and name.islower(), name.removeprefix("@").lower()
        if name in SELF:
            return f"{fields[0]}:@me" if self._viewer and self._viewer.is_authenticated else None
        if is_word and "mentions" in fields:  # As in "bugs that mention ios".
            return None
        if any((word,) in STOP_WORDS for word in name.split()):
            return None
        for field in fields:
            if found := self._commonest(field, [name], partly=True):
                return found
        called = [username for [username] in sql.people_called(name)]
        return next(filter(None, (self._commonest(field, called) for field in fields)), None)

    def place(self, name: str, *, is_question: bool) -> str | None:
        """With no field named, a plain word counts only in what already looks like a question."""
        if found := self._project(name, by_title=is_question):
            return found
        has_number = _has_number(name)
        if not (is_question or has_number) or name.isdigit():
            return None
        custom = (each for each in self._searcher.grammar.lookups if each not in RESERVED_NAMES)
        found_in = (self._commonest(each, [name], has_number) for each in ("milestone", *custom))
        return next(filter(None, found_in), None)

    def _project(self, name: str, *, by_title: bool) -> str | None:
        if not by_title:
            return self._commonest("project", [name]) if name.isupper() else None
        called = sql.projects_called(permissions.reader(self._viewer), name.lower())
        return next((f"project:{key}" for [key] in called), None)

    def _commonest(self, field: str, names: list[str], partly: bool = False) -> str | None:
        value = self._searcher.value_called(field, names, partly=partly)
        return value and f"{field}:{quote(value)}"


def _has_number(name: str) -> bool:
    """Then it may be a part of a name, as `2.0` is of `Release 2.0`."""
    return any(map(str.isdigit, name))
