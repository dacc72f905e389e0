"""The people and items that a text names. An import reads every text, so none is parsed."""

import re
from collections.abc import Mapping

from search.text.words import FULL_WIDTH_PUNCTUATION
from tracker import limits
from tracker.markdown import jira
from tracker.markdown.addresses import URL, key_or_address
from tracker.markdown.parser import REFERENCE
from tracker.models.items import ITEM_NUMBER
from tracker.models.projects import PROJECT_KEY

MOST = 200  # of one text

_SIGN = re.compile(r"[-#@~](?:(?<=[A-Z\d_]-)\d|(?<=#)\d|(?<=@)\w|(?<=\[~))")
_OWN_LINK = re.compile(rf"\]\(/items/({PROJECT_KEY}-{ITEM_NUMBER})\b")
_JIRA_PERSON = re.compile(r"\[~([\w.-]{1,150})\]")
_URL = re.compile(rf"://[^\s{FULL_WIDTH_PUNCTUATION}]+")
_INDENTED_CODE = re.compile(r"\n\n(?:(?: {4}|\t)(?![ \t]*(?:[-*+]|\d+[.)]) ).*\n?)+")


def references(text: str, markup: str = "markdown") -> set[str]:
    """Each `@ada`, `#12` and `WEB-12` outside code, in as much as the text's page shows.

    An issue's URL counts as its key, or else its address.
    """
    start, found = text[: limits.SHOWN_LENGTH], []
    if "://" not in start and not _SIGN.search(start):
        return set()
    prose = jira.VERBATIM.sub(" ", start.replace("\r\n", "\n"))
    if markup != "jira":
        prose = _INDENTED_CODE.sub("\n\n", prose)
    for line in filter(_SIGN.search, prose.split("\n")):
        line = _JIRA_PERSON.sub(r"@\1", line) if markup == "jira" else line
        found += REFERENCE.findall(_URL.sub(" ", line))
    found += _OWN_LINK.findall(prose)
    found += filter(None, map(key_or_address, URL.findall(prose)[:MOST]))
    return set(list(dict.fromkeys(found))[:MOST])


def people(text: str) -> set[str]:
    return {each[1:] for each in references(text) if each.startswith("@")}


def as_columns(reference: str, project: str, meant: Mapping[str, str]) -> tuple[str, str, str]:
    """A mention's `person`, `key` and `written`. `meant` has the item's earlier ones."""
    if reference.startswith("@"):
        return reference[1:], "", ""
    if reference in meant:
        return "", meant[reference], reference
    if not REFERENCE.fullmatch(reference):
        return "", reference, ""
    prefix, number = re.split("[-#]", reference)
    return "", f"{prefix or project}-{int(number)}", "" if prefix else reference
