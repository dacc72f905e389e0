"""The words that trackers use for columns and values, in every language, read from TOML files.

A file has a table for each language. In it, each topic (`columns`, `status`, `type`, `priority`,
`resolution`, `links`, `answers`) gives each meaning its spellings, separated by commas.
"""

import tomllib
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from tracker.importers.values.spelling import meanings

Words = Mapping[str, Mapping[str, str]]
"""By topic, the meaning of each squeezed spelling."""

TRACKERS = ("jira", "redmine", "mantis")


@cache
def languages(file: str) -> dict[str, Words]:
    tables = tomllib.loads(files(__name__).joinpath(f"{file}.toml").read_text(encoding="utf-8"))
    return {
        language: defaultdict(dict, {topic: meanings(each) for topic, each in topics.items()})
        for language, topics in tables.items()
    }


def everyday(topic: str) -> Mapping[str, str]:
    """The words that any tool or team may use."""
    return languages("everyday")["any"][topic]


@cache
def translated(topic: str) -> Mapping[str, str]:
    """All trackers' words, less those that mean one thing here and another there."""
    senses = defaultdict(set)
    for words in (words for file in TRACKERS for words in languages(file).values()):
        for spelling, meaning in words[topic].items():
            senses[spelling].add(meaning)
    return {spelling: found.pop() for spelling, found in senses.items() if len(found) == 1}


def meaning(topic: str, squeezed: str) -> str | None:
    return everyday(topic).get(squeezed) or translated(topic).get(squeezed)
