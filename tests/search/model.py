"""What a query means, in plain Python. It reads every item, and shares no logic with the engine."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache, cached_property
from itertools import chain, combinations, pairwise

import Stemmer

from search.query.tree import And, Is, Match, Not, Or, Range, Text, walk
from search.text.stop_words import STOP_WORDS
from search.text.variants import NO_ENDINGS
from tracker.models import Item

ORDERS = {
    "status": ["new", "open", "in_progress", "qa", "closed"],
    "priority": ["low", "medium", "high", "critical"],
    "type": ["bug", "task", "feature"],
    "resolution": ["done", "duplicate", "wontfix", "invalid"],
}
LINKS = {"parent": None, "blocks": "blocks", "blocked-by": "blocked_by", "related": "related"}
BLOCKED, OVERDUE = Is("is", "blocked"), Is("is", "overdue")
LOOSE = (Match.WORD, Match.TYPING)
stem = cache(Stemmer.Stemmer("english").stemWord)


@cache
def tokens(text):
    """Tokens, as lists of words, as lists of parts."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return [
        [
            [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|.", word)]
            for word in re.findall(r"[A-Za-z\d]+|[一-龥]", token)
        ]
        for token in re.findall(r"[A-Za-z\d][A-Za-z\d._/:@'-]*|[一-龥]+", text)
    ]


def spelt(text):
    return [["".join(word) for word in token] for token in tokens(text)]


@cache
def runs(text):
    words = (word for token in tokens(text) for word in token)
    return {"".join(w[a:b]) for w in words for a, b in combinations(range(len(w) + 1), 2)}


@cache
def joined(text):
    """`|` between tokens, `.` between words, and `,` between parts."""
    return "|".join(".".join(",".join(word) for word in token) for token in tokens(text))


@cache
def spaced(text):
    return f" {' '.join(word for token in spelt(text) for word in token)} "


@cache
def has_word(text, word, *, prefix=False, stemmed=False):
    return any(
        run == word or (prefix and run.startswith(word)) or (stemmed and stem(run) == stem(word))
        for run in runs(text)
    )


def has_token(text, words, *, prefix):
    inner = r"\.".join(",?".join(word) for word in words)
    return bool(re.search(rf"(?<!\w){inner}{'' if prefix else '(?![^,.|])'}", joined(text)))


def has_text(texts, leaf, corrections):
    wanted = spelt(leaf.text)
    growing = leaf.match in (Match.TYPING, Match.PREFIX, Match.QUOTING)
    if len(wanted) > 1:
        phrase = spaced(leaf.text).rstrip() if growing else spaced(leaf.text)
        return any(phrase in spaced(text) for text in texts)
    [words] = wanted
    if len(words) > 1:
        return any(has_token(text, words, prefix=growing) for text in texts)
    loose = leaf.match in LOOSE
    others = corrections.get(words[0], ()) if loose else ()
    return any(
        has_word(text, words[0], prefix=growing, stemmed=loose)
        or any(has_word(text, other, stemmed=True) for other in others)
        for text in texts
    )


class Spellings(Or):
    """The ways of writing one word, the typed one first."""


def with_spellings(node, *, may_vary=None):
    """The same query, with every other way of writing its words spelt out."""
    if may_vary is None:
        may_vary = sum(isinstance(each, Text) for each in walk(node)) <= 12
    if not may_vary:
        return node
    match node:
        case Text():
            return Spellings((node, *other_spellings(node)))
        case Not(child):
            return Not(with_spellings(child))
        case And(children):
            found = list(map(with_spellings, children))
            places = [place for place, each in enumerate(children) if isinstance(each, Text)]
            for pair in pairwise(places):
                words = [one_word(children[place]) for place in pair]
                for place in pair if all(words) and are_halves(*words) else ():
                    whole = Text("".join(words), scope=children[place].scope)
                    found[place] = Spellings((*found[place].children, whole))
            return And(tuple(found))
        case Or(children):
            return Or(tuple(map(with_spellings, children)))
    return node


def one_word(leaf):
    found = spelt(leaf.text)
    return leaf.match in LOOSE and len(found) == len(found[0]) == 1 and found[0][0]


