"""The English that questions are put in. Fields' names and choices come from their declarations.

A sentence is its words, each followed by a space. What has been read is replaced by `§ `.
"""

from enum import Enum, auto
from typing import NamedTuple


class Verb(NamedTuple):
    """Something that is done to an item."""

    forms: str
    people: tuple[str, ...]
    """The fields for who did it. The first in which someone has that name is taken."""
    date: str = ""
    implies: str = ""


VERBS = [
    Verb("assigned|own|owns|owned|worked on|belongs?|belonging", ("owner",)),
    Verb("works on|working on|handling", ("owner",), implies="is:open"),
    Verb(
        "reported|filed|opened|created|raised|submitt?ed|logg?ed|came in", ("reporter",), "created"
    ),
    Verb("updated|edited|touched|changed|modified|activity", ("updater",), "updated"),
    Verb("commented(?: on)?|comments?|replied(?: to)?", ("commenter",), "updated"),
    Verb("mentions?|mentioned|mentioning", ("mentions",)),
    Verb("closed", ("closer",), "closed", "is:closed"),
    Verb(
        "fixed|resolved|solved|finished|completed|done|shipp?ed",
        ("closer", "owner"),
        "closed",
        "resolution:done",
    ),
]

FIELD_NAMES = {"prio": "priority", "release": "milestone"}
"""What fields may be called, besides their names, titles and aliases."""
STATES = {
    **dict.fromkeys(("unresolved", "outstanding", "unfixed", "left", "remaining"), "is:open"),
    **dict.fromkeys(("unassigned", "unowned"), "no:owner"),
    **dict.fromkeys(("unlabelled", "unlabeled", "untagged"), "no:label"),
    **dict.fromkeys(("fixed", "resolved", "completed", "finished"), "resolution:done"),
    **dict.fromkeys(("won't fix", "wont fix", "won't be fixed"), "resolution:wontfix"),
    "urgent": "priority:critical",
    **dict.fromkeys(("in qa", "in testing", "waiting for qa", "ready for qa"), "status:qa"),
    "untriaged": "status:new",
}
"""What an item may be, besides the choices of its fields and the values of `is:`."""
EVERYDAY = ("high", "medium", "low", "duplicate", "invalid", "done", "left", "qa")
"""Before an ordinary word, these describe that word: "high memory use"."""
NOUNS = {
    **dict.fromkeys(("feature requests", "enhancements"), "type:feature"),
    **dict.fromkeys(("bug reports", "defects"), "type:bug"),
    **dict.fromkeys(("issues", "items", "tickets", "reports", "things", "ones", "stuff"), ""),
    **dict.fromkeys(("duplicates", "dupes"), "resolution:duplicate"),
}
"""What items may be called, besides the plurals of those choices."""


class Slot(Enum):
    """What may stand at a phrase's `{}`."""

    STATE = auto()
    ATTRIBUTE = auto()
    """A state that is not `EVERYDAY`."""
    NOUN = auto()
    VALUE = auto()
    """Of the phrase's field."""
    CHOICE = auto()
    """The same, if that field has a fixed list of them."""
    PERSON = auto()
    PLACE = auto()
    """A project, a milestone or a custom field's choice."""
    TIME = auto()


class Phrase(NamedTuple):
    pattern: str
    means: Slot | str
    """Without a slot, a query. It may name the pattern's groups, in braces."""
    weight: int
    """How strongly it shows that the sentence is a question."""
    field: str = ""
    needs: int = 0
    """It is tried only once the sentence has so much weight."""


ENOUGH = 2
"""The weight of a question."""


def _any(choices: str) -> str:
    """A pattern for any of these, with its space. An underscore joins the words of one."""
    return f"(?:(?:{'|'.join(choices.split()).replace('_', ' ')}) )"


_COMMANDS = "please can_you could_you list show find get every only"
_LINKS = """about and around as at back but by for from in involving mentioning now on or
    ready regarding related right still that to waiting we where which with yet"""
_NOT = _any(r"\w+n't not never non except excluding outside without") + _any("been yet be") + "*"
PARTS = {
    "ASKS": _any(
        "what which how_many show_me give_me are_there is_there do_we_have anything everything"
        " (?:i_'m_)?looking_for i_(?:need|want)_(?:a_list_of|all|to_see)"
    ),
    "AUX": _any("'s 've 'm am are is was were did do does had has have"),
    "BE": _any("'s is are was were been got still currently remain marked as"),
    "COMMAND": _any(_COMMANDS),
    "DET": _any("a an any the") + "?",
    "HAS": _any("with has have having"),
    "IN": _any("in for on from under"),
    "NOT": _NOT,
    "PLURAL": r"\w+[^\Wsui]s ",
    "ITEM": _any("bug issue item ticket one"),
    # Only what has been read, and words that ask, stand before it.
    "START": f"(?<=^{_any(f'§ {_COMMANDS} all any the our that a an and or')}*)",
    # It begins a part of the question, and is not within a description.
    "FIRST": f"(?<=§ {_any('that which and but are is do does')}*)",
    # It is not the start of a longer name, nor followed by a verb or an object.
    "END": f'(?=$|§|"|{_any(_LINKS)}|{_NOT})',
}
"""Pieces of patterns. There are also `<FIELD>`, for any field's name, and `<VERB>`."""

