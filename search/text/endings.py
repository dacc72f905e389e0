"""Korean particles and Japanese endings.

Text in these scripts matches inside a longer run, so a query only has to give up its own ending.
"""

import unicodedata
from functools import cache

import regex

_HANGUL = regex.compile(r"\p{Hangul}+")
_KOREAN_VERB = regex.compile(r"(.*?)(?:[하되했됐]?.니다|[하되]지|[했됐]?[어아해]요)")
"""As in 발생합니다 and 삭제되지."""
_VERBAL_NOUN = regex.compile(r"(.*[\p{Han}\p{Katakana}ー]{2})(?:[さしすせ]|でき)\p{Hiragana}*")
"""As in 保存する and 保存できない."""
_VERB = regex.compile(
    r"(.*\p{Han})(?![がでとにのはへもを](?![っさしすせらりるれ]))(\p{Hiragana})\p{Hiragana}*"
)
"""As in 開く and 繋がらない, but not a noun with its particle."""

_HIRAGANA = frozenset(map(chr, range(ord("ぁ"), ord("ゖ"))))
_KANA = {
    kana: unicodedata.name(kana).removeprefix("HIRAGANA LETTER ")
    for kana in map(chr, range(ord("あ"), ord("ん")))
}
"""With their names, such as KU: a consonant, if it has one, and a vowel."""
_SOFTENED = {"い": ("K", "G", ""), "っ": ("T", "R", ""), "ん": ("M", "B", "N"), "わ": ("",)}
"""The consonants that these stand for: 開いた is from 開く, and 使わない from 使う."""
_AFTER_ANY_ROOT = "いっんわたてなまる"


def without_ending(token: str) -> list[str]:
    """What the other forms of a token start with."""
    if _HANGUL.fullmatch(token):
        found = (each.fullmatch(token) for each in _korean_nouns())
        return [each[1] for each in found if each][:1]
    if noun := _VERBAL_NOUN.fullmatch(token):
        return [noun[1]]
    if verb := _VERB.fullmatch(token):
        # The root alone would have 開く find 開発.
        root, first = verb.groups()
        consonants = _SOFTENED.get(first, (_KANA.get(first, "")[:-1],))
        row = [kana for kana, name in _KANA.items() if name[:-1] in consonants]
        return [root + kana for kana in dict.fromkeys([*row, *_AFTER_ANY_ROOT])]
    return []


def without_grammar(words: tuple[str, ...]) -> tuple[str, ...]:
    """Of a token's words, those that say what it is about. Here each character is a word."""
    token = "".join(words)
    if _HANGUL.fullmatch(token):
        verb = _KOREAN_VERB.fullmatch(token)
        return tuple(verb[1] if verb else next(iter(without_ending(token)), token))
    return tuple(word for word in words if word not in _HIRAGANA) or words


def is_particle(token: str) -> bool:
    """Such as the 를 of API를, which is a token of its own."""
    return bool(_HANGUL.fullmatch(token) and regex.fullmatch(_particles(), token))


@cache
def _particles() -> str:
    """A pattern for those that follow a noun, as in 에서는."""
    import tossi

    found = {morph for each in tossi.registry.particles for morph in (each.morph1, each.morph2)}
    one = "|".join(sorted(found - {"아", "야", "여"}))  # Those call a person, and end many nouns.
    one += "|이나|마다"  # The library lacks these.
    return f"들?(?:{one})(?:{one}|[게서써]){{0,2}}"


@cache
def _korean_nouns() -> tuple[regex.Pattern[str], ...]:
    """After one syllable only the plainest particles count, since 결과 is not 결 and 과."""
    return regex.compile(f"(.{{2,}}?){_particles()}"), regex.compile("(.)(?:[는를은을이]|에서?)")
