"""Puts a push or a pull request on the items that it names, and closes those that it fixes."""

from collections.abc import Collection
from functools import cached_property

from django.db import transaction
from django.db.models import Max
from more_itertools import chunked, map_reduce

from tracker import limits, sql
from tracker.actions.bulk import apply_to_all
from tracker.integrations.git import naming
from tracker.integrations.git.events import Commit, Person, PullRequest, Push, State
from tracker.models import Change, CodeLink, Item, Repository, Role, Status, User
from tracker.models.credentials import digest_of

BATCH = 2_000
KEYS_LISTED = 20


class Delivery:
    """What one event does. It touches only the items of its repository's project."""

    def __init__(self, repository: Repository) -> None:
        self._repository, self._project = repository, repository.project
        # Of all the project's repositories, since one may mirror another.
        self._links = CodeLink.objects.filter(repository__project=self._project)
        self._closing: dict[int, tuple[CodeLink, User | None]] = {}  # by item
        self._done: dict[str, dict[str, None]] = {}  # keys, by what became of them
        self._remarks: list[str] = []

    @transaction.atomic
    def take(self, event: Push | PullRequest) -> str:
        """Says what it did."""
        sql.take_turn("git")  # One commit may come on two branches at once.
        if isinstance(event, Push):
            self._take_push(event)
        else:
            self._take_pull_request(event)
        if self._closing:
            self._close()
        done = [f"{what} {_listed(keys)}." for what, keys in self._done.items()]
        return " ".join(done + self._remarks) or "It names no item of this project."

    def _take_push(self, push: Push) -> None:
        if not push.branch:
            self._remarks.append("Tags are passed over.")
            return
        is_default = push.branch == push.default_branch
        by_branch = set() if is_default else naming.named_by_branch(push.branch, self._project.key)
        own = push.own_commits()
        named = [
            (commit, key)
            for commit in push.commits
            for key in sorted(
                naming.named_in(commit.message, self._project.key)
                | (by_branch if commit.id in own else set())
            )
            if commit.id
        ]
        for hashes in chunked((commit.id for commit in push.commits if is_default), BATCH):
            arrived = self._links.filter(number=0, sha__in=hashes, state=State.PUSHED)
            arrived.update(state=State.MERGED, branch=push.branch[:255])
        items = self._items({key for _, key in named[: limits.GIT_HOOK_LINKS]})
        for commit, key in named[: limits.GIT_HOOK_LINKS]:
            if item := items.get(key):
                self._take_commit(commit, item, key, push)
        if len(named) > limits.GIT_HOOK_LINKS:
            self._remarks.append(f"Only the first {limits.GIT_HOOK_LINKS:,} mentions were read.")
        if (push.total or 0) > len(push.commits):
            self._remarks.append(f"The forge listed {len(push.commits)} of {push.total} commits.")

    def _take_commit(self, commit: Commit, item: Item, key: str, push: Push) -> None:
        links, is_default = self._links.filter(item=item), push.branch == push.default_branch
        if not (link := links.filter(number=0, sha=commit.id).first()):
            link = self._new_link(item, commit.author, sha=commit.id, branch=push.branch[:255])
            link.title, link.url = _line(commit.message), self._safe(commit.url)
            link.state = State.MERGED if is_default else State.PUSHED
            link.save()
        self._note("Linked", item)
        if not is_default or key not in naming.closed_by(commit.message):
            return
        digest = digest_of(naming.without_trailers(commit.message))
        link.landing = link.landing or push.after or commit.id
        # Where a forge does not say that a push was forced, a rewritten commit has the old message.
        may_be_copy = push.forced is None or "(cherry picked from " in commit.message
        is_copy = may_be_copy and links.filter(number=0, spent=digest).exists()
        if push.forced and not link.spent:
            self._remarks[:] = ["A forced push closes nothing."]
        self._spend(link, item, digest, commit.author, may=not (push.forced or is_copy))

    def _take_pull_request(self, pull: PullRequest) -> None:
        text, project = f"{pull.title}\n\n{pull.body}", self._project.key
        items = self._items(
            naming.named_in(text, project) | naming.named_by_branch(pull.branch, project)
        )
        earlier = self._repository.links.filter(number=pull.number, item__project=self._project)
        if any(_is_newer(link, pull) for link in earlier):
            self._remarks.append("A later event has come already.")
            return
        earlier.exclude(item__in=items.values()).filter(spent="").delete()
        fixes = naming.closed_by(text) if pull.is_its_merge else set()
        for key, item in items.items():
            link = earlier.filter(item=item).first() or self._new_link(
                item, pull.author, number=pull.number
            )
            link.title, link.url = _line(pull.title), self._safe(pull.url)
            link.state, link.branch = pull.state, pull.target[:255]
            link.sha, link.landing, link.updated = pull.sha, pull.sha, pull.updated
            link.save()
            self._note("Linked", item)
            if key in fixes and pull.target and pull.target == pull.default_branch:
                self._spend(link, item, digest_of(text), pull.merger)

    def _spend(
        self, link: CodeLink, item: Item, digest: str, person: Person | None, may: bool = True
    ) -> None:
        """A link has one chance, so that it never closes what someone has reopened."""
        if item.status != Status.CLOSED and item.pk not in self._closing:
            if may and not link.spent and not self._is_told(link):
                self._closing[item.pk] = link, self._member(person)
            self._note("Closed" if item.pk in self._closing else "Did not close", item)
        link.spent = digest
        link.save(update_fields=["spent", "landing"])

    def _is_told(self, link: CodeLink) -> bool:
        """A merge is told of twice, as a pull request and as a push."""
        same = self._links.filter(item=link.item_id, landing=link.landing).exclude(spent="")
        return bool(link.landing) and any(bool(each.number) != bool(link.number) for each in same)

    def _close(self) -> None:
        """As one action for each closer, so that a push is one notification."""
        newest = Change.objects.aggregate(pk=Max("pk", default=0))["pk"]
        for closer, pks in map_reduce(self._closing, lambda pk: self._closing[pk][1]).items():
            apply_to_all(closer, pks, {"status": Status.CLOSED.value})
        for change in Change.objects.filter(pk__gt=newest, field="status", item__in=self._closing):
            link, _ = self._closing[change.item_id]
            CodeLink.objects.filter(pk=link.pk).update(closing=change)

    def _items(self, keys: Collection[str]) -> dict[str, Item]:
        found = self._project.items.as_links().by_key(keys)
        return {key: found[key] for key in sorted(keys) if key in found}

    def _new_link(self, item: Item, person: Person | None, **fields: object) -> CodeLink:
        author = _line(person.name or person.username)[:150] if person else ""
        return CodeLink(repository=self._repository, item=item, author=author, **fields)

    def _member(self, person: Person | None) -> User | None:
        """The one with that address, or else with that username."""
        for name in ("email", "username") if person else ():
            given = getattr(person, name).casefold()
            found = [each for each in self._members if getattr(each, name).casefold() == given]
            if given and len(found) == 1:
                return found[0]
        return None

    @cached_property
    def _members(self) -> list[User]:
        roles = self._project.memberships.filter(role__gte=Role.MEMBER)
        return list(User.objects.filter(pk__in=roles.values("user"), is_active=True))

    def _safe(self, url: str) -> str:
        is_safe = url.startswith(("https://", "http://")) and len(url) <= 500
        return url if is_safe else self._repository.url

    def _note(self, what: str, item: Item) -> None:
        self._done.setdefault(what, {})[item.key] = None


def _is_newer(link: CodeLink, pull: PullRequest) -> bool:
    """Deliveries can be late, but a merge is final whenever it comes."""
    if (link.state == State.MERGED) != (pull.state == State.MERGED):
        return link.state == State.MERGED
    is_older = link.updated and pull.updated and pull.updated < link.updated
    return bool(is_older and not pull.is_its_merge)


def _line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()[:255]


def _listed(keys: Collection[str]) -> str:
    more = len(keys) - KEYS_LISTED
    return ", ".join([*keys][:KEYS_LISTED]) + (f" and {more:,} more" if more > 0 else "")
