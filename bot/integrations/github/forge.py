"""One repository on GitHub as a forge: its pull requests, and what CI and reviewers say of them."""

import datetime as dt
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile
from typing import Self
from urllib.parse import quote

from agents.base import Alive, Failure, require_alive
from bot.integrations.errors import Refusal
from bot.integrations.forge import Pull, PullDetails, PullText, Remark, State, already_open
from bot.integrations.git.mirror import Remote
from bot.integrations.github import access
from bot.integrations.github.api import PAGE, GitHubApi, author_of
from bot.integrations.github.checks import GitHubChecks
from bot.integrations.github.tracker import GitHubTracker
from bot.integrations.http import Json, host
from bot.integrations.masking import Spliced, masked_markup
from bot.settings import Settings

LABEL = "needs-human-review"
BEGIN, END = "<!-- Countersign rewrites this part. -->", "<!-- End of Countersign's part. -->"
"""The lines around our part of a pull request's body."""

_TEAM = ("OWNER", "MEMBER", "COLLABORATOR")


@dataclass(frozen=True)
class About:
    """What GitHub says of a repository."""

    private: bool
    clone_url: str
    can_push: bool
    """Whether the token's account may. The token itself may have less."""


class GitHub:
    def __init__(self, api_url: str, token: str, repo: str, alive: Alive = lambda: True) -> None:
        self.name, self._token, self._alive = repo, token, alive
        self.api = GitHubApi(api_url, token, repo)
        self.checks = GitHubChecks(self.api)
        self._may_write = cache(self._ask_may_write)

    @classmethod
    def connect(cls, settings: Settings, repo: str, alive: Alive) -> Self:
        if not settings.github_token:
            raise Failure("A repository on GitHub needs GITHUB_TOKEN, which is not set.")
        return cls(settings.github_api_url, settings.github_token.get_secret_value(), repo, alive)

    def about(self) -> About:
        repo = self.api.get("", f"show {self.name}").data
        if not self._is_this(repo):
            raise Failure(f"{self.name} is now {repo['full_name']}. Change its name in countersign.toml.")
        if not may_have_token(self.api.url, repo["clone_url"]):
            raise Failure(f"GitHub says to clone {self.name} from another host. Check GITHUB_API_URL.")
        can_push = repo.get("permissions", {}).get("push", False) and not repo.get("archived")
        return About(repo["private"], repo["clone_url"], can_push)

    def remote(self) -> Remote:
        return Remote(self.about().clone_url, self._token)

    def is_private(self) -> bool:
        return self.about().private

    def tracker(self, accounts: Mapping[str, str]) -> GitHubTracker:
        return GitHubTracker(self.api, accounts)

    def require_writable(self) -> None:
        if not self.about().can_push:
            raise Failure(
                "It is archived, or GITHUB_TOKEN's account may not push to it. Give it write access."
            )

    def require_permissions(self, commit: str, files_issues: bool) -> None:
        access.require_permissions(self.api, commit, files_issues)

    def limits(self, commit: str) -> list[str]:
        return access.limits(self.api, commit)

    def open_pulls(self) -> list[PullDetails]:
        pulls = self.api.all("/pulls", f"list the pull requests of {self.name}", state="open")
        return list(map(self._details, pulls))

    def changed_pulls(self, since: float) -> list[PullDetails]:
        """GitHub can't filter them by time, so this reads the last changed first, and stops.

        One that changes meanwhile moves to the front, which repeats another and skips none.
        """
        order = {"state": "all", "sort": "updated", "direction": "desc"}
        pulls = self.api.each(
            "/pulls", f"list the pull requests of {self.name}", None, verbatim=False, **order
        )
        recent = list(takewhile(lambda pull: _moment(pull["updated_at"]) >= since, pulls))
        for page in range(2, len(recent) // PAGE + 2):
            self.api.forget("/pulls", **order, per_page=PAGE, page=page)  # Each is some megabytes.
        return list({pull["number"]: self._details(pull) for pull in recent}.values())

    def full_name(self, login: str) -> str:
        try:
            return str(self.api.user(login)["name"] or "")
        except Refusal:
            return ""

    def pull_details(self, number: int) -> PullDetails:
        return self._details(self.api.get(f"/pulls/{number}", f"show {self.name}#{number}").data)

    def branch_head(self, branch: str) -> str:
        return str(
            self.api.get(f"/branches/{quote(branch)}", f"show {branch} of {self.name}").data["commit"]["sha"]
        )

    def merge_base(self, branch: str, commit: str) -> str:
        # Only the first page of a comparison has the changed files' text, so this asks for the second.
        path, purpose = f"/compare/{quote(branch)}...{commit}", f"compare {commit[:7]} with {branch}"
        return str(self.api.get(path, purpose, per_page=1, page=2).data["merge_base_commit"]["sha"])

    def comment(self, number: int, body: str) -> str:
        path, purpose = f"/issues/{number}/comments", f"comment on {self.name}#{number}"
        return str(self.api.send("POST", path, purpose, {"body": body}).data["html_url"])

    def find_comment(self, number: int, beginning: str) -> str | None:
        """Edited comments are ignored: someone who copies ours can only do so later, or by an edit."""
        purpose = f"show the comments on {self.name}#{number}"
        comments = self.api.all(f"/issues/{number}/comments", purpose, verbatim=True)
        unedited = (one for one in comments if one["created_at"] == one["updated_at"])
        return next((one["html_url"] for one in unedited if (one["body"] or "").startswith(beginning)), None)

    def comment_text(self, url: str) -> str | None:
        try:
            found = self.api.get(
                f"/issues/comments/{_comment_id(url)}", f"show a comment in {self.name}"
            ).data
        except Refusal as refusal:
            if refusal.status != 404:
                raise
            return None
        return str(found["body"] or "")

    def edit_comment(self, url: str, body: str) -> None:
        self.api.send(
            "PATCH", f"/issues/comments/{_comment_id(url)}", f"edit a comment in {self.name}", {"body": body}
        )

    def _details(self, pull: Json) -> PullDetails:
        installed = pull["user"] and pull["user"]["type"] == "Bot"
        fork = not self._is_this(pull["head"]["repo"])
        trusted = pull["base"]["repo"]["private"] or installed or pull["author_association"] in _TEAM
        # One from a fork waits for Start whoever opened it, so GitHub is not asked about its author.
        trusted = trusted or (not fork and pull["user"] and self._may_write(author_of(pull)))
        return PullDetails(
            number=pull["number"],
            url=pull["html_url"],
            state=_pull(pull).state,
            draft=pull.get("draft", False),
            title=pull["title"],
            description=pull["body"] or "",
            author=author_of(pull),
            branch=pull["head"]["ref"],
            head=pull["head"]["sha"],
            into=pull["base"]["ref"],
            fork=fork,
            stranger=not trusted,
            updated_at=_moment(pull["updated_at"]),
            opened_at=_moment(pull["created_at"]),
            ended_at=_moment(pull["closed_at"]) if pull["closed_at"] else None,
            # An open one has a trial merge there.
            merge_commit=pull["merge_commit_sha"] if pull["merged_at"] else None,
            into_default=pull["base"]["ref"] == pull["base"]["repo"]["default_branch"],
        )

    def find_pull(self, branch: str) -> Pull | None:
        head = f"{self.name.partition('/')[0]}:{branch}"
        pulls = [
            _pull(one)
            for one in self.api.all(
                "/pulls", f"list the pull requests of {self.name}", verbatim=True, head=head, state="all"
            )
            if one["head"]["ref"] == branch and self._is_this(one["head"]["repo"])
        ]
        return max(pulls, key=lambda pull: (pull.state == "open", pull.number), default=None)

    def proposed_paths(self) -> list[str]:
        """Return the paths of the files that open pull requests add or rename."""
        pulls = self.api.all("/pulls", f"list the pull requests of {self.name}", state="open")
        lists = (
            self.api.all(f"/pulls/{p['number']}/files", f"list the files of {self.name}#{p['number']}")
            for p in pulls
        )
        return [
            file["filename"] for files in lists for file in files if file["status"] in ("added", "renamed")
        ]

    def propose(self, branch: str, into: str, text: PullText, pull: Pull | None, label: bool = True) -> Pull:
        """The title, and whatever people wrote around our part of the body, are left as they are."""
        require_alive(self._alive)
        part = f"{BEGIN}\n{text.body}\n{END}"
        if pull is None:
            pull = self.open_pull(branch, into, text.title, part, text.draft)
        elif (ours := re.search(f"(?s){BEGIN}.*{END}", pull.body)) and ours[0] != masked_markup(part):
            self.edit_pull(pull.number, Spliced(pull.body.replace(ours[0], masked_markup(part))))
        if label:
            with already_open(pull):
                self.label(pull.number, LABEL)
        return pull

    def open_pull(self, branch: str, base: str, title: str, body: str, draft: bool = True) -> Pull:
        """Open a pull request, or return the open one. It is a draft only if the owner's plan has drafts."""
        purpose = f"open a pull request in {self.name}"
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
        self.api.send("PATCH", f"/pulls/{number}", f"edit {self.name}#{number}", {"body": body})

    def close_pull(self, number: int) -> None:
        self.api.send("PATCH", f"/pulls/{number}", f"close {self.name}#{number}", {"state": "closed"})

    def label(self, number: int, name: str) -> None:
        self.api.send("POST", f"/issues/{number}/labels", f"label {self.name}#{number}", {"labels": [name]})

    def pull(self, number: int) -> Pull:
        return _pull(self.api.get(f"/pulls/{number}", f"show {self.name}#{number}", verbatim=True).data)

    def remarks(self, pull: Pull) -> list[Remark]:
        red = [Remark(one.id, one.text) for one in self.checks.failures(pull.head)]
        return [*red, *self._comments(pull)]

    def _comments(self, pull: Pull) -> Iterator[Remark]:
        def written(path: str) -> Iterator[Json]:
            found = self.api.all(path, f"show the comments on {self.name}#{pull.number}")
            return filter(self._from_team, found)

        for review in written(f"/pulls/{pull.number}/reviews"):
            if review["state"] in ("CHANGES_REQUESTED", "COMMENTED"):
                yield Remark(f"review:{review['id']}", f"{author_of(review)}, in a review: {review['body']}")
        for comment in written(f"/pulls/{pull.number}/comments"):
            line = comment.get("line") or comment.get("original_line")
            place = f"{comment['path']}:{line}" if line else comment["path"]
            yield Remark(f"line:{comment['id']}", f"{author_of(comment)}, on {place}: {comment['body']}")
        for comment in written(f"/issues/{pull.number}/comments"):
            yield Remark(f"comment:{comment['id']}", f"{author_of(comment)}: {comment['body']}")

    def _from_team(self, comment: Json) -> bool:
        """Return whether a person on the team wrote this comment.

        A token that may not list an organisation's members sees a private member as an outsider.
        """
        if not (comment["user"] and comment["user"]["type"] != "Bot" and (comment["body"] or "").strip()):
            return False
        return comment["author_association"] in _TEAM or self._private or self._may_write(author_of(comment))

    @cached_property
    def _private(self) -> bool:
        return self.is_private()

    def _ask_may_write(self, login: str) -> bool:
        path, purpose = f"/collaborators/{quote(login)}/permission", f"say who may write to {self.name}"
        try:
            return self.api.get(path, purpose).data["permission"] in ("admin", "write")
        except Refusal as refusal:
            if refusal.status not in (403, 404):
                raise
            return False

    def _is_this(self, repo: Json | None) -> bool:
        return repo is not None and repo["full_name"].lower() == self.name.lower()


def may_have_token(api_url: str, clone_url: str) -> bool:
    """Return whether the clone address is on the API's own host, so that git may send it the token."""
    scheme = api_url.partition("://")[0]
    own = "github.com" if host(api_url) == "api.github.com" else host(api_url)
    return bool(re.fullmatch(rf"(?i){scheme}://{re.escape(own)}/[\w./-]+", clone_url))


def _pull(pull: Json) -> Pull:
    state: State = "merged" if pull["merged_at"] else pull["state"]
    return Pull(
        pull["number"], pull["html_url"], state, pull["head"]["sha"], pull["body"] or "", pull["base"]["ref"]
    )


def _moment(stamp: str) -> float:
    return dt.datetime.fromisoformat(stamp).timestamp()


def _comment_id(url: str) -> int:
    return int(url.rpartition("-")[2])
