"""One repository on GitHub: its issues, its pull requests, and what CI and reviewers say of them."""

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal
from urllib.parse import quote

from agents.base import Failure
from agents.interfaces.tracker import Issue
from bot.integrations.base import Json, Refusal, Ticket, host
from bot.integrations.github.api import TIMEOUT as TIMEOUT
from bot.integrations.github.api import GitHubApi
from bot.integrations.github.checks import Checks

State = Literal["open", "merged", "closed"]

_TEAM = ("OWNER", "MEMBER", "COLLABORATOR")


@dataclass(frozen=True)
class About:
    private: bool
    clone_url: str
    can_push: bool
    """Whether the token's account may. The token itself may have less."""


@dataclass(frozen=True)
class Pull:
    number: int
    url: str
    state: State
    head: str
    """The commit."""
    body: str
    """Not masked, as it is only for rewriting our part of it."""


@dataclass(frozen=True)
class Proposed:
    """Anyone's pull request, with what it takes to review it."""

    number: int
    url: str
    state: State
    draft: bool
    title: str
    description: str
    author: str
    branch: str
    head: str
    into: str
    fork: bool
    stranger: bool
    """Anyone can open a pull request between two branches of a public repository."""
    updated_at: float


@dataclass(frozen=True)
class Remark:
    id: str
    text: str


