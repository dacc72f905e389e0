"""Takes the phrases out of a sentence one by one. The words that are left are its topic."""

import regex
from django.utils import timezone
from regex import Pattern

from search.searcher import Searcher
from search.text.stop_words import STOP_WORDS
from tracker.models.people import Viewer
from tracker.questions import phrases, times
from tracker.questions.names import Names
from tracker.questions.phrases import ENOUGH, EVERYDAY, Phrase, Slot
from tracker.questions.vocabulary import compiled, vocabulary_of

READ = "§ "
KEPT = "\x01"
"""Before a word, it keeps every later phrase from matching."""
JOINED = "\x02"
"""Stands for a space within quotes."""
LONGEST: dict[Slot | str, int] = {Slot.TIME: 9, Slot.VALUE: 4, Slot.PLACE: 4, Slot.STATE: 3}
"""How many words a slot takes at most, where that is not two."""

_ENDING = regex.compile(r"('s|'m|'ve)?[?!.,;:]*$")
_HYPHEN = regex.compile(r"(?<=\w)-(?=(?:priority|prio|progress)\b)", regex.IGNORECASE)
_AFTER_DID = regex.compile(r"(?<=\bdid (?:\S+ ){1,2})(\w+?)e?(?= )", regex.IGNORECASE)


class Sentence:
    def __init__(self, words: list[str], searcher: Searcher, viewer: Viewer | None) -> None:
        self._grammar, self._names = searcher.grammar, Names(searcher, viewer)
        self._vocabulary = vocabulary_of(searcher.grammar)
        tidy = (each.replace("’", "'").replace("§", "").replace(" ", JOINED) for each in words)
        apart = " ".join(_ENDING.sub(r" \1", each, count=1) for each in tidy)
        apart = _HYPHEN.sub(" ", apart)
        self._text = _AFTER_DID.sub(_in_the_past, " ".join(apart.split()) + " ")
        self._filters: list[str] = []
        """What each `§` stands for."""
        self._weight = 0
        self._dated: list[str] = []
        """The verbs that a time has been given to. They may still be part of other phrases."""
        self._undone: list[str] = []
        """Those with a negation, which the time has used up."""

    @property
    def topic(self) -> list[str]:
        words = compiled(phrases.FILLER).sub("", self._text).replace(KEPT, "").split()
        meaningful = (each for each in words if tuple(each.lower().split("'")) not in STOP_WORDS)
        return [each.replace(JOINED, " ") for each in meaningful]

    def read(self) -> list[str]:
        """Its filters, or none if it is no question."""
        for phrase, patterns in zip(phrases.PHRASES, self._vocabulary.patterns, strict=True):
            if phrase.means is Slot.TIME and not times.SIGN.search(self._text.lower()):
                continue
            is_possible = all(each.search(self._text) for each in patterns)
            if is_possible and (not phrase.needs or self._evidence >= phrase.needs):
                self._take_all(phrase, *patterns)
            if phrase.means is Slot.TIME:
                self._drop(self._undone)
        self._drop(self._dated)
        if compiled(phrases.UNREAD_NEGATION).search(self._text):
            return []
        is_statement = bool(compiled(phrases.STATEMENT).search(self._text))
        return [*filter(None, self._filters)] if self._evidence - is_statement >= ENOUGH else []

    def _drop(self, verbs: list[str]) -> None:
        for verb in verbs:
            if (start := f" {self._text}".find(f" {verb}")) >= 0:
                self._take(start, start + len(verb), "")

    @property
    def _evidence(self) -> int:
        return self._weight + bool(compiled(phrases.LIST_OF_THINGS).match(self._text))

    def _take_all(
        self, phrase: Phrase, before: Pattern[str], after: Pattern[str] | None = None
    ) -> None:
        position = 0
        while position < len(self._text) and (found := before.search(self._text, position)):
            position, groups = found.start() + 1, found.groupdict("")
            if not after:
                meaning = str(phrase.means).format_map(groups | {"field": self._field(groups)})
                self._take(found.start(), found.end(), meaning, groups.get("kept", ""))
                self._weight += phrase.weight
            elif filled := self._fill(phrase, found.end(), after, groups):
                self._take(found.start(), *filled)
                self._weight += phrase.weight

    def _take(self, start: int, end: int, meaning: str, kept: str = "") -> None:
        if meaning and (negation := compiled("<NOT>$").search(self._text, 0, start)):
            start, meaning = negation.start(), f"-({meaning})"
        kept = "".join(f"{KEPT}{word} " for word in kept.split())
        self._text = self._text[:start] + READ + kept + self._text[end:]
        self._filters.insert(self._text.count(READ, 0, start), meaning)

    def _fill(
        self, phrase: Phrase, start: int, after: Pattern[str], groups: dict[str, str]
    ) -> tuple[int, str] | None:
        """Where the phrase ends and what it means, by the most words that fit its slot."""
        words = self._text[start:].partition("§")[0].split()[: LONGEST.get(phrase.means, 2)]
        for count in range(len(words), 0, -1):
            typed = " ".join(words[:count])
            if not (rest := after.match(self._text, start + len(typed) + 1)):
                continue
            known = groups | rest.groupdict("")
            if (meaning := self._meaning(phrase, typed, start, known)) is None:
                continue
            joiner = compiled("(or|and) ").match(self._text, rest.end())
            is_listed = joiner and (joiner[1].lower() == "or" or phrase.means is Slot.VALUE)
            if joiner and is_listed and (more := self._fill(phrase, joiner.end(), after, groups)):
                return more[0], f"({meaning} {joiner[1].upper()} {more[1]})"
            return rest.end(), meaning
        return None

    def _meaning(
        self, phrase: Phrase, typed: str, start: int, groups: dict[str, str]
    ) -> str | None:
        vocabulary, name = self._vocabulary, typed.replace(JOINED, " ").strip('"')
        field = phrase.field or self._field(groups)
        match phrase.means:
            case Slot.STATE:
                return vocabulary.states.get(typed.lower())
            case Slot.ATTRIBUTE if typed.lower() not in EVERYDAY:
                return vocabulary.states.get(typed.lower())
            case Slot.NOUN:
                return vocabulary.nouns.get(typed.lower())
            case Slot.CHOICE:
                choice = name.lower().replace(" ", "_")
                return f"{field}:{choice}" if choice in self._grammar.choices(field) else None
            case Slot.VALUE:
                return self._names.value(field, name)
            case Slot.PLACE:
                return self._names.place(name, is_question=self._evidence > 0)
            case Slot.PERSON if field:
                return self._names.person([field], name)
            case Slot.PERSON:
                verb = vocabulary.verb_for(groups["verb"])
                person = self._names.person(verb.people, name)
                if groups.get("not"):
                    return person and f"-{person}"
                return person and f"{person} {verb.implies}"
            case Slot.TIME:
                return self._time(typed.lower(), start)
        return None

    def _field(self, groups: dict[str, str]) -> str:
        return self._vocabulary.fields.get(groups.get("field", "").lower(), "")

    def _time(self, typed: str, start: int) -> str | None:
        """Its date is that of the verb before it, or else of one after, or else the creation."""
        dated = (verb for verb in self._vocabulary.verbs if verb.date)
        patterns = {each: f"(?P<not>{phrases.UNDONE})?(?:{each.forms}) " for each in dated}
        found = [
            (match, verb)
            for verb, pattern in patterns.items()
            for match in compiled(pattern).finditer(self._text)
        ]
        found.sort(key=lambda each: (each[0].end() > start, abs(start - each[0].end())))
        field = found[0][1].date if found else "created"
        if typed.isdigit() and self._text.endswith("or ", 0, start):  # "in 2014 or 2015"
            typed = f"in {typed}"
        if not (days := times.read(typed, timezone.localdate(), is_ahead=field == "due")):
            return None
        if not found:
            return f"{field}:{days}"
        match, verb = found[0]
        (self._undone if match["not"] else self._dated).append(match[0])
        self._weight += match.end() == start
        return f"-{field}:{days}" if match["not"] else f"{field}:{days} {verb.implies}"


def _in_the_past(word: regex.Match[str]) -> str:
    """So that "did we fix" has the verb of "we fixed"."""
    past = f"{word[1]}ed"
    return past if compiled("<VERB> ").match(f"{past} on ") else word[0]
