"""Other ways of writing the same thing: `login` and `log in`, `PurgeCache` and `purge_cache`."""

import re
from collections.abc import Callable, Iterable, Iterator

from search.text.folding import spelt_out
from search.text.patterns import Pattern
from search.text.stop_words import STOP_WORDS
from search.text.words import PART, tokens

Splits = Callable[[str], Iterable[tuple[str, str]]]
"""Given a word, the pairs of neighbouring words that spell it, or its singular or plural."""

MOST_VARIED = 12
"""The words of a longer query match by their stems, but in no other spelling or compound."""
LONGEST = 60
SHORTEST_JOINED = 4
SHORTEST_JOINED_PREFIX = 7
NO_ENDINGS = ("an", "and", "are", "as", "is", "of", "or", "the")
"""Unlike `in`, `up` and `out`, these end no compound: `err or` is not `error`."""
SHORT_HASHES = range(7, 13)
LONG_HASH = 40
_HASH = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,64}")
_SPELT_OUT = re.compile(r"(?<=[aou])e(?!s?$)|(?<=a)a")
_JOINT = re.compile(r"(?<=[^\W\d_])[-_'’](?=[^\W_])|(?<=\d)[-_](?=[^\W\d_])")


def is_hash(word: str) -> bool:
    """Such as a commit's, which people cut short."""
    return bool(_HASH.fullmatch(word))


def starts_like_no_hash(word: str) -> list[str]:
    """The short forms of a long hash that a query would take for a number or a word."""
    is_long = len(word) >= LONG_HASH and is_hash(word)
    return [word[:n] for n in SHORT_HASHES if not is_hash(word[:n])] if is_long else []


def may_join(first: str, second: str) -> bool:
    """Not `not able`, which is not `notable`, or `1 2`, or the `view s` of `view's`."""
    return (
        ((first,) not in STOP_WORDS or (first, second) == ("can", "not"))
        and (len(second) > 1 or second.isdigit() or first.isdigit())
        and second not in NO_ENDINGS
        and not (first[-1].isdigit() and second[0].isdigit())
        and (first + second).isascii()
        and SHORTEST_JOINED <= len(first + second) <= LONGEST
    )


def with_umlauts(word: Pattern) -> Pattern | None:
    """What `mueller` has found in `Müller`, to highlight it. The index has both spellings."""
    shorter = _SPELT_OUT.sub("", word.words[0])
    return Pattern((shorter,), stemmed=True) if word.stemmed and (shorter,) != word.words else None


def variants(text: str, typed: Pattern, splits: Splits) -> tuple[Pattern, ...]:
    """Of a text that is one token, whose own pattern is `typed`."""
    found = {each.words: each for each in _variants(text, typed, splits)}
    return tuple(each for words, each in found.items() if words != typed.words or each.phrase)


def _variants(text: str, typed: Pattern, splits: Splits) -> Iterator[Pattern]:
    if is_hash(word := typed.words[0]) and not typed.words[1:]:
        yield from (Pattern((word[:length],)) for length in SHORT_HASHES)
        return
    if len(text) > LONGEST:
        return
    if not text.isascii():
        yield from _token(spelt_out(text), typed.prefix)
    joined = _JOINT.sub("", text)
    if len(typed.words) == 2 and may_join(*typed.words):  # As in node.js.
        yield from _token("".join(typed.words), prefix=False)
    if len(joined) >= SHORTEST_JOINED:
        yield from _token(joined, typed.prefix and len(joined) >= SHORTEST_JOINED_PREFIX)
    if len(words := tokens(joined)[0]) == 1 and len(words[0] + "s") >= SHORTEST_JOINED:
        yield from (Pattern(pair, phrase=True) for pair in splits(words[0]) if may_join(*pair))
    parts = tuple(part.lower() for part in PART.findall(text) if text.isascii())
    if (
        len(parts) > len(typed.words)
        and len(parts[0]) > 1
        and parts[:2] in splits("".join(parts[:2]))
    ):
        yield Pattern(parts, phrase=True)


def _token(text: str, prefix: bool) -> Iterator[Pattern]:
    return (Pattern(words, prefix=prefix, stemmed=len(words) == 1) for words in tokens(text)[:1])
