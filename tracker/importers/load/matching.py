"""Decides, for each entry, whether it is new, is an item already here, or must be refused."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from django.db.models import QuerySet
from more_itertools import chunked

from tracker.importers.load.staging import Entry, Likeness, digest, stand_in_title
from tracker.importers.options import Options
from tracker.importers.report import Report
from tracker.models import FormerKey, ImportedRow, Item, Project, Role
from tracker.permissions import may, reader

CHUNK = 500
TAKEN = "{} already belongs to a different item. Import this row into another project."
UNTITLED = "Found no title for {count:,} issue{s}. An export with titles will fill them in."
STRAY = "Skipped {count:,} comment{s} on issues that were not imported."


def match(key: str, entries: list[Entry], options: Options, report: Report) -> list[Entry]:
    """One project's entries that may be written, with `exists` and `number` filled in."""
    project = Project.objects.filter(key=key).first()
    if not (may(options.actor, project, Role.ADMIN) if project else reader(options.actor) is None):
        # One wording whether or not it exists, since the name of a private project is private.
        report.errors.append(f"{entries[0].place}: You cannot import into {key}.")
        return []
    is_public = project.is_public if project else options.public
    report.projects[key] = ("" if project else "new, ") + ("public" if is_public else "private")
    taken = _match_numbers(key, [entry for entry in entries if entry.number])
    if project:
        _match_content(project, entries)
    accepted = []
    for entry in entries:
        if entry.refused:
            accepted += [entry] * entry.exists
        elif entry.number in taken:
            report.refuse(entry.place, TAKEN.format(entry.key))
        elif entry.exists or entry.likeness.title:
            accepted.append(entry)
        elif entry.untitled and entry.number:
            report.tallies[UNTITLED] += 1
            accepted.append(entry)
        elif entry.only_comments and entry.repository:
            report.tallies[STRAY] += entry.comments
        else:
            report.refuse(entry.place, "It has no title.")
    return accepted


def _match_numbers(key: str, entries: list[Entry]) -> set[int]:
    """Returns the numbers that belong to other items."""
    taken, doubtful, moved = set(), [], FormerKey.numbers_in(key)
    for some in chunked(entries, CHUNK):
        chunk = {entry.number: entry for entry in some}
        rows = ImportedRow.objects.filter(project__key=key, number__in=chunk)
        verdicts = {
            number: chunk[number].likeness.matches(likeness)
            for number, _, likeness in _imported(rows)
        }
        unconfirmed = [number for number in chunk if not verdicts.get(number)]
        here = Item.objects.filter(project__key=key, number__in=unconfirmed)
        gone = {moved[number]: number for number in unconfirmed if number in moved}
        elsewhere = Item.objects.filter(pk__in=gone).values_list("pk", "title", "created")
        for number, title, created in (
            *here.values_list("number", "title", "created"),
            *((gone[pk], title, created) for pk, title, created in elsewhere),
        ):
            entry = chunk[number]
            # Comments from elsewhere never belong to an item that was made here.
            if entry.likeness.title and entry.likeness.matches(Likeness(digest(title), 0, created)):
                verdicts[number] = True
            verdicts.setdefault(number, False)
        for number, verdict in verdicts.items():
            chunk[number].exists = bool(verdict)
            if verdict is None:
                doubtful.append(chunk[number])
            elif not verdict:
                taken.add(number)
    familiar = _familiar_files(entries, doubtful)
    for entry in doubtful:
        entry.exists = entry.place.file in familiar
    return taken | {entry.number for entry in doubtful if not entry.exists}


def _match_content(project: Project, entries: list[Entry]) -> None:
    """Pairs rows without a number with rows imported before, the closest likeness first."""
    waiting = [entry for entry in entries if not entry.number]
    if not waiting:
        return
    claimed = {entry.number for entry in entries}
    earlier = list(_imported(ImportedRow.objects.filter(project=project).order_by("-number")))

    def pair(entries: list[Entry], by: Callable[[int, Likeness], object]) -> None:
        free = defaultdict(list)
        for number, checksum, likeness in earlier:
            if number not in claimed:
                free[by(checksum, likeness)].append(number)
        for entry in entries:
            if not entry.exists and (numbers := free.get(by(entry.checksum, entry.likeness))):
                entry.number, entry.exists = numbers.pop(), True
                claimed.add(entry.number)

    pair(waiting, lambda checksum, _: checksum)
    pair(waiting, lambda _, likeness: likeness)
    titles = {likeness.title for _, _, likeness in earlier}
    reworded = [each for each in waiting if not each.exists and each.likeness.title in titles]
    familiar = _familiar_files(waiting, reworded)
    pair(
        [
            entry
            for entry in reworded
            if entry.place.file in familiar
            or entry.likeness.created
            or not entry.likeness.description
        ],
        lambda _, likeness: (likeness.title, likeness.created),
    )


def _familiar_files(entries: list[Entry], doubtful: list[Entry]) -> set[str]:
    """The files that are newer exports of earlier ones: most of their rows are recognised.

    In such a file a changed title is an edit at the source. In any other it is another item.
    """
    known = Counter(entry.place.file for entry in entries if entry.exists)
    unknown = Counter(entry.place.file for entry in doubtful)
    return {file for file, count in known.items() if count >= unknown[file]}


def _imported(rows: QuerySet[ImportedRow]) -> Iterator[tuple[int, int, Likeness]]:
    columns = rows.values_list("number", "checksum", "title", "description", "created")
    for number, checksum, title, description, created in columns.iterator():
        if title == digest(stand_in_title(number)):
            title = 0
        yield number, checksum, Likeness(title, description, created)
