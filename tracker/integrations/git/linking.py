"""Puts a push or a pull request on the items that it names, and closes those that it fixes.

Texts are read first. The transaction, which keeps other writers waiting, then takes a few
queries for any number of items, and a few for each that a pull request puts in progress.
"""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Max, QuerySet

from tracker import limits, permissions, sql
from tracker.actions.bulk import apply_to_all
from tracker.integrations.git import naming
from tracker.integrations.git.events import Person, PullRequest, Push, State
from tracker.integrations.git.outcome import Fate, Outcome
from tracker.markdown import mentions
from tracker.models import Change, CodeLink, ForgeAccount, Item, Repository, Status, User
from tracker.models.credentials import digest_of

SHORT_HASH = 12
NOT_STARTED = (Status.NEW, Status.OPEN)


class Work(NamedTuple):
    """A commit or a pull request, once its text has been read."""

    columns: dict[str, Any]  # of a link to it
    fixes: set[str]  # the keys of the items that it asks to close
    digest: str
    obstacle: Fate | None  # why this is not its chance to close them
    may_be_copy: bool = False


class Delivery:
    """What one event does. It touches only the items of its repository's project."""

    def __init__(self, repository: Repository) -> None:
        self._repository, self._project = repository, repository.project
        # Of all the project's repositories, since one may mirror another.
        self._links = CodeLink.objects.filter(repository__project=self._project)
        self._landed = repository.recent_commits.split()
        self._closing: dict[int, CodeLink] = {}  # by item
        self._account: ForgeAccount | None = None
        self._outcome = Outcome()

    def take(self, event: Push | PullRequest) -> str:
        """Says what it did."""
        if isinstance(event, Push) and not event.branch:
            return "Tags are passed over."
        self._account = self._account_of(event.actor)
        if isinstance(event, Push):
            self._take_push(event)
        else:
            self._take_pull_request(event)
        return str(self._outcome)

    def _account_of(self, person: Person | None) -> ForgeAccount | None:
        if not person or person.id is None:
            return None
        return self._project.forge_accounts.update_or_create(
            host=urlsplit(self._repository.url).netloc.lower(),
            number=person.id,
            defaults={"login": _line(person.username)},
        )[0]

    def _take_push(self, push: Push) -> None:
        named, remarks = self._read_commits(push), self._outcome.remarks
        self._link_commits(push, [*islice(named, limits.GIT_HOOK_LINKS)])
        if next(named, None):
            remarks.append(f"Only the first {limits.GIT_HOOK_LINKS:,} mentions were read.")
        if (push.total or 0) > len(push.commits):
            remarks.append(f"The forge listed {len(push.commits)} of {push.total} commits.")
        if push.is_default:
            recent = [*self._landed, *(each.id[:SHORT_HASH] for each in push.commits if each.id)]
            kept = " ".join(recent[-limits.GIT_RECENT_COMMITS :])
            Repository.objects.filter(pk=self._repository.pk).update(recent_commits=kept)

    def _read_commits(self, push: Push) -> Iterator[tuple[str, Work]]:
        """Each key that a commit names, with that commit."""
        by_branch = naming.named_by_branch(push.branch, self._project.key)
        own = set() if push.is_default else push.own_commits()
        # A branch that is brought up to date is listed with the default branch's commits.
        landed = {*self._landed}
        for commit in push.commits:
            text = commit.message
            keys, fixes = self._read(text)
            if commit.id in own and commit.id[:SHORT_HASH] not in landed:
                keys |= by_branch
            if not (commit.id and keys):
                continue
            work = Work(
                self._described(text, commit.url, push.branch)
                | {"sha": commit.id, "author": _name(commit.author)}
                | {"state": State.MERGED if push.is_default else State.PUSHED}
                | {"fingerprint": digest_of(push.fingerprint(commit))},
                fixes,
                digest=digest_of(naming.without_trailers(text)),
                obstacle=None if push.is_default else Fate.NOT_LANDED,
                # Where a forge does not say "forced", any commit may be a rewritten one.
                may_be_copy=push.forced is None or "(cherry picked from " in text,
            )
            yield from ((key, work) for key in sorted(keys))

    @transaction.atomic
    def _link_commits(self, push: Push, named: list[tuple[str, Work]]) -> None:
        sql.take_turn("git")  # One commit may come on two branches at once.
        pushed = self._links.filter(number=0, sha__in=[each.id for each in push.commits])
        if push.is_default:
            pushed.filter(state=State.PUSHED).update(state=State.MERGED, branch=push.branch[:255])
        items = self._items({key for key, _ in named})
        links = {(each.item_id, each.sha): each for each in pushed.filter(item__in=items.values())}
        spent = self._spent(items.values())
        earlier = spent.filter(number=0).values_list("item", "sha", "spent", "fingerprint")
        seen = {(pk, digest) for pk, _, digest, _ in earlier}
        seen |= {(pk, each) for pk, sha, _, each in earlier if push.may_rewrite(sha, self._landed)}
        merges = {*spent.exclude(number=0).values_list("item", "landing")}
        for key, work in named:
            if not (item := items.get(key)):
                continue
            new = CodeLink(repository=self._repository, item=item, **work.columns)
            link = links.setdefault((item.pk, new.sha), new)
            if not self._has_chance(link, item, key, work):
                continue
            landing = push.after or link.sha
            is_familiar = any((item.pk, each) in seen for each in (work.digest, new.fingerprint))
            if push.forced:
                fate = Fate.FORCED
            elif (item.pk, landing) in merges:  # A merge is told of as a pull request and a push.
                fate = Fate.SPENT
            elif work.may_be_copy and is_familiar:
                fate = Fate.REWRITTEN
            else:
                fate, link.landing = Fate.CLOSED, link.landing or landing
            self._spend(link, item, work, fate)
        self._store(links.values())

    def _take_pull_request(self, pull: PullRequest) -> None:
        text = f"{pull.title}\n\n{pull.body}"
        keys, fixes = self._read(text)
        obstacle = None if pull.is_its_merge else Fate.AFTER_MERGE
        if pull.state != State.MERGED or not pull.is_for_default:
            obstacle = Fate.NOT_LANDED
        columns = (
            self._described(pull.title, pull.url, pull.target)
            | {"sha": pull.sha, "landing": pull.sha, "state": pull.state, "updated": pull.updated}
            | ({"author": _name(pull.author)} if pull.author else {})
        )
        keys |= naming.named_by_branch(pull.branch, self._project.key)
        self._link_pull_request(pull, keys, Work(columns, fixes, digest_of(text), obstacle))

    @transaction.atomic
    def _link_pull_request(self, pull: PullRequest, keys: set[str], work: Work) -> None:
        sql.take_turn("git")
        earlier = self._repository.links.filter(number=pull.number, item__project=self._project)
        if any(_is_newer(link, pull) for link in earlier):
            self._outcome.remarks.append("A later event has come already.")
            return
        items = self._items(keys)
        earlier.exclude(item__in=items.values()).filter(spent="").delete()
        links = {each.item_id: each for each in earlier.filter(item__in=items.values())}
        landed = self._spent(items.values()).filter(number=0, landing=pull.sha).exclude(landing="")
        told = {*landed.values_list("item", flat=True)}
        for key, item in items.items():
            new = CodeLink(repository=self._repository, item=item, number=pull.number)
            link = links.setdefault(item.pk, new)
            for name, value in work.columns.items():
                setattr(link, name, value)
            if self._has_chance(link, item, key, work):
                self._spend(link, item, work, Fate.SPENT if item.pk in told else Fate.CLOSED)
        if pull.state in (State.DRAFT, State.OPEN) and pull.is_for_default:
            fixed = (item for key, item in items.items() if key in work.fixes)
            self._start(pull, {item: links[item.pk] for item in fixed})
        self._store(links.values())

    def _start(self, pull: PullRequest, links: dict[Item, CodeLink]) -> None:
        """Puts the items in progress, once, so that it never overrules a later decision."""
        fresh = [
            i for i, link in links.items() if not link.has_started and i.status != Status.CLOSED
        ]
        for link in links.values():
            link.has_started = True
        if not fresh:
            return
        author = self._member(self._account_of(pull.author))
        for item in fresh:
            wish = {"status": Status.IN_PROGRESS.value} if item.status in NOT_STARTED else {}
            wish |= {"owner": author.username} if author and not item.owner_id else {}
            if apply_to_all(author, [item.pk], wish):
                self._outcome.note(item.key, Fate.STARTED)

    def _has_chance(self, link: CodeLink, item: Item, key: str, work: Work) -> bool:
        """Whether this is the link's chance to close its item. Notes the link, and why if not.

        A link has one chance, so that it never closes what someone has reopened.
        """
        self._outcome.linked.append(item.key)
        if key not in work.fixes:
            obstacle: Fate | None = Fate.NOT_ASKED
        else:
            obstacle = work.obstacle or (Fate.SPENT if link.spent else None)
        if obstacle and item.status != Status.CLOSED:
            self._outcome.note(item.key, obstacle)
        return not obstacle

    def _spend(self, link: CodeLink, item: Item, work: Work, fate: Fate) -> None:
        link.spent = work.digest
        fate = Fate.WAS_CLOSED if item.status == Status.CLOSED else fate
        self._outcome.note(item.key, fate)
        if fate == Fate.CLOSED:
            self._closing.setdefault(item.pk, link)

    def _store(self, links: Collection[CodeLink]) -> None:
        """Closes the items as one action, so that a push is one notification."""
        # These need their ids, for the notification to name them.
        CodeLink.objects.bulk_create(link for link in self._closing.values() if not link.pk)
        if code := {item: link.pk for item, link in self._closing.items()}:
            newest = Change.objects.aggregate(pk=Max("pk", default=0))["pk"]
            apply_to_all(
                self._member(self._account), code, {"status": Status.CLOSED.value}, code=code
            )
            changes = Change.objects.filter(pk__gt=newest, field="status", item__in=code)
            for item, change in changes.values_list("item", "pk"):
                link = self._closing[item]
                link.closing_id, link.closed_by = change, str(self._account or "")
        sql.insert(CodeLink, [_columns(link) for link in links if not link.pk])
        sql.update(CodeLink, {link.pk: _columns(link) for link in links if link.pk})

    def _member(self, account: ForgeAccount | None) -> User | None:
        """The member behind a forge account, for as long as they may change items."""
        if not (account and account.user_id):
            return None
        return permissions.possible_closers(self._project).filter(pk=account.user_id).first()

    def _read(self, text: str) -> tuple[set[str], set[str]]:
        """The keys that it names, and those that it asks to close."""
        keys, fixes, is_cut = naming.read(text, self._project.key)
        if is_cut:
            self._outcome.remarks.append(
                f"Only the first {mentions.MOST} references and {limits.SHOWN_LENGTH:,} "
                "characters of a text were read."
            )
        return keys, fixes

    def _items(self, keys: Collection[str]) -> dict[str, Item]:
        found = self._project.items.as_links().by_key(keys)
        for key in sorted({*keys} - {*found}):
            self._outcome.note(key, Fate.UNKNOWN)
        return {key: found[key] for key in sorted(keys) if key in found}

    def _spent(self, items: Collection[Item]) -> QuerySet[CodeLink]:
        return self._links.filter(item__in=items).exclude(spent="")

    def _described(self, text: str, url: str, branch: str) -> dict[str, Any]:
        is_safe = url.startswith(("https://", "http://")) and len(url) <= 500
        url = url if is_safe else self._repository.url
        return {"title": _line(text), "url": url, "branch": branch[:255]}


def _is_newer(link: CodeLink, pull: PullRequest) -> bool:
    """Deliveries can be late, but a merge is final whenever it comes."""
    if (link.state == State.MERGED) != (pull.state == State.MERGED):
        return link.state == State.MERGED
    is_older = link.updated and pull.updated and pull.updated < link.updated
    return bool(is_older and not pull.is_its_merge)


def _columns(link: CodeLink) -> dict[str, Any]:
    fields = (each for each in CodeLink._meta.concrete_fields if not each.primary_key)
    return {each.attname: getattr(link, each.attname) for each in fields}


def _name(person: Person | None) -> str:
    return _line(person.name or person.username)[:150] if person else ""


def _line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()[:255]
