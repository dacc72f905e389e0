"""Stand-ins for the four forges: the fields and headers of their events that say what happened."""

import hashlib
import hmac
import json

from django.test import Client

ADDRESS = "https://git.example.com/example/web"


def sha_of(text):
    return hashlib.sha1(text.encode()).hexdigest()


def commit(message, sha=None, email="someone@example.org", **more):
    sha = sha or sha_of(message)
    author = {"name": "Some One", "email": email}
    return {
        "id": sha,
        "message": message,
        "url": f"{ADDRESS}/commit/{sha}",
        "author": author,
    } | more


class GitHub:
    def __init__(self, repository):
        self.path, self.secret = repository.hook_path, repository.secret

    def headers(self, event, body):
        return {"X-GitHub-Event": event, "X-Hub-Signature-256": f"sha256={self.signature(body)}"}

    def signature(self, body):
        return hmac.new(self.secret.encode(), body, "sha256").hexdigest()

    def send(self, event, payload):
        body = json.dumps(payload).encode()
        client = Client(enforce_csrf_checks=True)
        return client.post(self.path, body, "application/json", headers=self.headers(event, body))

    def push(self, *commits, branch="main", forced=False):
        commits = [commit(each) if isinstance(each, str) else each for each in commits]
        after = commits[-1]["id"] if commits else "0" * 40
        push = {"ref": f"refs/heads/{branch}", "after": after, "commits": commits}
        return self.send(*self.push_event(push, forced))

    def push_event(self, push, forced):
        return "push", push | {"forced": forced, "repository": {"default_branch": "main"}}

    def pull(self, action, title, body=None, branch="work", target="main", by="robot", hour=9):
        """The action is opened, closed, merged, or edited after the merge."""
        is_merged = action in ("merged", "edited")
        pull = {
            "number": 7,
            "title": title,
            "body": body,
            "html_url": f"{ADDRESS}/pull/7",
            "state": "open" if action == "opened" else "closed",
            "merged": is_merged,
            "merged_by": {"login": by} if is_merged else None,
            "merge_commit_sha": sha_of("merge"),
            "updated_at": f"2030-06-30T{hour:02}:00:00Z",
            "user": {"login": "author"},
            "head": {"ref": branch},
            "base": {"ref": target},
        }
        event = {"action": action.replace("merged", "closed"), "pull_request": pull}
        return self.send("pull_request", event | {"repository": {"default_branch": "main"}})


class Gitea(GitHub):
    def headers(self, event, body):
        name = type(self).__name__
        return {f"X-{name}-Event": event, f"X-{name}-Signature": self.signature(body)}

    def push_event(self, push, forced):
        newest_first = {"commits": push["commits"][::-1], "total_commits": len(push["commits"])}
        return "push", push | newest_first | {"repository": {"default_branch": "main"}}


class Forgejo(Gitea):
    pass


class GitLab(GitHub):
    def headers(self, event, body):
        return {"X-Gitlab-Event": event, "X-Gitlab-Token": self.secret}

    def push_event(self, push, forced):
        return "Push Hook", push | {"project": {"default_branch": "main"}, "repository": {}}

    def pull(self, action, title, body=None, branch="work", target="main", by="robot", hour=9):
        verbs = {"opened": "open", "closed": "close", "merged": "merge", "edited": "update"}
        request = {
            "iid": 7,
            "action": verbs[action],
            "title": title,
            "description": body,
            "url": f"{ADDRESS}/-/merge_requests/7",
            "state": action.replace("edited", "merged"),
            "merge_commit_sha": sha_of("merge") if action in ("merged", "edited") else None,
            "updated_at": f"2030-06-30 {hour:02}:00:00 UTC",
            "source_branch": branch,
            "target_branch": target,
        }
        event = {"object_attributes": request, "user": {"username": by, "email": "[REDACTED]"}}
        return self.send("Merge Request Hook", event | {"project": {"default_branch": "main"}})


FORGES = [GitHub, GitLab, Gitea, Forgejo]
