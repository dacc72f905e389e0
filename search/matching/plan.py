"""Turn query trees into one request for Redis, and get its answer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache

from search.arrays import Mask
from search.indexing.documents import is_count
from search.matching import words
from search.matching.context import Context
from search.query.ranges import interval
from search.query.tree import Among, And, Expanded, Is, Node, Not, Or, Range, Text, patterns
from search.schema import Date, Day
from search.store.redis import terms
from search.store.redis.evaluation import Reply
from search.store.redis.sets import EMPTY, Request, Set, complement, intersection, union
from search.store.segments.texts import Search, Texts
from search.text.patterns import Pattern

Corrections = Mapping[Pattern, Sequence[Pattern]]
MOST_UNITED = 16
"""A mask takes Redis less time than the union of more sets."""


class Plan:
    def __init__(self, context: Context, corrections: Corrections | None = None) -> None:
        self.context = context
        self.corrections = corrections or {}
        self.request = Request()
        self._words: dict[tuple[Pattern, tuple[int, ...]], Set] = {}
        self._sets: dict[tuple[Node, bool], Set] = {}
        self._masks: dict[int, Callable[[], Mask]] = {}
        """The sets that this process works out, each under the number reserved for it."""
        self._slow_masks: list[Callable[[], Mask]] = []

    @cached_property
    def visible(self) -> Set:
        """The rows that the viewer may see. Every count and every match lies within them."""
        index, viewer = self.context.index, self.context.viewer
        if viewer.within is None or not index.guard:
            return terms.EVERYTHING
        open_only, whole = viewer.guards
        sets = self._lookups(index.guard, whole)
        if open_only and index.secret:
            seen = union(self._lookups(index.guard, open_only))
            sets.append(intersection([seen, self._lookup(index.secret, None)]))
        if viewer.also:
            own = self.mask(lambda: self.context.reader.columns.among(viewer.also))
            sets.append(intersection([own, terms.EVERYTHING]))
        return self.request.share(union(sets))

    def among_visible(self, sets: Iterable[Set]) -> Set:
        """This also leaves out deleted rows, which stay in the sets of their words."""
        return intersection([*sets, self.visible])

    def set_of(self, node: Node, *, negated: bool = False) -> Set:
        if (found := self._sets.get((node, negated))) is None:
            found = self._sets[node, negated] = self._share(self._build(node, negated))
        return found

    def sets_of(self, nodes: Iterable[Node], *, negated: bool = False) -> list[Set]:
        """Sets whose intersection is that of the nodes. Their phrases narrow each other down."""
        sets: list[Set] = []
        searches: dict[Search, None] = {}
        for node in nodes:
            if not (isinstance(node, Text) and patterns(node)):
                sets.append(self.set_of(node, negated=negated))
                continue
            fields = self.context.index.text_places(node.scope)
            for pattern in patterns(node):
                corrections = () if negated else self.corrections.get(pattern, ())
                others = [*node.compounds, *corrections]
                if others or words.has_sets(pattern.spellings[0], fields) or self._values(pattern):
                    sets.append(union(self.word(each, fields) for each in (pattern, *others)))
                else:
                    searches[pattern.spellings, fields] = None
        return [*sets, self._from_texts(list(searches))] if searches else sets

    def word(self, pattern: Pattern, fields: tuple[int, ...] = ()) -> Set:
        """The rows that have it in these texts, or in any, with no corrections."""
        if (found := self._words.get((pattern, fields))) is None:
            sets = [] if fields or pattern.variants else self._values(pattern)
            if pattern.variants:
                sets += (self.word(each, fields) for each in pattern.spellings)
            elif words.has_sets(pattern, fields):
                sets.append(words.set_of(self.context.reader.layout, pattern, title=bool(fields)))
            else:
                sets.append(self._from_texts([((pattern,), fields)]))
            found = self._words[pattern, fields] = self._share(union(sets))
        return found

    def in_title(self, pattern: Pattern) -> Set:
        """Roughly, for ranking: a phrase only has to have each of its words there."""
        layout = self.context.reader.layout
        if not pattern.variants:
            return words.set_of(layout, pattern, title=True)
        typed, *variants = pattern.spellings
        sets = [words.set_of(layout, typed, title=True)]
        for each in variants:
            found = words.set_of(layout, each, title=True)
            sets.append(intersection([found, self.word(each)]) if each.phrase else found)
        return union(sets)

    def mask(self, members: Callable[[], Mask]) -> Set:
        """A set that this process works out, for the moment that Redis answers for."""
        self._masks[reserved := self.request.reserve()] = members
        return reserved

    def counts(self, sets: Iterable[Set]) -> list[int]:
        """How many visible rows each has."""
        self.request.counts = [self.among_visible([each]) for each in sets]
        with self.run() as reply:
            return reply.counts

    @contextmanager
    def run(self) -> Iterator[Reply]:
        """Within, the reader shows the same moment as the reply."""
        while True:
            for members in self._slow_masks:  # Outside the lock, so that other searches go on.
                members()
            with self.context.reader.lock:
                self.request.bitmaps.clear()
                for reserved, members in self._masks.items():
                    self.request.attach(reserved, members())
                reply = self.context.read(self.request)
                if not (self._masks and reply.changed):
                    yield reply
                    return

    def _build(self, node: Node, negated: bool) -> Set:
        index, columns = self.context.index, self.context.reader.columns
        match node:
            case Text():
                return (
                    intersection(self.sets_of([node], negated=negated)) if patterns(node) else EMPTY
                )
            case Is() if renames := index.renames_of(node, self.context.viewer.user):
                return union([self._having(node), self.mask(lambda: columns.renamed(renames))])
            case Is():
                return self._having(node)
            case Range():
                return self._within(node)
            case Among(_, pks):
                return self.mask(lambda: columns.among(pks)) if pks else EMPTY
            case Expanded(_, meaning):
                return self.set_of(meaning)
            case Not(child):
                return complement(self.set_of(child, negated=True))
            case And(children) if children:
                return intersection(self.sets_of(children, negated=negated))
            case Or(children):
                return union(self.set_of(each, negated=negated) for each in children)
        return terms.EVERYTHING

    def _within(self, node: Range) -> Set:
        context, field = self.context, node.field
        measure = None if context.grammar.is_derived(field) else context.index.measures[field]
        if node == Range(field) and (not measure or is_count(context.index, measure)):
            node = Range(field, "1")  # `has:` means one or more.
        is_date = isinstance(measure, Date) and field not in context.grammar.numbers
        now = context.now if is_date else None
        low, high = interval(node, now, in_days=isinstance(measure, Day))

        def between() -> Mask:
            values = context.measure(field)
            return (values >= low) & (values < high)

        return self.mask(between)

    def _having(self, node: Is) -> Set:
        columns, field, value = self.context.reader.columns, node.field, node.value
        if node.prefix and value is not None:
            return self.mask(lambda: columns.starting_with(field, value))
        return self._lookup(field, value)

    def _lookup(self, field: str, value: str | None) -> Set:
        self.context.reader.columns.require(field)
        return terms.lookup(field, value)

    def _lookups(self, field: str, values: tuple[str, ...]) -> list[Set]:
        """Sets whose union is the rows with any of these values."""
        if len(values) <= MOST_UNITED:
            return [self._lookup(field, value) for value in values]
        columns = self.context.reader.columns
        return [self.mask(lambda: columns.with_any(field, values))]

    def _values(self, pattern: Pattern) -> list[Set]:
        """The sets of the lookup values that have its words, for lookups that allow that."""
        lookups = self.context.reader.columns.lookups
        with self.context.reader.lock:
            return [
                terms.lookup(field, value)
                for field in self.context.index.worded
                for value in lookups.with_words(field, pattern.words)
            ]

    def _from_texts(self, searches: Sequence[Search]) -> Set:
        reader = self.context.reader

        @lru_cache(maxsize=1)
        def having(texts: Texts) -> Mask:
            return texts.having(searches, reader.layout.capacity)

        self._slow_masks.append(members := lambda: having(reader.texts))
        return self.mask(members)

    def _share(self, wanted: Set) -> Set:
        return self.request.share(wanted) if isinstance(wanted, tuple) and wanted[1:] else wanted
