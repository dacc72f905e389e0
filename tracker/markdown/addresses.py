"""Tells which issue of another tracker a URL leads to, however the URL is spelt."""

import re

from search.text.words import FULL_WIDTH_PUNCTUATION
from tracker import limits
from tracker.models.items import ITEM_NUMBER
from tracker.models.projects import PROJECT_KEY

URL = re.compile(rf"https?://[^\s<>()\[\]|\"'{FULL_WIDTH_PUNCTUATION}]{{1,500}}")

_SITE = r"https?://(?:www\.)?(?P<site>[^/?#]+(?:/[^/?#]+)*?)"
_NUMBER = r"0*(?P<id>[0-9]{1,19})"
_END = r"/?(?![\w/])"
_WITH_KEY = re.compile(
    rf"(?:/(?:items|browse|issues?)/|[?&]selectedIssue=)({PROJECT_KEY}-{ITEM_NUMBER})\b", re.ASCII
)
_WITH_ID = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        # GitHub, GitLab, Redmine, Trac and Azure DevOps
        rf"{_SITE}(?:/-)?/(?:issues|work_items|ticket|_workitems/edit)/{_NUMBER}{_END}",
        rf"{_SITE}/(?:view\.php|show_bug\.cgi)\?id={_NUMBER}\b",  # MantisBT and Bugzilla
        rf"{_SITE}/(?:story|story/show|n/projects/\d+/stories)/{_NUMBER}\b",  # Shortcut, Pivotal
        r"https?://(?P<site>trello\.[^/]+)/c/(?P<id>\w+)",
        rf"https?://(?P<site>app\.asana\.com)/(?:0/\d+|1/.*/task)/{_NUMBER}\b",
    )
]


def address_of(url: str) -> str | None:
    """A site and an id: `github.com/example/web#12`, or `jira.example.com#WEB-12`."""
    if not URL.match(url := url[: limits.NAME_LENGTH]):
        return None
    if found := _WITH_KEY.search(url):
        return f"{url.split('/')[2].lower().removeprefix('www.')}#{found[1]}"
    found = next(filter(None, (pattern.match(url) for pattern in _WITH_ID)), None)
    return found and f"{found['site'].lower()}#{found['id']}"


def key_or_address(url: str) -> str | None:
    """The same, but only the key where it has one."""
    address = address_of(url)
    return address and (key if "-" in (key := address.rpartition("#")[2]) else address)