PHRASES = [
    # which …, still broken
    Phrase("^<COMMAND>*<ASKS>", "", 2),
    Phrase("<BE>*still (?:broken|failing|happening|to do) ", "is:open", 1),
    Phrase("<START>oldest ", "sort:created-asc", 0),
    Phrase("<START>(?:newest|latest|most recent) ", "sort:created-desc", 0),
    # with more than 10 comments, without a milestone
    Phrase(r"<HAS>?(?:more than|over) (?P<n>\d+) <FIELD> ", "{field}:>{n}", 1),
    Phrase(r"<HAS>?at least (?P<n>\d+) <FIELD> ", "{field}:>={n}", 1),
    Phrase(r"<HAS>?(?:fewer than|less than|under) (?P<n>\d+) <FIELD> ", "{field}:<{n}", 1),
    Phrase("(?:<HAS>?no |without |missing )<DET><FIELD> <END>", "no:{field}", 1),
    # labelled ui, priority high, high priority, for customer Acme, with the ui label
    Phrase("(?:labell?ed|tagged) (?:as |with )?{}", Slot.VALUE, 2, "label"),
    Phrase("(?:<HAS>|<IN>)?<DET><FIELD> (?:is |of |set to )?{}", Slot.CHOICE, 2),
    Phrase("(?:<HAS>|<IN>|<BE>)?<DET>{}<FIELD> ", Slot.CHOICE, 2),
    Phrase("(?:<HAS>|<IN>|<START>|(?<=<NOT>))<DET><FIELD> (?:is |of |set to )?{}", Slot.VALUE, 1),
    Phrase("(?:<HAS>|<IN>|(?<=<NOT>))<DET>{}<FIELD> <END>", Slot.VALUE, 1),
    # in WEB, for 2.0, since March
    Phrase("(?:<IN>|(?<=outside ))<DET>{}<END>", Slot.PLACE, 1),
    Phrase("(?:back )?{}", Slot.TIME, 1),
    # nobody owns, reported by Ada, Ada has updated, Ada is the owner, Ada's
    Phrase(
        "(?:assigned to )?(?:nobody|no one) <AUX>?(?:owns |working on |assigned (?:to )?)?<END>",
        "no:owner",
        1,
    ),
    Phrase(r"<VERB> (?:by |to |from |(?<=mention\w* )){}", Slot.PERSON, 3),
    Phrase("{}(?:<AUX>|last |just |still |§ )*(?P<not><NOT>)?<VERB> <END>", Slot.PERSON, 2),
    Phrase("(?:where )?{}is (?:the )?<FIELD> <END>", Slot.VALUE, 2),
    Phrase("<START>{}'s ", Slot.PERSON, 1, "owner"),
    # android bugs about …, the bug that …, the task for …
    Phrase(r"(?<=<START>(?:\S+ ){0,3}){}(?:<END>|(?=<AUX>|<VERB> |(?:\S+ ){1,3}§))", Slot.NOUN, 2),
    Phrase("{}<END>", Slot.NOUN, 0, needs=ENOUGH),
    Phrase(r"(?<=<START>(?:the|that|an?|§) (?:\S+ )?)<ITEM><END>", "", 1),
    Phrase(r"(?<=<START>(?:\S+ )?)(?P<type>task|feature) (?:request )?<END>", "type:{type}", 0),
    # What follows “bugs where” or “when” is a description, so no state is read in it.
    Phrase("(?<=§ )(?:where|in which) (?P<kept>[^§]*)", "", 1),
    Phrase("(?<=(?:when|if|after|while) )(?P<kept>[^§]+)", "", 0),
    # my …, closed as invalid, that are still open, high or …, open …, android open bugs
    Phrase("<START>(?=my ){}", Slot.PERSON, 0, "owner"),
    Phrase("(?:closed|resolved|marked) as <DET>{}", Slot.STATE, 2),
    Phrase("(?:<BE>+|(?<=§ |we |<NOT>)){}<END>", Slot.STATE, 1),
    Phrase("<START>{}(?=§|or |and )", Slot.STATE, 1),
    Phrase("<START>{}", Slot.ATTRIBUTE, 1),
    Phrase("(?<!about ){}(?=§)", Slot.ATTRIBUTE, 0, needs=ENOUGH),
    # with attachments, from Ada, for Ada, Acme bugs
    Phrase("<HAS><DET><FIELD> <END>", "has:{field}", 0, needs=ENOUGH),
    Phrase("(?:by|from) {}<END>", Slot.PERSON, 1, "reporter", needs=1),
    Phrase("for {}<END>", Slot.PERSON, 0, "owner", needs=ENOUGH),
    Phrase(r"<START>{}(?=(?:\S+ ){0,2}§)", Slot.PLACE, 0, needs=ENOUGH),
    # not about android, except ios
    Phrase(
        r"(?<=<FIRST><NOT>)(?:about |mention\w* |<IN>)?(?P<word>\w+) <END>",
        "{word}",
        0,
        needs=ENOUGH,
    ),
]
"""In the order in which they are tried. A `<NOT>` before one turns it round."""

LIST_OF_THINGS = r"^(?:§ )*(?:(?:\S+ ){0,2}<PLURAL>(?:§|$)|(?:\S+ )?<PLURAL>(?:<IN>|about |by ))"
"""A question tends to name several things first, as "critical android crashes" does."""
STATEMENT = "(?<!§ (?:that|which) )" + _any(
    r"is are was does do can cannot \w+n't not should will when if after while it"
)
"""Such a word, among those that are left over, counts against a question."""
UNDONE = "<NOT>|no |(?:nobody|no one) <AUX>?"
"""Before a verb with a time: "no activity in a year"."""
UNREAD_NEGATION = "<FIRST>(?:<NOT>|no |nobody )"
"""With one of these left over, the reading might be the opposite of what was meant."""
FILLER = r"^<COMMAND>+(?=§|all |any |the )|" + _any(
    "§ 's still currently right_now please regarding concerning involving related"
    " mentions? mentioning yet"
)
"""What says nothing of the topic, besides stop words."""
