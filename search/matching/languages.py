"""Find out from the viewer's rows which languages a query's words are in, and their stems there."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from more_itertools import chunked
from rapidfuzz.distance import Prefix

from search.matching.context import Context
from search.matching.frequencies import LARGEST_ROUND, known_to, rows_having
from search.matching.plan import Plan
from search.matching.words import any_form, as_typed
from search.query.tree import Text, patterns
from search.store.redis import terms
from search.text import languages, stems
from search.text.endings import is_particle, without_ending
from search.text.languages import Languages
from search.text.patterns import Pattern
from search.text.spelling import is_rare
from search.text.variants import MOST_VARIED

TYPO_RATIO = 500
"""A rare form is not foreign if so many times more rows have a word that starts with its stem."""
_HYPHENATED = re.compile(r"(?:\w+-)+[^\W\d_]{4,}")
_APOSTROPHE = re.compile(r"\w['’]\w")


def resolve(context: Context, leaves: Sequence[Text]) -> dict[Text, tuple[Pattern, ...]]:
    """Each leaf's patterns, with their forms in other languages than English."""
    text = " ".join(leaf.text for leaf in leaves)
    written = stems.as_written(text)
    words = [
        word for leaf in leaves for each in patterns(leaf) if (word := _word_with_forms(each, leaf))
    ]
    found = inflect(context, {word: written.get(word.words[0], word.words[0]) for word in words})
    of_query = _query_languages(context, text, found)

    def resolved(pattern: Pattern, leaf: Text) -> Pattern:
        word = found.get(_word_with_forms(pattern, leaf) or pattern, pattern)
        if pattern.stemmed:
            return word if word.stems else word._replace(languages=of_query)
        if word.languages:
            is_elided = _APOSTROPHE.search(leaf.text)
            return pattern._replace(variants=(word if is_elided else _any_ending(pattern, word),))
        shorter = without_ending("".join(pattern.words)) if len(leaves) <= MOST_VARIED else []
        return pattern._replace(variants=tuple(Pattern(tuple(each)) for each in shorter))

    return {
        leaf: tuple(resolved(each, leaf) for each in _without_particle(leaf)) for leaf in leaves
    }


def _query_languages(context: Context, text: str, words: Mapping[Pattern, Pattern]) -> Languages:
    """What a word that no row has is taken to be in. `words` is what `inflect` gave."""
    spoken = [word.languages for word in words.values() if word.languages]
    if spoken and 2 * len(spoken) >= len(words):
        return tuple(sorted({*chain(*spoken)}))
    if not (guessed := languages.guess(text)):
        return ()
    # One typo can mislead the model, but not if the other words are common in English rows.
    rows, total = rows_having(context, [w for w, known in words.items() if not known.languages])
    english = sum(not is_rare(count, total) for count in rows.values())
    return () if 2 * english >= len(words) else guessed


def _word_with_forms(pattern: Pattern, leaf: Text) -> Pattern | None:
    """The one word of it that has forms: the longer of `l'archive`, the last of `PDF-Datei`."""
    if len(pattern.words) == 2 and _APOSTROPHE.search(leaf.text):
        return any_form(max(pattern.words, key=len))
    if _HYPHENATED.fullmatch(leaf.text):
        return any_form(pattern.words[-1])
    return pattern if pattern.stemmed else None


def _any_ending(token: Pattern, last: Pattern) -> Pattern:
    """The token with its last word cut to a prefix: `PDF-Dateien` becomes `pdf-datei*`."""
    word = last.words[0]
    roots = map(stems.root_of, stems.foreign_stems(word, last.languages))
    shared = min((Prefix.similarity(word, root) for root in roots), default=len(word))
    return Pattern((*token.words[:-1], word[: max(shared, stems.SHORTEST_PART)]), prefix=True)


def _without_particle(leaf: Text) -> Sequence[Pattern]:
    """Its patterns, less a Korean particle that is a token of its own."""
    found = patterns(leaf)
    return found[:-1] if found[1:] and is_particle("".join(found[-1].words)) else found


def inflect(context: Context, written: Mapping[Pattern, str]) -> dict[Pattern, Pattern]:
    """Gives single words their `stems` and `languages`. Each comes with how it was written."""
    if not context.reader.texts.languages:
        return {word: word for word in written}
    known, in_compounds = known_to(context).inflected, len(written) <= MOST_VARIED
    if new := {w: text for w, text in written.items() if (w, text, in_compounds) not in known}:
        found = _inflected(context, new, in_compounds)
        known.update(((word, text, in_compounds), found[word]) for word, text in new.items())
    return {word: known[word, text, in_compounds] for word, text in written.items()}


def _inflected(
    context: Context, written: Mapping[Pattern, str], in_compounds: bool
) -> dict[Pattern, Pattern]:
    texts = context.reader.texts
    own = {word: texts.known_stems(text) for word, text in written.items()}
    compounds = {
        word: texts.compounds_with(text) if in_compounds else [] for word, text in written.items()
    }
    # The segments have hidden rows too, which must not show in Explain or in a highlight.
    rows: dict[str, int] = {}
    for some in chunked({*chain(*own.values(), *compounds.values())}, LARGEST_ROUND):
        rows.update(zip(some, Plan(context).counts(terms.STEM + s for s in some), strict=True))
    counts = {word: Counter({each: rows[each] for each in own[word]}) for word in written}
    spoken = _languages_by_word(
        context, {word: each for word, each in counts.items() if each.total()}
    )
    return {
        word: word._replace(
            stems=tuple(dict.fromkeys(filter(rows.get, (*own[word], *compounds[word])))),
            languages=spoken.get(word, ()),
        )
        for word in written
    }


def _languages_by_word(
    context: Context, rows: Mapping[Pattern, Counter[str]]
) -> dict[Pattern, Languages]:
    """The languages of words, given the rows of each one's foreign stems."""
    if not rows:
        return {}
    totals, _ = rows_having(context, [*rows, *map(as_typed, rows)])
    # `haev` has the German stem of "have", which a German item may quote.
    doubtful = {
        word: (Pattern((stems.root_of(stem),), prefix=True), count)
        for word, own in rows.items()
        for stem, count in own.most_common(1)
        if word.words[0].isascii() and 2 * totals[as_typed(word)] < count
    }
    started, _ = rows_having(context, [start for start, _ in doubtful.values()])
    typos = {w for w, (start, count) in doubtful.items() if started[start] >= TYPO_RATIO * count}
    return {word: _main_languages(rows[word], totals[word]) for word in rows if word not in typos}


def _main_languages(rows: Mapping[str, int], total: int) -> Languages:
    """Given the rows of a word's stems, and of the word. Empty if most of those are English."""
    most: dict[str, int] = {}
    for stem, count in rows.items():
        language = stems.language_of(stem)
        most[language] = max(most.get(language, 0), count)
    if 2 * sum(most.values()) <= total:
        return ()
    return tuple(each for each, count in most.items() if 2 * count >= max(most.values()))