def are_halves(first, second):
    whole, is_number = first + second, (first[-1] + second[0]).isdigit()
    if second in NO_ENDINGS:
        return False
    is_odd = (
        (first,) in STOP_WORDS or (len(second) == 1 and (first[-1] + second).isalpha()) or is_number
    )
    return not is_odd and whole.isascii() and 4 <= len(whole) <= 60


def numbers(word):
    plural = re.sub("(x|ch|sh)$", r"\1e", word) + "s"
    return {word, word[:-1], word.removesuffix("es")} if word[-1] == "s" else {word, plural}


def other_spellings(leaf):
    if leaf.match not in LOOSE or len(spelt(leaf.text)) != 1 or len(leaf.text) > 60:
        return
    [words], [parts] = spelt(leaf.text), tokens(leaf.text)
    joined = re.sub(r"(?<=[A-Za-z])[-_'](?=\w)|(?<=\d)[-_](?=[A-Za-z])", "", leaf.text)
    if len(words) == 2 and are_halves(*words):
        yield replace(leaf, text="".join(words), match=Match.WORD)
    if len(joined) >= 4:
        yield replace(leaf, text=joined, match=leaf.match if len(joined) >= 7 else Match.WORD)
    phrases = (
        [list(chain(*parts))] if len(list(chain(*parts))) > len(words) and parts[0][0][1:] else []
    )
    if len(whole := spelt(joined)[0]) == 1:
        [word] = whole
        for each in numbers(word):
            cuts = ((each[:cut], each[cut:]) for cut in range(1, len(each)))
            phrases += (pair for pair in cuts if are_halves(*pair) and pair[1].rstrip("es"))
    for phrase in phrases if leaf.text.isascii() else ():
        yield replace(leaf, text=" ".join(phrase), match=Match.QUOTED)


@dataclass(eq=False)
class Row:
    pk: int
    texts: dict
    values: dict
    measures: dict
    links: dict
    """Primary keys. A model gives each row the values that its viewer sees of them."""
    former_milestones: set
    is_blocked: bool = False

    @classmethod
    def of(cls, item):
        comments, labels = item.comments.all(), [label.name for label in item.labels.all()]
        commenters = [comment.author for comment in comments]
        people = {
            "owner": [item.owner],
            "reporter": [item.reporter],
            "closer": [item.closer],
            "commenter": commenters,
            "updater": commenters + [change.actor for change in item.changes.all()],
        }
        values = {
            "status": [item.status],
            "type": [item.type],
            "priority": [item.priority],
            "resolution": [item.resolution],
            "sprint": item.fields.get("sprint", []),
            "stage": [item.fields.get("stage")],
            "label": labels,
            "milestone": [item.milestone and item.milestone.name],
            "project": [item.project.key],
            "confidential": [item.confidential and "true"],
        } | {field: [p.username for p in some if p] for field, some in people.items()}
        return cls(
            item.pk,
            {
                "title": [item.title],
                "body": [item.description],
                "comments": [comment.body for comment in comments],
                "labels": labels,
            },
            {field: set(filter(None, some)) or {None} for field, some in values.items()},
            {
                "created": item.created,
                "updated": item.updated,
                "estimate": item.estimate,
                "comments": len(comments),
                "number": item.number,
                "closed": item.closed,
                "due": item.due,
                "users": item.fields.get("users"),
                "ships": (ships := item.fields.get("ships")) and date.fromisoformat(ships),
            },
            {
                name: {each.pk for each in getattr(item, path).all()} if path else {item.parent_id}
                for name, path in LINKS.items()
            },
            # The world also puts items into the milestones of other projects.
            {*item.milestone.former_names}
            if item.milestone and item.milestone.project_id == item.project_id
            else set(),
        )

    @property
    def key(self):
        return f"{min(self.values['project'])}-{self.measures['number']}"

    @property
    def is_open(self):
        return self.values["status"] != {"closed"}

    @cached_property
    def all_texts(self):
        return [text for texts in self.texts.values() for text in texts]

    def satisfies(self, node, corrections, zone):
        match node:
            case And(children):
                return all(self.satisfies(each, corrections, zone) for each in children)
            case Or(children):
                return any(self.satisfies(each, corrections, zone) for each in children)
            case Not(child):
                return not self.satisfies(child, {}, zone)
            case Is("is", "blocked"):
                return self.is_blocked
            case Is("is", "overdue"):
                due = self.measures["due"]
                return self.is_open and bool(due) and due < datetime.now(zone).date()
            case Range("open-on", day):
                was_made = is_within(self.measures["created"], Range("", high=day), zone)
                closed_later = is_within(self.measures["closed"], Range("", day, None, False), zone)
                return was_made and (self.is_open or closed_later)
            case Is(field, None):
                return None in self.values[field]
            case Is(field, value, prefix):
                own = [each.lower() for each in self.values[field] if each]
                own += () if prefix else map(str.lower, self.former(field))
                return value.lower() in ([each[: len(value)] for each in own] if prefix else own)
            case Range("comments", None, None):
                return self.measures["comments"] > 0
            case Range(field):
                return is_within(self.measures[field], node, zone)
            case Text(scope=scope):
                texts = [text for name in scope for text in self.texts[name]]
                return has_text(texts if scope else self.all_texts, node, corrections)

    def former(self, field):
        return self.former_milestones if field == "milestone" else set()

    def is_seen(self, within, cleared):
        [project] = self.values["project"]
        is_confidential = self.values["confidential"] == {"true"}
        return within is None or (project in within and (project in cleared or not is_confidential))

    def sort_value(self, field):
        if field in ORDERS:
            [value] = self.values[field]
            return value and ORDERS[field].index(value)
        if field == "key":
            return min(self.values["project"]), self.measures["number"]
        if field == "parent":
            [key] = self.values[field]
            return key and (key.split("-")[0], int(key.split("-")[1]))
        if field in self.values:
            return min(value and value.casefold() for value in self.values[field])
        return self.measures[field]


