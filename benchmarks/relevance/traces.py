"""Does a stack trace find its item, when another machine has printed it?"""

import re
from collections.abc import Callable
from random import Random

from benchmarks.relevance.peers import Bm25, by_meaning
from benchmarks.relevance.tracker import HALVES, TOP, Tracker, shares, without_model
from benchmarks.speed.report import Report
from search.query.parser import MOST_CHARACTERS
from search.query.reading import MOST_PASTED
from tracker.models import Comment

TRACES = 400
_FRAME = (
    r"""(?:\bat[ ].*:\d+|File[ ]".*",[ ]line[ ]\d+.*\n|^[ \t]*\d+[ \t]+\S+[ \t]+0x[\da-f]+).*\n"""
)
_TRACE = re.compile(rf"^.*\w.*\n(?:^.*?{_FRAME}){{3,6}}", re.MULTILINE | re.VERBOSE)
_HOME = re.compile(r"(?:/Users|/home|[A-Z]:\\Users)[/\\][^/\\\s]+(?:[/\\][^/\\\s]+(?=[/\\]))?")
_ADDRESS = re.compile(r"(?<=0x)[\da-fA-F]+|\b[\dA-F]{8}(?:-[\dA-F]{4,12}){4}\b")
_NUMBER = re.compile(r"(?:(?<=[:(])|(?<=line )|(?<=\+ )|(?<=\( ))\d+")
_BLOCK = re.compile(r"\{(?:code|noformat)[^}]*\}(.*?)\{(?:code|noformat)\}", re.DOTALL)
LONGEST_LINE = 400


def measure(tracker: Tracker, bm25: Bm25, report: Report) -> None:
    random = Random(1)
    found = [(item, _trace(item.description)) for _, item in sorted(tracker.items.items())]
    having = [(item, elsewhere(trace, random)) for item, trace in found if trace]
    if not (chosen := random.sample(having, min(TRACES, len(having)))):
        report.say("No description has a stack trace.")
        return
    methods: dict[str, Callable[[str], list[int]]] = {
        "Flyswat": tracker.rows,
        "Flyswat, model off": without_model(tracker.rows),
        "Flyswat, exact matches only": lambda trace: tracker.rows(trace, close=False),
        "Tantivy, BM25": bm25.search,
        "The model alone": lambda trace: by_meaning(tracker, trace),
    }
    keys = [item.key for item, _ in chosen]
    report.table(
        f"A trace from another machine: its item is in the top {TOP} ({len(chosen):,} traces)",
        ("Method", *HALVES, "All"),
        [
            [name, *shares(keys, [item.pk in method(trace)[:TOP] for item, trace in chosen])]
            for name, method in methods.items()
        ],
    )
    _measure_long_logs(tracker, random, report)


def _measure_long_logs(tracker: Tracker, random: Random, report: Report) -> None:
    """Each block of code that has a trace and is too long to be a query."""
    texts = [(item.pk, item.description) for item in tracker.items.values()]
    texts += Comment.objects.values_list("item", "body")
    logs = [
        (pk, elsewhere(block, random)[:MOST_PASTED])
        for pk, text in sorted(texts)
        for block in _BLOCK.findall(text)
        if MOST_CHARACTERS < len(block) <= MOST_PASTED and _trace(block)
    ]
    if logs:
        hits = [pk in tracker.rows(log)[:TOP] for pk, log in logs]
        report.table(
            f"A long log from another machine: its item is in the top {TOP} ({len(logs):,} logs)",
            ("Method", *HALVES, "All"),
            [["Flyswat", *shares([str(pk) for pk, _ in logs], hits)]],
        )


def _trace(text: str) -> str:
    """The first run of three to six frames, with the line before it."""
    lines = (line for line in text.splitlines() if len(line) <= LONGEST_LINE)
    found = _TRACE.search("".join(f"{line}\n" for line in lines))
    return found[0] if found else ""


def elsewhere(trace: str, random: Random) -> str:
    """With another home folder, and other addresses, process numbers and line numbers."""
    home = f"/home/{random.choice(['kim', 'sam', 'ci'])}/{random.choice(['src', 'work', 'repos'])}"
    trace = _ADDRESS.sub(lambda found: random.randbytes(len(found[0]) // 2 + 1).hex(), trace)
    return _NUMBER.sub(lambda _: str(random.randint(1, 2_000)), _HOME.sub(home, trace))
