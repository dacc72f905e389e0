"""Cut text into tokens, tokens into words, and words into parts.

    text     at Billing_InvoiceMailer(purge.py)
    tokens   at   Billing.InvoiceMailer   purge.py     any joining punctuation becomes a dot
    words    at   Billing  InvoiceMailer  purge  py
    parts                  Invoice  Mailer             at case changes, and around digits

In scripts written without spaces each character is a word, and a run of them is a token.
"""

import re
from itertools import chain

import regex

from search.text.folding import bare, fold_but_umlauts

JOINERS = "._-/\\:@'?=&#+~%"
UNSPACED = (
    r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    r"&&[\p{L}\p{N}\p{M}]]"
)
ALONE = rf"[{UNSPACED}[\p{{Extended_Pictographic}}--\p{{L}}]]"
LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{ALONE}]"
FULL_WIDTH_PUNCTUATION = "，。、；：！？（）「」『』【】《》“”"
"""No space need follow these, so they end a URL."""
LANGUAGE_NAME = r"[A-Za-z](?:\+\+|#)(?![A-Za-z])"  # C++ and C# are not C.
MOST_PARTS = 12
VALUE_BREAK = " \x01 "
"""Stands between the values of an indexed text, such as comments. No phrase crosses it."""

_KEPT = JOINERS + VALUE_BREAK
_BLANKS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in _KEPT else 32 for byte in range(256)
)
_WORD = re.compile(LANGUAGE_NAME.encode() + rb"|[A-Za-z0-9\x80-\xff]+")
_ALONE_RUN = regex.compile(rf"{UNSPACED}+|{ALONE}", regex.V1)
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\x00-\x7f]+")

Span = tuple[int, int]


def without_breaks(text: str) -> str:
    return text.replace(VALUE_BREAK[1], " ")


def is_alphabetic(word: str) -> bool:
    """Unlike `isalpha`, this accepts the vowel signs of Indic scripts."""
    return word.isalpha() or bool(not word.isascii() and _LETTERS.fullmatch(word))


def chunks(text: str | bytes) -> list[bytes]:
    """A first, rough cut. It runs at the speed of C, and the chunks repeat, so they cache well."""
    encoded = text.encode(errors="replace") if isinstance(text, str) else text
    return encoded.translate(_BLANKS).split()


def tidy(chunk: bytes) -> bytes:
    """The tokens in a chunk, with spaces between them. They still have their umlauts."""
    if chunk.isalnum():
        return chunk
    if chunk.isascii():
        return b".".join(_WORD.findall(chunk))
    spaced = _ALONE_RUN.sub(lambda run: f" {'.'.join(run[0])} ", fold_but_umlauts(chunk.decode()))
    return b" ".join(filter(None, (b".".join(_WORD.findall(piece)) for piece in chunks(spaced))))


def tokens(text: str) -> list[tuple[str, ...]]:
    """Each token of the text, as its words in lower case."""
    return [tuple(token.split(".")) for token in spellings(text).lower().split()]


def words_of(text: str) -> tuple[str, ...]:
    """The words of all its tokens, in order."""
    return tuple(chain(*tokens(text)))


def spellings(text: str) -> str:
    """The text's tokens, with spaces between them, and with the capitals that show their parts."""
    return bare(b" ".join(map(tidy, chunks(without_breaks(text)))).decode())


def runs(word: str) -> tuple[Span, ...]:
    """Where each run of a word's parts starts and ends, the whole word first."""
    whole = (0, len(word))
    parts = [part.span() for part in PART.finditer(word)]
    if len(parts) < 2:
        return (whole,)
    if _is_serial(word, parts):
        return (whole, *parts)
    inner = (
        (start, end)
        for first, (start, _) in enumerate(parts)
        for _, end in parts[first : first + MOST_PARTS]
    )
    return (whole, *(span for span in inner if span != whole))


def _is_serial(word: str, parts: list[Span]) -> bool:
    """Hashes, addresses and base64 have many short parts, whose runs mean nothing."""
    if len(word) < 8 or len(parts) < 5:
        return False
    numbers = sum(word[start].isdigit() for start, _ in parts)
    return numbers >= 3 or (len(parts) >= 10 and len(word) < 3 * len(parts)) or len(parts) > 40
