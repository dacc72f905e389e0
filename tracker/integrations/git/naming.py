"""The items that a commit's message, a pull request's text or a branch's name speaks of."""

import re
from typing import NamedTuple

import regex

from tracker import limits
from tracker.markdown import jira
from tracker.markdown.mentions import MOST, references
from tracker.markdown.parser import IN_WORD
from tracker.models.items import ITEM_NUMBER
from tracker.models.projects import PROJECT_KEY

KEY = regex.compile(
    rf"(?:https?://\S{{1,200}}?/items/)?({PROJECT_KEY}-{ITEM_NUMBER})(?![{IN_WORD}\-])",
    regex.IGNORECASE | regex.V1,
)
CLOSING = regex.compile(
    rf"""(?<![{IN_WORD}\-])
    (?P<denial> (?:not|never|partly|partially|\w+n['’]t) [ ] (?:\w+[ ])? | revert[ ] )?
    (?: clos(?:e[sd]?|ing) | fix(?:e[sd]|ing)? | resolv(?:e[sd]?|ing) ) :?[ ]
    (?: (?:bug|feature|issue|item|task|ticket) s?:?[ ] )?
    (?P<keys> (?: \[? {KEY.pattern} \]? [ ]?[,&]?[ ]? (?:and[ ])? ){{1,{MOST}}} )
    """,
    regex.IGNORECASE | regex.VERBOSE | regex.V1,
)
QUOTED = re.compile(
    r"""^>.*
    | \brevert (?: [ ]["'“] | [:(] ) .*  # also where a merge repeats it as a title
    | \brevert [ ][0-9a-f]{40} .{0,200} \n+ revert[ ] (?s:.*)  # Gitea repeats the whole message
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# A forge writes these itself, with the number of a pull request.
OF_THE_FORGE = re.compile(r"^Merge pull request #\d+|\(#\d+\)", re.MULTILINE)
# A template's hints, and the release notes that a dependency bot copies from another repository.
BORROWED = re.compile(r"<!--.*?(?:-->|\Z)|<blockquote>.*?(?:</blockquote>|\Z)", re.DOTALL)
LINKS = (
    re.compile(r"\[(?P<text>[^\[\]\n]{0,200})\]\((?P<url>[^()\n]{0,500})\)"),
    re.compile(r'<a href="(?P<url>[^"\n]{0,500})"[^<>]{0,200}>(?P<text>.{0,200}?)</a>'),
)
EMPHASIS = re.compile(r"\*|(?<!\w)_{1,3}|_{1,3}(?!\w)")
TRAILER = re.compile(r"^(?:[\w-]+-(?:by|id|on): |\(cherry picked from ).*", re.I | re.MULTILINE)


class Named(NamedTuple):
    keys: set[str]
    fixes: set[str]  # those that the text asks to close
    is_cut: bool  # whether it may name more than were read


def read(text: str, project: str) -> Named:
    """A bare number is one of the project's, but never closes: it may be another tracker's."""
    # Only its own key is taken in any case, since `utf-8` is none.
    prose = regex.sub(rf"(?V1i)(?<!{IN_WORD}){project}(?=-\d)", project, _prose(text))
    found = references(OF_THE_FORGE.sub(" ", prose))
    keys = (each for each in found if each[0] != "@" and "#" not in each[1:])
    phrases = CLOSING.finditer(QUOTED.sub("", prose)) if found else ()
    lists = (each["keys"] for each in phrases if not each["denial"])
    return Named(
        keys={_plain(each.replace("#", f"{project}-")) for each in keys},
        fixes={_plain(key) for each in lists for key in KEY.findall(each)},
        is_cut=len(text) > limits.SHOWN_LENGTH or max(len(found), prose.count("://")) >= MOST,
    )


def named_by_branch(branch: str, project: str) -> set[str]:
    """`web-12-dark-theme`, `ada/WEB-12`."""
    letter = f"[{IN_WORD}--_]"
    numbers = regex.findall(rf"(?V1i)(?<!{letter}){project}-({ITEM_NUMBER})(?!{letter})", branch)
    return {f"{project}-{int(number)}" for number in numbers}


def without_trailers(message: str) -> str:
    """What stays the same when a commit is signed off, reviewed or cherry-picked."""
    return TRAILER.sub("", message[: limits.SHOWN_LENGTH]).strip()


def _prose(text: str) -> str:
    """The writer's own words, without markup and with single spaces.

    What is indented is not code here: Git indents the messages of a squash.
    """
    lines = BORROWED.sub(" ", text[: limits.SHOWN_LENGTH]).splitlines()
    text = jira.VERBATIM.sub(" … ", "\n".join(map(str.lstrip, lines)))
    for link in LINKS:
        text = link.sub(_unlinked, text)
    return re.sub(r"[ \t]+", " ", EMPHASIS.sub("", text))


def _unlinked(link: re.Match[str]) -> str:
    """In a link's text, `#12` is a number of whatever the link leads to."""
    text = re.sub(r"#\d+", "", link["text"])
    return text if KEY.fullmatch(text) else f"{text} {link['url']}"


def _plain(key: str) -> str:
    project, _, number = key.upper().rpartition("-")
    return f"{project}-{int(number)}"