def is_within(value, node, zone):
    def side(bound):
        """Whether the value is below (-1), at (0) or above (1) the bound."""
        if isinstance(value, datetime):
            own, other = value.astimezone(zone).isoformat()[: len(bound)], bound
        elif isinstance(value, date):
            own, other = value.isoformat()[: len(bound)], bound
        else:
            own, other = value, float(bound)
        return (own > other) - (own < other)

    least = 0 if node.inclusive else 1
    return (
        value is not None
        and (node.low is None or side(node.low) >= least)
        and (node.high is None or -side(node.high) >= least)
    )


class Model:
    """The items that one viewer sees. Which corrections to make is left to the engine."""

    def __init__(self, rows, viewer, zone, corrections):
        seen = {row.pk: row for row in rows if row.is_seen(**viewer)}
        self.rows = [as_seen(row, seen) for row in seen.values()]
        self.having = cache(
            lambda node: {row for row in self.rows if row.satisfies(node, corrections, zone)}
        )

    def matches(self, clauses):
        sets = list(map(self.having, clauses))
        return [row for row in self.rows if all(row in each for each in sets)]

    def facet(self, query, field):
        """Counted as if nothing were ticked in this field."""
        rows = self.matches(clause for clause in query.clauses if not ticked(clause, field))
        counts = Counter(value for row in rows for value in row.values[field])
        asked = {*counts, *(value for clause in query.clauses for value in ticked(clause, field))}
        return counts + Counter(name for row in rows for name in row.former(field) & asked)


def as_seen(row, seen):
    """A link to a row that is not among those seen does not exist."""
    linked = {name: [seen[pk] for pk in pks if pk in seen] for name, pks in row.links.items()}
    keys = {name: {each.key for each in some} or {None} for name, some in linked.items()}
    is_blocked = any(each.is_open for each in linked["blocked-by"])
    return replace(row, values=row.values | keys, is_blocked=is_blocked)


def ticked(clause, field):
    options = clause.children if isinstance(clause, Or) else [clause]
    if all(isinstance(each, Is) and each.field == field and not each.prefix for each in options):
        return [each.value for each in options]
    return []


def read_rows():
    items = Item.objects.select_related("project", "owner", "reporter", "closer", "milestone")
    related = ("labels", "comments__author", "changes__actor", *filter(None, LINKS.values()))
    return list(map(Row.of, items.order_by("pk").prefetch_related(*related)))


def in_order(rows, sort):
    for field, descending in reversed(sort):
        given = [row for row in rows if row.sort_value(field) is not None]
        given.sort(key=lambda row: row.sort_value(field), reverse=descending)
        rows = given + [row for row in rows if row.sort_value(field) is None]
    return rows
