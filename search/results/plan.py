"""Turn query trees into one request for Redis, and get its answer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

from search.arrays import Mask
from search.documents import is_count
from search.indexing import terms
from search.query.ranges import interval
from search.query.tree import And, Is, Node, Not, Or, Range, Text
from search.results import matching
from search.results.checks import Check, Reading
from search.results.matching import Bounds
from search.results.view import View
from search.store.reader import Reply
from search.store.sets import EMPTY, Request, Set, complement, intersection, union
from search.text.patterns import Pattern

Corrections = Mapping[Pattern, Sequence[str]]


class Plan:
    def __init__(self, view: View, corrections: Corrections | None = None) -> None:
        self.view = view
        self.corrections = corrections or {}
        self.request = Request()
        self.required: list[Set] = []
        """What every answer lies within. No text outside these needs to be read."""
        self._bounds: dict[tuple[Pattern, tuple[int, ...]], Bounds] = {}
        self._sets: dict[tuple[Node, bool], Set] = {}
        self._masks: dict[int, Callable[[], Mask]] = {}
        self._checks: dict[int, Check] = {}
        """Each under the set that is reserved for the rows that pass it."""

    @cached_property
    def visible(self) -> Set:
        """The rows that the viewer may see. Every count and every match lies within them."""
        index, within = self.view.index, self.view.viewer.within
        if within is None or index.guard is None:
            return terms.EVERYTHING
        whole: list[Set] = []
        open_only: list[Set] = []
        for value in within:
            sees_all = not index.secret or value in self.view.viewer.cleared
            (whole if sees_all else open_only).append(terms.lookup(index, index.guard, value))
        if open_only and index.secret:
            whole.append(intersection([union(open_only), terms.lookup(index, index.secret, None)]))
        return self.request.share(union(whole))

    def among_visible(self, sets: Iterable[Set]) -> Set:
        chosen = list(sets)
        if not chosen or self.visible != terms.EVERYTHING:
            chosen.append(self.visible)
        return intersection(chosen)

    def require(self, clauses: Sequence[Node]) -> list[Set]:
        """The sets of clauses that every answer has to satisfy."""
        sets = []
        for clause in clauses:
            sets.append(self.set_of(clause))
            if not (self._checks and self._needs_reading(sets[-1])):
                self.required.append(sets[-1])
            elif isinstance(clause, Text):
                unread = (p for p in matching.patterns(clause) if p not in self.corrections)
                self.required += (self.bounds(pattern).widest for pattern in unread)
        return sets

    def set_of(self, node: Node, *, negated: bool = False) -> Set:
        if (found := self._sets.get((node, negated))) is None:
            found = self._sets[node, negated] = self._share(self._build(node, negated))
        return found

    def bounds(self, pattern: Pattern, texts: tuple[int, ...] = ()) -> Bounds:
        if (found := self._bounds.get((pattern, texts))) is None:
            sure, maybe = matching.bounds_within(self.view.mirror.layout, pattern, texts)
            found = Bounds(self._share(sure), maybe and self._share(maybe))
            self._bounds[pattern, texts] = found
        return found

    def counts(self, sets: Iterable[Set]) -> list[int]:
        """How many visible rows each has."""
        self.request.counts = [self.among_visible([each]) for each in sets]
        with self.run() as reply:
            return reply.counts

    @contextmanager
    def run(self) -> Iterator[Reply]:
        """Within, the mirror shows the same moment as the reply."""
        request, mirror = self.request, self.view.mirror
        asked, checks = len(request.sets), self._checks.values()
        if checks:
            within = request.share(self.among_visible(self.required))
            request.sets += [intersection([within, check.doubtful]) for check in checks]
        while True:
            with mirror.lock:
                request.bitmaps.clear()
                for reserved, members in self._masks.items():
                    request.attach(reserved, members())
                reply = self.view.read(request)
                if reply is None or (self._masks and reply.changes.rows):
                    continue
                doubts = dict(zip(checks, reply.sets[asked:], strict=True))
                if not doubts or not (reading := Reading(mirror, doubts)).wanted:
                    yield reply
                    return
            reading.do()

    def _build(self, node: Node, negated: bool) -> Set:
        index, columns = self.view.index, self.view.mirror.columns
        match node:
            case Text():
                found = [self._word(each, node.scope, negated) for each in matching.patterns(node)]
                return intersection(found) if found else EMPTY
            case Is(field, str(start), prefix=True):
                return self._from_worker(lambda: columns.starting_with(field, start))
            case Is(field, value):
                return terms.lookup(index, field, value)
            case Range(field, None, None) if is_count(index, field):  # `has:` means one or more.
                return self.set_of(Range(field, "1"))
            case Range(field):
                low, high = interval(node, self.view.now if field in index.dates else None)
                return self._from_worker(lambda: columns.between(field, low, high))
            case Not(child):
                return complement(self.set_of(child, negated=True))
            case And(children) if children:
                return intersection(self.set_of(each, negated=negated) for each in children)
            case Or(children):
                return union(self.set_of(each, negated=negated) for each in children)
        return terms.EVERYTHING

    def _word(self, pattern: Pattern, scope: tuple[str, ...], negated: bool) -> Set:
        own = self.matches(pattern, scope)
        if negated or pattern not in self.corrections:
            return own
        others = map(matching.any_form, self.corrections[pattern])
        return union([own, *(self.matches(other, scope) for other in others)])

    def matches(self, pattern: Pattern, scope: tuple[str, ...]) -> Set:
        """The rows that have exactly this, with no corrections."""
        texts = self.view.index.text_places(scope)
        sure, maybe = self.bounds(pattern, texts)
        if maybe is None:
            return sure
        doubtful = maybe if sure == EMPTY else intersection([maybe, complement(sure)])
        check = Check(pattern, texts, doubtful)
        read = self._reserve(lambda: check.matches(len(self.view.mirror.columns)))
        self._checks[read] = check
        return union([sure, intersection([read, maybe])])

    def _needs_reading(self, members: Set) -> bool:
        if isinstance(members, int):
            return members in self._checks or self._needs_reading(self.request.shared[members - 1])
        return isinstance(members, tuple) and any(map(self._needs_reading, members[1:]))

    def _from_worker(self, members: Callable[[], Mask]) -> Set:
        return intersection([self._reserve(members), terms.EVERYTHING])  # Less the deleted rows.

    def _reserve(self, members: Callable[[], Mask]) -> int:
        self._masks[reserved := self.request.reserve()] = members
        return reserved

    def _share(self, wanted: Set) -> Set:
        return self.request.share(wanted) if isinstance(wanted, tuple) and wanted[1:] else wanted
