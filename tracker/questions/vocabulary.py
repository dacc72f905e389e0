"""The phrases, with the names and the choices of the fields that one viewer knows of."""

from functools import lru_cache

import regex

from search.query.grammar import Grammar
from tracker.questions import phrases
from tracker.questions.phrases import PARTS, VERBS, Verb

ANY_VERB = "|".join(verb.forms for verb in VERBS)


class Vocabulary:
    def __init__(self, grammar: Grammar) -> None:
        named = {name: name for name in grammar.offered(grammar.fields)} | dict(grammar.aliases)
        named |= phrases.FIELD_NAMES
        spelt = {name.replace("_", " "): field for name, field in named.items()}
        spelt |= {grammar.title(field).lower(): field for field in named.values()}
        dates = {name: field for name, field in spelt.items() if field in grammar.dates}
        self.verbs = [*VERBS, *(Verb(_literal(name), (), field) for name, field in dates.items())]
        """A date's own name is a verb too, as in "due tomorrow"."""

        spelt = {name: field for name, field in spelt.items() if name not in dates}
        spelt |= {f"{name.removesuffix(' date')} date": field for name, field in dates.items()}
        self.fields = {f"{name}s": field for name, field in spelt.items()} | spelt

        choices = {
            choice.replace("_", " "): f"{field}:{choice}"
            for field in (*grammar.lookups, "is")
            for choice in grammar.choices(field)
            if choice != "true"
        }
        kinds = {name: choices.pop(name) for name in (*grammar.choices("type"), "issue")}
        self.nouns = {f"{name}s": query for name, query in kinds.items()} | phrases.NOUNS
        self.states = choices | phrases.STATES

        any_field = "|".join(map(_literal, self.fields))
        self.patterns = [
            [
                compiled(piece, any_field if "<FIELD>" in piece else "")
                for piece in phrase.pattern.split("{}")
            ]
            for phrase in phrases.PHRASES
        ]
        """For each phrase, what stands before its slot, and what after."""

    def verb_for(self, word: str) -> Verb:
        return next(each for each in self.verbs if compiled(each.forms).fullmatch(word))


@lru_cache(maxsize=64)
def vocabulary_of(grammar: Grammar) -> Vocabulary:
    return Vocabulary(grammar)


@lru_cache(maxsize=512)
def compiled(pattern: str, any_field: str = "") -> regex.Pattern[str]:
    """It matches only from the start of a word."""
    parts = PARTS | {"FIELD": f"(?P<field>{any_field})", "VERB": f"(?P<verb>{ANY_VERB})"}
    whole = regex.sub("<([A-Z]+)>", lambda found: f"(?:{parts[found[1]]})", pattern)
    return regex.compile(rf"(?<!\S)(?:{whole})", regex.IGNORECASE)


def _literal(name: str) -> str:
    return regex.escape(name, literal_spaces=True)