class GitHub:
    def __init__(self, api_url: str, token: str, repo: str) -> None:
        self.api = GitHubApi(api_url, token, repo)
        self.checks = Checks(self.api)
        self._repo = repo
        self._may_write = cache(self._ask_may_write)

    def about(self) -> About:
        repo = self.api.get("", f"show {self._repo}").data
        if not self._is_this(repo):
            raise Failure(f"{self._repo} is now {repo['full_name']}. Change its name in countersign.toml.")
        if not may_have_token(self.api.url, repo["clone_url"]):
            raise Failure(f"GitHub says to clone {self._repo} from another host. Check GITHUB_API_URL.")
        can_push = repo.get("permissions", {}).get("push", False) and not repo.get("archived")
        return About(repo["private"], repo["clone_url"], can_push)

    def ticket(self, number: int) -> Ticket:
        key = f"{self._repo}#{number}"
        issue = self.api.get(f"/issues/{number}", f"show {key}").data
        if not self.api.holds(issue):
            raise Failure(f"{key} has moved to {issue['html_url']}. Ship it from there.")
        if "pull_request" in issue:
            raise Failure(f"{key} is a pull request. Name an issue.")
        comments = self.api.all(f"/issues/{number}/comments", f"show the comments on {key}")
        said = tuple(f"{_author(comment)}: {comment['body']}" for comment in comments)
        return Ticket(key, issue["html_url"], issue["title"], issue["body"] or "", said, ())

    def issue(self, number: int) -> Issue | None:
        """Without its comments, which anyone may have written. None if it has moved, or is no issue."""
        key = f"{self._repo}#{number}"
        issue = self.api.get(f"/issues/{number}", f"show {key}").data
        if "pull_request" in issue or not self.api.holds(issue):
            return None
        return Issue(key, issue["html_url"], issue["title"], issue["body"] or "")

    def open_pulls(self) -> list[Proposed]:
        pulls = self.api.all("/pulls", f"list the pull requests of {self._repo}", state="open")
        return list(map(self._proposed, pulls))

    def proposed(self, number: int) -> Proposed:
        return self._proposed(self.api.get(f"/pulls/{number}", f"show {self._repo}#{number}").data)

    def merge_base(self, branch: str, commit: str) -> str:
        """It asks for the second page, as only a comparison's first has the changed files' text."""
        path, purpose = f"/compare/{quote(branch)}...{commit}", f"compare {commit[:7]} with {branch}"
        return str(self.api.get(path, purpose, per_page=1, page=2).data["merge_base_commit"]["sha"])

    def comment(self, number: int, body: str) -> str:
        """Gives its address, which ends with its id."""
        path, purpose = f"/issues/{number}/comments", f"comment on {self._repo}#{number}"
        return str(self.api.send("POST", path, purpose, {"body": body}).data["html_url"])

    def find_comment(self, number: int, beginning: str) -> str | None:
        """The first that was posted so. Someone who copies it can only do so later, or by an edit."""
        purpose = f"show the comments on {self._repo}#{number}"
        comments = self.api.all(f"/issues/{number}/comments", purpose, verbatim=True)
        unedited = (one for one in comments if one["created_at"] == one["updated_at"])
        return next((one["html_url"] for one in unedited if (one["body"] or "").startswith(beginning)), None)

    def comment_text(self, comment: int) -> str | None:
        """None if it can't be found."""
        try:
            found = self.api.get(f"/issues/comments/{comment}", f"show a comment in {self._repo}").data
        except Refusal as refusal:
            if refusal.status != 404:
                raise
            return None
        return str(found["body"] or "")

    def edit_comment(self, comment: int, body: str) -> None:
        self.api.send(
            "PATCH", f"/issues/comments/{comment}", f"edit a comment in {self._repo}", {"body": body}
        )

    def _proposed(self, pull: Json) -> Proposed:
        installed = pull["user"] and pull["user"]["type"] == "Bot"
        fork = not self._is_this(pull["head"]["repo"])
        trusted = pull["base"]["repo"]["private"] or installed or pull["author_association"] in _TEAM
        # A fork's waits for Start whoever opened it, so GitHub is not asked about its author.
        trusted = trusted or (not fork and pull["user"] and self._may_write(_author(pull)))
        return Proposed(
            number=pull["number"],
            url=pull["html_url"],
            state=_pull(pull).state,
            draft=pull.get("draft", False),
            title=pull["title"],
            description=pull["body"] or "",
            author=_author(pull),
            branch=pull["head"]["ref"],
            head=pull["head"]["sha"],
            into=pull["base"]["ref"],
            fork=fork,
            stranger=not trusted,
            updated_at=dt.datetime.fromisoformat(pull["updated_at"]).timestamp(),
        )

    def find_pull(self, branch: str) -> Pull | None:
        """The open one, or else the newest. A fork's branch of the same name does not count."""
        head = f"{self._repo.partition('/')[0]}:{branch}"
        pulls = [
            _pull(one)
            for one in self.api.all(
                "/pulls", f"list the pull requests of {self._repo}", verbatim=True, head=head, state="all"
            )
            if one["head"]["ref"] == branch and self._is_this(one["head"]["repo"])
        ]
        return max(pulls, key=lambda pull: (pull.state == "open", pull.number), default=None)

    def added_by_open_pulls(self) -> list[str]:
        """The paths of the files that open pull requests add or rename."""
        pulls = self.api.all("/pulls", f"list the pull requests of {self._repo}", state="open")
        lists = (
            self.api.all(f"/pulls/{p['number']}/files", f"list the files of {self._repo}#{p['number']}")
            for p in pulls
        )
        return [
            file["filename"] for files in lists for file in files if file["status"] in ("added", "renamed")
        ]

    def open_pull(self, branch: str, base: str, title: str, body: str, draft: bool = True) -> Pull:
        """It is a draft only if the owner's plan has drafts."""
        purpose = f"open a pull request in {self._repo}"
        fields = {"head": branch, "base": base, "title": title, "body": body}
        try:
            try:
                return _pull(self.api.send("POST", "/pulls", purpose, fields | {"draft": draft}).data)
            except Refusal as refusal:
                if "draft pull requests are not supported" not in str(refusal).lower():
                    raise
                return _pull(self.api.send("POST", "/pulls", purpose, fields).data)
        except Refusal as refusal:
            if "already exists" in str(refusal) and (existing := self.find_pull(branch)):
                return existing
            raise

    def edit_pull(self, number: int, body: str) -> None:
        self.api.send("PATCH", f"/pulls/{number}", f"edit {self._repo}#{number}", {"body": body})

    def close_pull(self, number: int) -> None:
        self.api.send("PATCH", f"/pulls/{number}", f"close {self._repo}#{number}", {"state": "closed"})

    def label(self, number: int, name: str) -> None:
        self.api.send("POST", f"/issues/{number}/labels", f"label {self._repo}#{number}", {"labels": [name]})

    def pull(self, number: int) -> Pull:
        return _pull(self.api.get(f"/pulls/{number}", f"show {self._repo}#{number}", verbatim=True).data)

    def remarks(self, pull: Pull) -> list[Remark]:
        """What is red on its head, then what the repository's own people have written."""
        red = [Remark(one.id, one.text) for one in self.checks.failures(pull.head)]
        return [*red, *self._comments(pull)]

    def _comments(self, pull: Pull) -> Iterator[Remark]:
        def written(path: str) -> Iterator[Json]:
            found = self.api.all(path, f"show the comments on {self._repo}#{pull.number}")
            return filter(self._from_team, found)

        for review in written(f"/pulls/{pull.number}/reviews"):
            if review["state"] in ("CHANGES_REQUESTED", "COMMENTED"):
                yield Remark(f"review:{review['id']}", f"{_author(review)}, in a review: {review['body']}")
        for comment in written(f"/pulls/{pull.number}/comments"):
            line = comment.get("line") or comment.get("original_line")
            place = f"{comment['path']}:{line}" if line else comment["path"]
            yield Remark(f"line:{comment['id']}", f"{_author(comment)}, on {place}: {comment['body']}")
        for comment in written(f"/issues/{pull.number}/comments"):
            yield Remark(f"comment:{comment['id']}", f"{_author(comment)}: {comment['body']}")

    def _from_team(self, comment: Json) -> bool:
        """A token that may not list an organisation's members sees a private member as an outsider."""
        if not (comment["user"] and comment["user"]["type"] != "Bot" and (comment["body"] or "").strip()):
            return False
        return comment["author_association"] in _TEAM or self._private or self._may_write(_author(comment))

    @cached_property
    def _private(self) -> bool:
        return self.about().private

    def _ask_may_write(self, login: str) -> bool:
        path, purpose = f"/collaborators/{quote(login)}/permission", f"say who may write to {self._repo}"
        try:
            return self.api.get(path, purpose).data["permission"] in ("admin", "write")
        except Refusal as refusal:
            if refusal.status not in (403, 404):
                raise
            return False

    def _is_this(self, repo: Json | None) -> bool:
        return repo is not None and repo["full_name"].lower() == self._repo.lower()


def may_have_token(api_url: str, clone_url: str) -> bool:
    scheme = api_url.partition("://")[0]
    own = "github.com" if host(api_url) == "api.github.com" else host(api_url)
    return bool(re.fullmatch(rf"(?i){scheme}://{re.escape(own)}/[\w./-]+", clone_url))


def _pull(pull: Json) -> Pull:
    state: State = "merged" if pull["merged_at"] else pull["state"]
    return Pull(pull["number"], pull["html_url"], state, pull["head"]["sha"], pull["body"] or "")


def _author(comment: Json) -> str:
    return str(comment["user"]["login"]) if comment["user"] else "ghost"
