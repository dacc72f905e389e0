"""Pushes and pull requests, as each forge spells them. Gitea and Forgejo follow GitHub."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, AwareDatetime, BaseModel, BeforeValidator, Field

from tracker import limits
from tracker.models import CodeLink


def _storable(value: object) -> object:
    """Null as an empty text, and a text without the one character that no database takes."""
    if isinstance(value, str):
        return value.replace("\0", "")
    return "" if value is None else value


def _in_iso_form(moment: object) -> str:
    """GitLab may write `2027-01-02 10:00:00 UTC`, or `2027-01-02 11:00:00 +0100`."""
    return re.sub(r" (?=[+-]\d)", "", str(moment).replace(" UTC", "Z"))


State = CodeLink.State
Text = Annotated[str, BeforeValidator(_storable)]
Branch = Annotated[Text, Field(max_length=limits.GIT_BRANCH_LENGTH)]
Hash = Annotated[Text, Field(pattern="^([0-9a-f]{7,64})?$")]
Number = Annotated[int, Field(gt=-(2**62), lt=2**62)]  # Gitea's own accounts are below zero.
Moment = Annotated[
    AwareDatetime,
    Field(gt=datetime(1000, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC)),
    BeforeValidator(_in_iso_form),
]
Files = Annotated[list[str] | None, Field(fail_fast=True)]


def at(*paths: str, **default: Any) -> Any:
    """The first of these dotted paths that the payload has."""
    places = AliasChoices(*(AliasPath(*path.split(".")) for path in paths))
    return Field(validation_alias=places, **default)


def of_pull(github: str, gitlab: str, **default: Any) -> Any:
    return at(f"pull_request.{github}", f"object_attributes.{gitlab}", **default)


class Person(BaseModel):
    """An account on the forge, or else a commit's author, which its pusher can make up."""

    id: Number | None = None
    name: Text = ""
    email: Text = ""
    username: Text = at("username", "login", default="")


class Commit(BaseModel):
    id: Hash
    message: Text = ""
    url: Text = ""
    author: Person | None = None
    timestamp: Text = ""
    distinct: bool | None = None  # Only GitHub says whether it is new to the repository.
    added: Files = None
    modified: Files = None
    removed: Files = None


class Event(BaseModel):
    default_branch: Text = at("repository.default_branch", "project.default_branch", default="")


class Push(Event):
    ref: Branch
    after: Hash = ""
    forced: bool | None = None  # Only GitHub says.
    listed: list[Commit] | None = at(
        "commits", default=None, max_length=limits.GIT_HOOK_COMMITS, fail_fast=True
    )
    total: int | None = at("total_commits_count", "total_commits", default=None)
    sender: Person | None = None

    @property
    def actor(self) -> Person | None:
        """Who pushed."""
        return self.sender

    @property
    def commits(self) -> list[Commit]:
        """The oldest first, which Gitea and Forgejo put last."""
        listed = self.listed or []
        return listed[::-1] if listed and listed[0].id == self.after else listed

    @property
    def is_default(self) -> bool:
        return self.branch == self.default_branch

    @property
    def branch(self) -> str:
        """ "" for a tag."""
        return self.ref.removeprefix("refs/heads/") if self.ref.startswith("refs/heads/") else ""

    def own_commits(self) -> set[str]:
        """The hashes of the branch's own work, as far as that can be told from what it took in."""
        has_merge = any(commit.message.startswith("Merge ") for commit in self.commits)
        return {
            commit.id
            for commit in self.commits
            if commit.distinct or (commit.distinct is None and not has_merge)
        }

    def fingerprint(self, commit: Commit) -> str:
        """What rewording leaves alone. Gitea and Forgejo give the time of its first writing."""
        return repr((commit.author and commit.author.email, commit.timestamp))

    def may_rewrite(self, sha: str, landed: Sequence[str]) -> bool:
        """Whether a commit here with the fingerprint of that one may be a new wording of it."""
        return True


class GitLabPush(Push):
    user_id: Number | None = None
    user_username: Text = ""

    @property
    def actor(self) -> Person:
        return Person(id=self.user_id, username=self.user_username)

    def fingerprint(self, commit: Commit) -> str:
        """GitLab gives the time of a commit's last rewriting, so its files must do."""
        files = commit.added, commit.modified, commit.removed
        return repr((commit.author and commit.author.email, files))

    def may_rewrite(self, sha: str, landed: Sequence[str]) -> bool:
        """A second fix often has the same files. But to reword a commit rewrites all later ones."""
        return sha.startswith(tuple(landed[-(self.total or len(self.commits)) :]))


class PullRequest(Event):
    action: Text = at("action", "object_attributes.action", default="")
    number: int = at("pull_request.number", "number", "object_attributes.iid", gt=0, lt=2**62)
    title: Text = of_pull("title", "title", default="")
    body: Text = of_pull("body", "description", default="")
    url: Text = of_pull("html_url", "url", default="")
    branch: Branch = of_pull("head.ref", "source_branch", default="")
    target: Text = of_pull("base.ref", "target_branch", default="")
    merge: Hash = of_pull("merge_commit_sha", "merge_commit_sha", default="")
    # Where GitLab fast-forwards, it has only these.
    squash: Hash = at("object_attributes.squash_commit_sha", default="")
    last_commit: Hash = at("object_attributes.last_commit.id", default="")
    updated: Moment | None = of_pull("updated_at", "updated_at", default=None)
    said_state: Text = of_pull("state", "state", default="")
    merged: bool | None = at("pull_request.merged", default=False)
    draft: bool | None = of_pull("draft", "draft", default=False)
    opener: Person | None = at("pull_request.user", default=None)
    merger: Person | None = at("pull_request.merged_by", default=None)
    # GitLab describes only whoever has just acted.
    user: Person | None = None
    author_id: int | None = at("object_attributes.author_id", default=None)

    @property
    def author(self) -> Person | None:
        return self.user if self.user and self.user.id == self.author_id else self.opener

    @property
    def actor(self) -> Person | None:
        """Who merged, if this is its merge."""
        return self.merger or self.user if self.is_its_merge else None

    @property
    def state(self) -> State:
        if self.merged or self.said_state == "merged":
            return State.MERGED
        if self.said_state == "closed":
            return State.CLOSED
        return State.DRAFT if self.draft else State.OPEN

    @property
    def sha(self) -> str:
        """Of the commit that its merge left at the head of the target."""
        return self.merge or self.squash or self.last_commit if self.state == State.MERGED else ""

    @property
    def is_for_default(self) -> bool:
        return bool(self.target) and self.target == self.default_branch

    @property
    def is_its_merge(self) -> bool:
        """Rather than an edit of one that was merged earlier."""
        return self.state == State.MERGED and self.action in ("closed", "merge")


KINDS: dict[str, type[Push | PullRequest]] = {
    "push": Push,
    "Push Hook": GitLabPush,
    "pull_request": PullRequest,
    "Merge Request Hook": PullRequest,
}
"""By the name in the request's header."""
