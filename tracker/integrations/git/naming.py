"""The items that a commit's message, a pull request's text or a branch's name speaks of."""

import re

from tracker import limits
from tracker.markdown import jira
from tracker.markdown.mentions import references
from tracker.models.items import ITEM_NUMBER
from tracker.models.projects import PROJECT_KEY

KEY = rf"(?:https?://\S{{1,200}}?/items/)?({PROJECT_KEY}-{ITEM_NUMBER})(?![\w-])"
CLOSING = re.compile(
    r"(?<![\w-])(?P<denial>(?:not|never|partly|partially|\w+n['’]t)[ \t]+(?:\w+[ \t]+)?)?"
    rf"(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)):?[ \t]+(?:issues?[ \t]+)?"
    rf"(?P<keys>{KEY}(?:(?:[ \t]*[,&][ \t]*(?:and[ \t]+)?|[ \t]+and[ \t]+){KEY}){{0,100}})",
    re.IGNORECASE,
)
# A forge writes these itself, with the number of a pull request.
OF_THE_FORGE = re.compile(r"^Merge pull request #\d+|\(#\d+\)", re.MULTILINE)
HINT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)  # as in a template
QUOTED = re.compile(r"^(?:>|(?:[*-] )?revert(?: \"|[:(])).*", re.IGNORECASE | re.MULTILINE)
TRAILER = re.compile(r"^(?:[\w-]+-(?:by|id|on): |\(cherry picked from ).*", re.I | re.MULTILINE)


def named_in(text: str, project: str) -> set[str]:
    """Keys. A bare number is one of the project's."""
    # Only its own key is taken in any case, since `utf-8` is none.
    text = re.sub(rf"(?i)\b{project}(?=-\d)", project, OF_THE_FORGE.sub(" ", _prose(text)))
    found = (each for each in references(text) if each[0] != "@" and "#" not in each[1:])
    return {_plain(each.replace("#", f"{project}-")) for each in found}


def named_by_branch(branch: str, project: str) -> set[str]:
    """`web-12-dark-theme`, `ada/WEB-12`."""
    numbers = re.findall(rf"(?<![^\W_]){project}-({ITEM_NUMBER})(?![^\W_])", branch, re.IGNORECASE)
    return {f"{project}-{int(number)}" for number in numbers}


def closed_by(text: str) -> set[str]:
    """Never a bare number, which history from another repository may have meant otherwise."""
    phrases = CLOSING.finditer(QUOTED.sub(" ", _prose(text)))
    lists = (found["keys"] for found in phrases if not found["denial"])
    return {_plain(key) for keys in lists for key in re.findall(KEY, keys, re.IGNORECASE)}


def without_trailers(message: str) -> str:
    """What stays the same when a commit is signed off, reviewed or cherry-picked."""
    return TRAILER.sub("", message[: limits.SHOWN_LENGTH]).strip()


def _prose(text: str) -> str:
    """What is indented is not code here: Git indents the messages of a squash."""
    lines = HINT.sub(" ", text[: limits.SHOWN_LENGTH]).splitlines()
    return jira.VERBATIM.sub(" ", "\n".join(map(str.lstrip, lines)))


def _plain(key: str) -> str:
    project, _, number = key.upper().rpartition("-")
    return f"{project}-{int(number)}"
