"""Choose corrections for a query's rare words. Only the viewer's own rows are counted."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from more_itertools import iterate

from search.matching.context import Context
from search.matching.frequencies import LARGEST_ROUND, known_to, visible_rows
from search.matching.languages import inflect
from search.matching.plan import Corrections, Plan
from search.matching.words import any_form, as_typed
from search.store.redis import terms
from search.store.redis.sets import union
from search.text import spelling
from search.text.patterns import Pattern

FIRST_ROUND = 6
MOST_WORDS = 32
"""That are counted, to correct and to rank by: the last ones, since those are being typed."""
MOST_CORRECTED = 4


def rows_as_typed(word: Pattern, rows: Mapping[Pattern, int]) -> int:
    """What `is_suspect` and `correct` go by, given the rows of a word and of `as_typed` of it.

    Where words have many forms, a rare form of a common word is no sign of a mistake.
    """
    return rows[word] if word.languages else rows[as_typed(word)] or min(rows[word], 1)


def is_suspect(word: Pattern, rows: int, total: int) -> bool:
    return word.stemmed and spelling.is_suspect(word.words[0], rows, total)


def correct(context: Context, word: Pattern, rows: int, total: int) -> list[Pattern]:
    """Call it under the reader's lock."""
    typed = spelling.Typed(word.words[0], word.prefix, rows, total, word.languages)
    speller = spelling.Speller(context.reader.lexicon, typed)
    # A German word is corrected only into one that some German row has.
    foreign = union(terms.LANGUAGE + each for each in word.languages)
    among = [foreign] if word.languages and typed.word.isascii() else []
    for most in round_sizes(FIRST_ROUND):
        if not (asked := speller.ask(most)):
            break
        speller.learn(visible_rows(context, asked, *among))
    return list(inflect(context, {any_form(each): each for each in speller.best()}).values())


def round_sizes(first: int) -> Iterator[int]:
    """How many words to count in each request. One request usually settles a question.

    More are needed when the likeliest words are hidden, and there is no last one: under any
    limit, enough hidden words would crowd out those that the viewer can see.
    """
    return iterate(lambda size: min(4 * size, LARGEST_ROUND), first)


def all_patterns(words: Sequence[Pattern], corrections: Corrections) -> list[Pattern]:
    return [*words, *chain(*corrections.values())]


class Frequencies:
    """Counts the rows of a query's words, and corrects the rare ones.

    Counting rides on another plan, so it costs no round trip of its own.
    """

    def __init__(self, context: Context, words: Sequence[Pattern]) -> None:
        self._context = context
        self._known = known_to(context)
        self.words = words[-MOST_WORDS:]
        self._single = [word for word in self.words if len(word.words) == 1]
        self._correctable = self._single if context.viewer.corrects else []
        self._asked: list[Pattern] = []

    def ask(self, plan: Plan) -> bool:
        """Whether there is anything left to count."""
        needed = dict.fromkeys([*map(as_typed, self._single), *self._single])
        self._asked = [word for word in needed if word not in self._known.rows]
        counts = [plan.among_visible([plan.word(word)]) for word in self._asked]
        plan.request.counts = [*counts, plan.visible] if self._known.total is None else counts
        return bool(counts)

    def read(self, counts: Sequence[int]) -> None:
        if len(counts) > len(self._asked):
            self._known.total = counts[-1]
        self._known.rows.update(zip(self._asked, counts, strict=False))

    def corrections_so_far(self) -> Corrections:
        known = self._known.corrections
        return {word: found for word in self._correctable if (found := known.get(word))}

    def corrections(self) -> Corrections:
        """Call it under the reader's lock, once the counts are read."""
        known, total = self._known.corrections, self._known.total or 0
        rows = {w: rows_as_typed(w, self._known.rows) for w in self._correctable if w.stemmed}
        suspects = [word for word in rows if is_suspect(word, rows[word], total)]
        suspects = sorted(suspects, key=rows.__getitem__)[:MOST_CORRECTED]
        for word in suspects:
            if word not in known:
                known[word] = correct(self._context, word, rows[word], total)
        return {word: known[word] for word in suspects if known[word]}


def corrections_for(context: Context, words: Sequence[Pattern]) -> Corrections:
    frequencies, plan = Frequencies(context, words), Plan(context)
    if frequencies.ask(plan):
        with plan.run() as reply:
            frequencies.read(reply.counts)
    with context.reader.lock:
        return frequencies.corrections()
