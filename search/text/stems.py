"""Stems, from Snowball. One in another language than English starts with its code: `de:rechnung`.

A stemmer needs a word as it was written, with its accents. The stem is then folded like any word.
"""

import re
import threading
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

import regex
import Stemmer

from search.text.folding import HAN, fold
from search.text.words import ALONE, LETTER

LONGEST = 40
STEMMERS = {
    **{code: code for code in (
        "ar", "ca", "cs", "da", "de", "el", "eo", "es", "et", "eu", "fa", "fi", "fr", "ga", "hi",
        "hu", "hy", "id", "it", "lt", "ne", "nl", "no", "pl", "pt", "ro", "ru", "sr", "st", "sv",
        "ta", "tr", "yi",
    )},
    # These have none of their own, and share many of Russian's endings.
    "bg": "ru", "uk": "ru",
}  # fmt: skip
"""For each language besides English, the one whose stemmer it uses."""

_ALPHABETS = {
    "ARABIC": ("ar", "fa"),
    "ARMENIAN": ("hy",),
    "CYRILLIC": ("ru", "bg", "sr", "uk"),
    "DEVANAGARI": ("hi", "ne"),
    "GREEK": ("el",),
    "HEBREW": ("he", "yi"),
    "TAMIL": ("ta",),
}
"""Their languages. A word is taken for the first if its text is in none of them."""
_NOT_LATIN = {"ja", "ko", "th", "zh"}.union(*_ALPHABETS.values()) - {"sr"}

_FLEETING_VOWEL = r"(?<=..[^аеиіоуыэюя])[ео]к$", "ка"
_GAPS = {
    "ar": [(r"^ال(?=...)", "")],  # الملفات
    "bg": [(r"(?<=...)(ът|ят|т[аое])$", "")],  # картата
    "el": [(r"(?<=ί)(ας|ες)$", "α")],  # παραγγελίες
    "pt": [
        (r"c(ao|oes)$", "ção"),
        (r"(ões|ães)$", "ão"),
        (r"ns$", "m"),
        (r"éis$", "el"),
    ],  # botões, imagens, papéis
    "ru": [_FLEETING_VOWEL],  # ошибок
    "sv": [(r"(?<=...)an$", "a"), (r"(?<=...)et$", "")],  # fakturan, lösenordet
    "tr": [(r"(?<=...[aeıiuü])s[ıiuü]$", ""), (r"(?<=...[dnt])[aeıiuü]$", "")],  # sayfası, sepete
    "uk": [_FLEETING_VOWEL, (r"ці$", "ка"), ("[ії]", "и"), ("є", "е")],  # сторінці
}
"""Regular forms that Snowball misses. Each is rewritten as one that it knows."""
_CUT_SHORT = ("bg", "hu", "sv", "tr")
"""Snowball often cuts their plain words shorter than the forms of those: számla, számlákat."""

COMPOUNDING = ("da", "de", "fi", "nl", "no", "sv")
SHORTEST_PART = 4
"""Of a compound. `Rechnung` is no part of `Abrechnung`."""

_WORD = regex.compile(rf"{ALONE}|[{LETTER}\p{{Cf}}--\u200b]+", regex.V1)


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.stemmers: dict[str, Stemmer.Stemmer] = {}


_per_thread = _PerThread()


def _snowball(language: str, word: str) -> str:
    if not (stemmer := _per_thread.stemmers.get(language)):
        stemmer = _per_thread.stemmers[language] = Stemmer.Stemmer(language, 0)
    return str(stemmer.stemWord(word))


def stem(word: str) -> str:
    """The English stem of a folded word in lower case."""
    if word.isascii() and word.isalpha() and len(word) <= LONGEST:
        return _snowball("en", word)
    return word


def as_written(text: str) -> dict[str, str]:
    """Each of its words, by its folded form in lower case."""
    words = _WORD.findall(unicodedata.normalize("NFC", text))
    return {fold(word).lower(): word for word in words}


@lru_cache(maxsize=256)
def foreign_stems(written: str, languages: tuple[str, ...]) -> tuple[str, ...]:
    """In those of the languages that use its alphabet. One with no stemmer keeps the whole word."""
    if len(written) > LONGEST or any(map(str.isdigit, written)):
        return ()
    if HAN.match(written):
        return (traditional(written),) if fold(written) != written else ()
    found = (
        f"{language}:{folded}"
        for language in _using_alphabet_of(written, languages)
        for root in _roots(_lower(written, language), language)
        if (folded := re.sub(r"[ -/]", "", fold(root)))
    )
    return tuple(dict.fromkeys(found))


def traditional(character: str) -> str:
    """Chinese folds to its simplified characters. This stem marks those that were not."""
    return f"zh:{fold(character)}"


def language_of(foreign_stem: str) -> str:
    return foreign_stem.partition(":")[0]


def root_of(foreign_stem: str) -> str:
    return foreign_stem.partition(":")[2]


def compounds_among(lists: Iterable[str], written: str, language: str) -> Iterator[str]:
    """The stems that have this word as a part. In the lists, each line ends in a stem."""
    own = fold(_snowball(language, written.lower()))
    # A short stem is in many words by chance: that of `Fehler` ends `Befehl`.
    part = own if len(own) > SHORTEST_PART else fold(written).lower()
    for lines in lists if len(part) >= SHORTEST_PART else ():
        for before, after in _around(part, lines):
            if _is_part(before, part, after, language):
                yield f"{language}:{before}{part}{after}"


def _is_part(before: str, part: str, after: str, language: str) -> bool:
    if 0 < len(before) < SHORTEST_PART:
        return False
    if len(after) >= SHORTEST_PART:
        return not before or len(part) > SHORTEST_PART
    # It is the last part, with an ending. It must not be one itself, as `ende` is of `laufende`.
    longer = before * 2  # Snowball leaves a short word its endings.
    reaches_it = len(_snowball(language, longer + part + after)) > len(longer) > 0
    return reaches_it and _snowball(language, part + after) == _snowball(language, part)


def _around(part: str, lines: str) -> Iterator[tuple[str, str]]:
    """The rest of each stem that has these letters."""
    start = lines.find(part)
    while start >= 0:
        end = start + len(part)
        yield lines[lines.rfind(":", 0, start) + 1 : start], lines[end : lines.index("\n", end)]
        start = lines.find(part, end)


def _using_alphabet_of(word: str, languages: Collection[str]) -> list[str]:
    alphabet = unicodedata.name(word[0], "").partition(" ")[0]
    if alphabet == "LATIN":
        return [each for each in languages if each not in _NOT_LATIN]
    own = _ALPHABETS.get(alphabet, ())
    return [each for each in own if each in languages] or list(own[:1])


def _lower(word: str, language: str) -> str:
    return (word.replace("I", "ı") if language == "tr" else word).replace("İ", "i").lower()


def _roots(word: str, language: str) -> Iterator[str]:
    """The whole word is among them where a stem would hide too much of it."""
    may_have_parts = language in COMPOUNDING and len(word) >= 2 * SHORTEST_PART
    if may_have_parts or language in _CUT_SHORT or language not in STEMMERS:
        yield word
    if language not in STEMMERS:
        return
    yield _snowball(STEMMERS[language], word)
    mended = word
    for ending, known in _GAPS.get(language, ()):
        mended = re.sub(ending, known, mended)
    if mended != word:
        yield _snowball(STEMMERS[language], mended)
