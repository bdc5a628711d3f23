"""A stand-in for GitHub on loopback, with real git behind it, which refuses what the real one refuses.

    with GitHubStandIn() as hub:
        hub.add_repo("acme/api", path_of_a_bare_repository)
        GitHub(hub.url, hub.token, "acme/api").open_pull("topic", "main", "Title", "Body")
        hub.merge(hub.pulls[0].number)

Issues and pull requests share one series of numbers, across all its repositories. The token is a classic
one, with `scopes`, until `fine_grained()` is called. Setting an issue's attribute marks it as updated, and
`seed` adds many.
"""

import base64
import datetime as dt
import hashlib
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from email.parser import BytesHeaderParser
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

from tests.support.standins.loopback import Loopback, Response, route

REPO = "/repos/([^/]+/[^/]+)"
MAX_BODY = 65_536
MAX_TITLE = 256
FIRST_ID = 5_000_000
"""An issue's id is not its number."""
GIT_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "GitHub" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "noreply@example.com" for role in ("AUTHOR", "COMMITTER")},
}
DOCUMENTED = {"contents": "write", "issues": "write", "pulls": "write", "actions": "read", "statuses": "read"}
# What a fine-grained token needs for a route. There is no permission for checks that it could be given.
NEEDS = {
    "contents": "branch compare",
    "issues": "issue list_issues create_issue edit_issue assignees add_sub_issue remove_sub_issue",
    "pulls": "list_pulls open_pull pull edit_pull files reviews review_comments",
    "issues pulls": "comments add_comment one_comment edit_comment label",
    "actions": "workflow_runs jobs job_log",
    "statuses": "statuses",
    "checks": "check_runs annotations",
}
WORKFLOW_HOOK = """#!/bin/sh
read old new ref
file=$(git log --format= --name-only "$new" --not --all -- .github/workflows | head -1)
[ -z "$file" ] && exit
echo "refusing to allow a Personal Access Token to create or update workflow \\`$file\\` without \
\\`workflow\\` scope"
exit 1
"""


@dataclass
class Repo:
    name: str
    path: Path
    private: bool
    drafts: bool = True
    can_push: bool = True
    """The account's right, which is all that `permissions` tells of."""
    writers: tuple = ()
    """People with write access."""
    has_issues: bool = True
    assignable: tuple = ()
    check_runs: list = field(default_factory=list)
    statuses: dict = field(default_factory=dict)
    logs: dict = field(default_factory=dict)
    """By the id of a check that is an Actions job. None once it has expired."""

    def git(self, *arguments):
        command = ["git", "-C", self.path, *arguments]
        return subprocess.run(
            command, env=GIT_ENVIRONMENT, capture_output=True, text=True, check=True
        ).stdout.strip()

    @property
    def default_branch(self):
        return (Path(self.path) / "HEAD").read_text().strip().removeprefix("ref: refs/heads/")

    def tip(self, branch):
        """None if there is no such branch."""
        lines = self.git(
            "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"
        ).splitlines()
        return dict(line.split() for line in lines).get(branch)


@dataclass
class Issue:
    repo: Repo
    number: int
    title: str
    body: str | None
    state: str = "open"
    labels: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    assignees: list = field(default_factory=list)
    state_reason: str | None = None
    deleted: bool = False
    sub_issues: list = field(default_factory=list)
    """Their numbers."""
    parent: int | None = None
    updated: float = field(default_factory=time.time)

    def __setattr__(self, name, value):
        if name in ("title", "body", "state", "draft", "labels", "assignees", "sub_issues") and name in vars(
            self
        ):
            self.updated = time.time()
        super().__setattr__(name, value)


@dataclass(kw_only=True)
class Pull(Issue):
    """Its state may also be "merged"."""

    head: str
    base: str
    draft: bool
    head_repo: str | None
    """Another name for a fork, and None for a deleted one."""
    last_sha: str
    author: str = "owner"
    association: str = "OWNER"
    reviews: list = field(default_factory=list)
    review_comments: list = field(default_factory=list)
    opened: float = field(default_factory=time.time)
    ended: float | None = None
    merge_commit: str | None = None

    @property
    def sha(self):
        if self.state == "open" and self.head_repo == self.repo.name:
            self.last_sha = self.repo.tip(self.head) or self.last_sha
        return self.last_sha


class GitHubStandIn(Loopback):
    def __init__(self):
        super().__init__()
        self.token = "dummy-github-token"
        self.repos = {}
        self.issues = {}
        """By number, with the pull requests."""
        self.scopes = {"repo", "workflow"}
        self.grants = None
        self.private_members = set()
        """Members of the organisation who don't show it."""
        self.names = {}
        """The full names in people's profiles, by login."""
        self.takes_parent_id = True
        """Whether a new issue can name its parent, which an older Enterprise Server ignores."""
        self._ids = count(1001)

    def fine_grained(self, **changes):
        """With the documented permissions, but for these: each "read", "write" or None."""
        self.grants = DOCUMENTED | changes

    @property
    def pulls(self):
        return [one for one in list(self.issues.values()) if isinstance(one, Pull)]

    def add_repo(self, name, path, private=True, **limits):
        """`path` is a bare repository. `limits` are any other fields of Repo."""
        repo = self.repos[name.lower()] = Repo(name, Path(path), private, **limits)
        assert repo.git("rev-parse", "--is-bare-repository") == "true", f"{path} is not bare"
        return repo

    def add_issue(self, repo, title, body=None, comments=()):
        """A comment is (author, text)."""
        issue = Issue(self._repo(repo), len(self.issues) + 1, title, body)
        self.issues[issue.number] = issue
        for author, text in comments:
            self.comment(issue.number, text, author)
        return issue

    def seed(self, texts, repo="acme/api", apart=60):
        """Add an open issue for each (title, body), changed `apart` seconds apart until a day ago."""
        issues = [self.add_issue(repo, *text) for text in texts]
        start = time.time() - 86_400 - apart * len(issues)
        for n, issue in enumerate(issues):
            issue.updated = start + apart * n
        return issues

    def propose(self, repo, clone, title, body=None, fork=None, base=None, draft=False, **who):
        """A person's pull request, of the branch that their clone is on. `who` is author and association."""
        home = self._repo(repo)
        branch = {"head": _git_in(clone, "branch", "--show-current"), "head_repo": fork or home.name}
        base = base or home.default_branch
        who = ({"author": fork.split("/")[0], "association": "NONE"} if fork else {}) | who
        with self._lock:
            number = len(self.issues) + 1
            pull = Pull(home, number, title, body, base=base, draft=draft, last_sha="", **branch, **who)
            self._take_push(pull, clone)
            self.issues[number] = pull
        return pull

    def push(self, number, clone):
        """With force. A fork's commits are on none of the repository's branches."""
        with self._lock:
            self._take_push(self.issues[number], clone)

    def _take_push(self, pull, clone):
        refs = [
            f"refs/pull/{pull.number}/head",
            *[f"refs/heads/{pull.head}"] * (pull.head_repo == pull.repo.name),
        ]
        pull.repo.git("fetch", "--quiet", clone, *(f"+refs/heads/{pull.head}:{ref}" for ref in refs))
        pull.last_sha, pull.updated = pull.repo.git("rev-parse", refs[0]), time.time()

    def comment(self, number, text, author="reviewer", association="MEMBER"):
        """An author whose name ends in [bot] is one."""
        self.issues[number].comments.append(self._said(text, author, association))
        self.issues[number].updated = time.time()

    def review_comment(
        self, number, text, path, line, author="reviewer", association="MEMBER", outdated=False
    ):
        """As on GitHub, it comes inside a review with no words of its own."""
        place = {"path": path, "line": None if outdated else line, "original_line": line}
        self.review(number, "", "COMMENTED", author, association)
        self.issues[number].review_comments.append(self._said(text, author, association) | place)

    def review(self, number, text, state="CHANGES_REQUESTED", author="reviewer", association="MEMBER"):
        self.issues[number].reviews.append(self._said(text, author, association) | {"state": state})

    def fail_check(self, number, name="tests", summary=None, annotations=(), conclusion="failure"):
        """On the pull request's present head. An annotation is (path, line, message), and perhaps a level."""
        pull = self.issues[number]
        run = {"id": next(self._ids), "name": name, "head_sha": pull.sha, "conclusion": conclusion}
        output = {"title": None, "summary": summary, "annotations_count": len(annotations)}
        pull.repo.check_runs.append((run | {"output": output}, [_annotation(*one) for one in annotations]))

    def set_status(self, number, context, state, description=None):
        pull = self.issues[number]
        status = {"id": next(self._ids), "context": context, "state": state, "description": description}
        pull.repo.statuses.setdefault(pull.sha, {})[context] = status

    def report(self, repo, name, result, summary=None, annotations=(), status=False):
        """A check, or a commit status, on the default branch's head. A check with no result is under way."""
        repo, id = self._repo(repo), next(self._ids)
        sha = repo.git("rev-parse", "HEAD")
        if status:
            said = {"id": id, "context": name, "state": result, "description": summary}
            repo.statuses.setdefault(sha, {})[name] = said
        else:
            output = {"title": None, "summary": summary, "annotations_count": len(annotations)}
            run = {"id": id, "name": name, "head_sha": sha, "conclusion": result, "output": output}
            repo.check_runs.append((run, [_annotation(*one) for one in annotations]))

    def job(self, repo, name, result, log="", sha=None, ago=0):
        """An Actions job. As on GitHub, its check has no summary and tells only of the exit code."""
        repo, id = self._repo(repo), next(self._ids)
        exited = "Process completed with exit code 1."
        notes = [_annotation(".github", 12, exited)] * (result == "failure")
        run = {
            "id": id,
            "name": name,
            "head_sha": sha or repo.git("rev-parse", "HEAD"),
            "conclusion": result,
            "completed_at": result and _stamp(time.time() - ago),
            "app": {"slug": "github-actions"},
            "output": {"title": None, "summary": None, "annotations_count": len(notes)},
        }
        lines = [
            *("##[group]Run pytest", "pytest", "shell: /usr/bin/bash -e {0}", "env:", "  CI: true"),
            *("##[endgroup]", *log.splitlines(), *[f"##[error]{exited}"] * len(notes), "Post job cleanup."),
            *[f"[command]/usr/bin/git config --local --unset-all setting{n}" for n in range(60)],
        ]
        repo.check_runs.append((run, notes))
        repo.logs[id] = "\ufeff" + "".join(f"2027-01-01T09:00:00.1234567Z {line}\n" for line in lines)
        return id

    def merge(self, number):
        with self._lock:
            pull = self.issues[number]
            assert pull.state == "open", f"it is {pull.state}"
            git, base = pull.repo.git, f"refs/heads/{pull.base}"
            tree = git("merge-tree", "--write-tree", base, pull.sha)
            pull.merge_commit = git("commit-tree", tree, "-p", base, "-p", pull.sha, "-m", f"Merge #{number}")
            git("update-ref", base, pull.merge_commit)
            pull.state, pull.draft, pull.ended = "merged", False, time.time()

    def limit(self, route, seconds, times=1):
        body = {"message": "You have exceeded a secondary rate limit."}
        self.fail(route, Response(403, body, {"Retry-After": str(seconds)}), times)

    def put_under(self, parent, number):
        """Make an issue a sub-issue of that one alone, or with None, of none."""
        issue = self.issues[number]
        if issue.parent:
            self.issues[issue.parent].sub_issues = [
                one for one in self.issues[issue.parent].sub_issues if one != number
            ]
        if parent:
            self.issues[parent].sub_issues = [*self.issues[parent].sub_issues, number]
        issue.parent = parent

    def reopen(self, number):
        self.issues[number].state, self.issues[number].state_reason = "open", "reopened"

    def close(self, number, reason="completed"):
        with self._lock:
            issue = self.issues[number]
            issue.state_reason = reason
            if isinstance(issue, Pull):
                issue.last_sha, issue.ended = issue.sha, time.time()
            issue.state = "closed"

    def _said(self, text, author, association):
        user = author and {"login": author, "type": "Bot" if author.endswith("[bot]") else "User"}
        times = dict.fromkeys(("created_at", "updated_at"), _stamp(time.time()))
        return {"id": next(self._ids), "body": text, "user": user, "author_association": association} | times

    def _error(self, status, message):
        return Response(status, {"message": message, "status": str(status)})

    def _admit(self, request):
        if request.route in ("git", "stored_log"):
            return
        if not request.headers["User-Agent"]:
            raise self._error(403, "Request forbidden by administrative rules.")
        if request.headers["Authorization"] not in (f"token {self.token}", f"Bearer {self.token}"):
            raise self._error(401, "Bad credentials")
        if request.route in ("user", "own_repositories"):
            return
        repo = self._repo("/".join(request.path.split("/")[2:4]))
        kinds = next(
            (kinds.split() for kinds, routes in NEEDS.items() if request.route in routes.split()), ()
        )
        if kinds and not any(self._may(repo, kind, request.method != "GET") for kind in kinds):
            raise self._error(403, "Resource not accessible by personal access token")

    def _may(self, repo, kind, writing):
        if self.grants is None or not (writing or repo.private):
            return True
        return self.grants.get(kind) in (("write",) if writing else ("read", "write"))

    def _associated(self, said):
        """A fine-grained token can't see a private membership."""
        hidden = self.grants is not None and (said["user"] or {}).get("login") in self.private_members
        return said | ({"author_association": "CONTRIBUTOR"} if hidden else {})

    def _finish(self, request, response):
        if request.method != "GET" or request.route in ("git", "job_log", "stored_log"):
            return response
        if self.grants is None:
            response.headers["X-OAuth-Scopes"] = ", ".join(sorted(self.scopes))
        etag = f'W/"{hashlib.sha256(json.dumps(response.body).encode()).hexdigest()}"'
        if request.headers["If-None-Match"] == etag:
            return Response(304, headers={"ETag": etag})
        return Response(response.status, response.body, {**response.headers, "ETag": etag})

    def _repo(self, name, may=None):
        if (repo := self.repos.get(name.lower())) is None:
            raise self._error(404, "Not Found")
        if may and not getattr(repo, may):
            raise self._error(403, "Resource not accessible by personal access token")
        return repo

    def _find(self, name, number, kind=Issue, may=None):
        repo, issue = self._repo(name, may), self.issues.get(int(number))
        if not isinstance(issue, kind) or issue.repo is not repo:
            raise self._error(404, "Not Found")
        if issue.deleted:
            raise self._error(410, "This issue was deleted")
        return issue

    def _page(self, request, items, within=None):
        size, page = min(int(request.query.get("per_page", 30)), 100), int(request.query.get("page", 1))
        shown = items[(page - 1) * size : page * size]
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
        return Response(200, {"total_count": len(items), within: shown} if within else shown, link)

    @route("GET", "/users/([^/]+)")
    def _user(self, request, login):
        return {"login": login, "name": self.names.get(login)}

    @route("GET", "/user/repos")
    def _own_repositories(self, request):
        return self._page(request, [self._about(request, name) for name in sorted(self.repos)])

    @route("GET", REPO)
    def _about(self, request, name):
        repo = self._repo(name)
        return {
            "full_name": repo.name,
            "private": repo.private,
            "archived": False,
            "default_branch": repo.default_branch,
            "html_url": f"{self.url}/{repo.name}",
            "clone_url": f"{self.url}/{repo.name}.git",
            "permissions": {"pull": True, "push": repo.can_push},
        }

    @route("GET", REPO + r"/issues/(\d+)")
    def _issue(self, request, name, number):
        return self._shown_issue(self._find(name, number))

    @route("GET", REPO + "/issues")
    def _list_issues(self, request, name):
        """With the pull requests, and the newest first, as on GitHub."""
        repo, query = self._repo(name), request.query
        since = dt.datetime.fromisoformat(query["since"]).timestamp() if "since" in query else 0
        labels = set(filter(None, query.get("labels", "").split(",")))
        state = query.get("state", "open")
        issues = [
            one
            for one in list(self.issues.values())
            if one.repo is repo and not one.deleted and one.updated >= since and labels <= set(one.labels)
            if state in ("all", "open" if one.state == "open" else "closed")
        ]
        if query.get("sort") == "updated":
            issues.sort(key=lambda one: int(one.updated))
        page = self._page(request, issues if query.get("direction") == "asc" else issues[::-1])
        return Response(200, list(map(self._shown_issue, page.body)), page.headers)

    @route("POST", REPO + "/issues")
    def _create_issue(self, request, name):
        repo, fields = self._repo(name), request.json
        if not repo.has_issues:
            raise self._error(410, "Issues are disabled for this repo")
        _check_words(fields.get("title"), fields.get("body"))
        _check_assignees(repo, fields)
        _check_labels(fields)
        named = self.takes_parent_id and fields.get("parent_issue_id")
        parent = named and self._with_id(name, named)
        issue = self.add_issue(name, fields["title"], fields.get("body"))
        if parent:
            self.put_under(parent.number, issue.number)
        if repo.can_push:  # Otherwise GitHub drops these without a word.
            issue.labels, issue.assignees = fields.get("labels", []), fields.get("assignees", [])
        return Response(201, self._shown_issue(issue))

    @route("PATCH", REPO + r"/issues/(\d+)")
    def _edit_issue(self, request, name, number):
        issue, fields = self._find(name, number), request.json
        _check_words(fields.get("title", issue.title), fields.get("body"))
        _check_assignees(issue.repo, fields)
        _check_labels(fields)
        for one in fields.keys() & {"title", "body", "labels", "assignees", "state"}:
            setattr(issue, one, fields[one])
        issue.updated = time.time()
        return self._shown_issue(issue)

    @route("GET", REPO + "/assignees")
    def _assignees(self, request, name):
        return self._page(request, [{"login": login} for login in self._repo(name).assignable])

    @route("POST", REPO + r"/issues/(\d+)/sub_issues")
    def _add_sub_issue(self, request, name, number):
        parent, issue = self._find(name, number), self._with_id(name, request.json["sub_issue_id"])
        if issue.parent == parent.number or (issue.parent and not request.json.get("replace_parent")):
            raise _invalid(message="Issue may not contain duplicate sub-issues, and may only have one parent")
        self.put_under(parent.number, issue.number)
        return Response(201, self._shown_issue(parent))

    @route("DELETE", REPO + r"/issues/(\d+)/sub_issue")
    def _remove_sub_issue(self, request, name, number):
        parent, issue = self._find(name, number), self._with_id(name, request.json["sub_issue_id"])
        if issue.parent != parent.number:
            raise self._error(400, "Invalid sub-issue")
        self.put_under(None, issue.number)
        return self._shown_issue(parent)

    def _with_id(self, name, id):
        if not isinstance(id, int):
            raise _invalid(field="id", code="invalid")
        return self._find(name, id - FIRST_ID)

    @route("GET", REPO + r"/issues/(\d+)/comments")
    def _comments(self, request, name, number):
        issue = self._find(name, number)
        return self._page(request, [self._shown_comment(issue, one) for one in issue.comments])

    @route("POST", REPO + r"/issues/(\d+)/comments")
    def _add_comment(self, request, name, number):
        issue = self._find(name, number)
        _check_comment(request.json)
        self.comment(issue.number, request.json["body"], "owner", "OWNER")
        return Response(201, self._shown_comment(issue, issue.comments[-1]))

    @route("GET", REPO + r"/issues/comments/(\d+)")
    def _one_comment(self, request, name, wanted):
        return self._shown_comment(*self._find_comment(name, wanted))

    @route("PATCH", REPO + r"/issues/comments/(\d+)")
    def _edit_comment(self, request, name, wanted):
        issue, comment = self._find_comment(name, wanted)
        _check_comment(request.json)
        comment.update(body=request.json["body"], updated_at=_stamp(time.time()))
        return self._shown_comment(issue, comment)

    def _find_comment(self, name, wanted):
        repo = self._repo(name)
        for issue in self.issues.values():
            for comment in issue.comments:
                if issue.repo is repo and comment["id"] == int(wanted):
                    return issue, comment
        raise self._error(404, "Not Found")

    def _shown_comment(self, issue, comment):
        return self._associated(comment) | {
            "html_url": f"{self._shown(issue)['html_url']}#issuecomment-{comment['id']}"
        }

    @route("GET", REPO + r"/compare/(.+)\.\.\.(.+)")
    def _compare(self, request, name, base, head):
        """Without its commits and files."""
        try:
            return {"merge_base_commit": {"sha": self._repo(name).git("merge-base", base, head)}}
        except subprocess.CalledProcessError:
            raise self._error(404, f"No common ancestor between {base} and {head}.") from None

    @route("POST", REPO + r"/issues/(\d+)/labels")
    def _label(self, request, name, number):
        labels = self._find(name, number, may="can_push").labels
        labels += [label for label in request.json["labels"] if label not in labels]
        return [{"name": label} for label in labels]

    @route("GET", REPO + "/pulls")
    def _list_pulls(self, request, name):
        repo, state = self._repo(name), request.query.get("state", "open")
        pulls = [self._shown_pull(pull) for pull in reversed(self.pulls) if pull.repo is repo]
        if request.query.get("sort") == "updated":
            pulls.sort(key=lambda pull: pull["updated_at"], reverse=request.query.get("direction") == "desc")
        # GitHub ignores a head that does not name its owner.
        if ":" in (head := request.query.get("head", "")):
            pulls = [pull for pull in pulls if pull["head"]["label"].lower() == head.lower()]
        return self._page(request, [pull for pull in pulls if state in ("all", pull["state"])])

    @route("POST", REPO + "/pulls")
    def _open_pull(self, request, name):
        repo, fields = self._repo(name, "can_push"), request.json
        if not {"head", "base"} <= fields.keys():
            raise self._error(422, 'Invalid request.\n\n"base", "head" weren\'t supplied.')
        head, base, draft = fields["head"], fields["base"], fields.get("draft", False)
        _check_words(fields.get("title"), fields.get("body"))
        for side in ("base", "head"):
            if not repo.tip(fields[side]):
                raise _invalid(field=side, code="invalid")
        if draft and not repo.drafts:
            raise self._error(422, "Draft pull requests are not supported in this repository.")
        this = (repo.name, head, base, "open")
        if any((pull.head_repo, pull.head, pull.base, pull.state) == this for pull in self.pulls):
            raise _invalid(message=f"A pull request already exists for {repo.name.split('/')[0]}:{head}.")
        if repo.git("rev-list", "--count", f"{repo.tip(base)}..{repo.tip(head)}") == "0":
            raise _invalid(message=f"No commits between {base} and {head}")
        number = len(self.issues) + 1
        branch = {"head": head, "base": base, "head_repo": repo.name, "last_sha": repo.tip(head)}
        self.issues[number] = Pull(repo, number, fields["title"], fields.get("body"), draft=draft, **branch)
        return Response(201, self._shown_pull(self.issues[number]))

    @route("GET", REPO + r"/pulls/(\d+)")
    def _pull(self, request, name, number):
        return self._shown_pull(self._find(name, number, Pull))

    @route("PATCH", REPO + r"/pulls/(\d+)")
    def _edit_pull(self, request, name, number):
        pull = self._find(name, number, Pull, "can_push")
        title, body = request.json.get("title", pull.title), request.json.get("body", pull.body)
        _check_words(title, body)
        pull.title, pull.body = title, body
        if request.json.get("state") == "closed" and pull.state == "open":
            self.close(pull.number)
        return self._shown_pull(pull)

    @route("GET", REPO + r"/pulls/(\d+)/files")
    def _files(self, request, name, number):
        pull = self._find(name, number, Pull)
        rows = pull.repo.git(
            "diff", "--name-status", "--no-renames", f"{pull.base}...{pull.sha}"
        ).splitlines()
        states = {"A": "added", "M": "modified", "D": "removed"}
        return self._page(request, [{"status": states[row[0]], "filename": row[2:]} for row in rows])

    @route("GET", REPO + r"/pulls/(\d+)/reviews")
    def _reviews(self, request, name, number):
        return self._page(request, list(map(self._associated, self._find(name, number, Pull).reviews)))

    @route("GET", REPO + r"/pulls/(\d+)/comments")
    def _review_comments(self, request, name, number):
        return self._page(
            request, list(map(self._associated, self._find(name, number, Pull).review_comments))
        )

    @route("GET", REPO + "/collaborators/([^/]+)/permission")
    def _permission(self, request, name, login):
        repo = self._repo(name)
        if not repo.can_push:
            raise self._error(403, "Must have push access to view collaborator permission.")
        return {"permission": "write" if login in repo.writers else "none" if repo.private else "read"}

    def _jobs_on(self, repo, sha):
        """The latest attempt at each."""
        jobs = (run for run, _ in repo.check_runs if run["id"] in repo.logs)
        return list(
            {(job["head_sha"], job["name"]): job for job in jobs if sha in (None, job["head_sha"])}.values()
        )

    @route("GET", REPO + "/actions/runs")
    def _workflow_runs(self, request, name):
        """Each job is a workflow of its own, whose run has the job's id with a 9 before it."""
        jobs = self._jobs_on(self._repo(name), request.query.get("head_sha"))
        runs = [{"id": int(f"9{job['id']}"), "workflow_id": n, "event": "push"} for n, job in enumerate(jobs)]
        return self._page(request, runs[::-1], "workflow_runs")

    @route("GET", REPO + r"/actions/runs/9(\d+)/jobs")
    def _jobs(self, request, name, wanted):
        (job,) = [one for one in self._jobs_on(self._repo(name), None) if one["id"] == int(wanted)]
        shown = {field: value for field, value in job.items() if field not in ("app", "output")}
        return self._page(request, [shown | {"run_id": int(f"9{wanted}")}], "jobs")

    @route("GET", REPO + r"/actions/jobs/(\d+)/logs")
    def _job_log(self, request, name, wanted):
        if int(wanted) not in (logs := self._repo(name).logs):
            raise self._error(404, "Not Found")
        if logs[int(wanted)] is None:
            raise self._error(410, "Server Error")
        return Response(302, headers={"Location": f"{self.url}/storage/{name}/{wanted}?sig=signed"})

    @route("GET", r"/storage/([^/]+/[^/]+)/(\d+)")
    def _stored_log(self, request, name, wanted):
        """On GitHub this is another company's host."""
        if request.headers["Authorization"] or request.query.get("sig") != "signed":
            raise Response(403, b"<Error><Code>AuthenticationFailed</Code></Error>")
        return Response(200, self._repo(name).logs[int(wanted)].encode())

    @route("GET", REPO + "/branches/(.+)")
    def _branch(self, request, name, branch):
        repo = self._repo(name)
        if not (sha := repo.tip(branch)):
            raise self._error(404, "Branch not found")
        said, url = (
            {"message": repo.git("log", "-1", "--format=%B", sha)},
            f"{self.url}/{repo.name}/commit/{sha}",
        )
        return {"name": branch, "commit": {"sha": sha, "commit": said, "html_url": url}}

    @route("GET", REPO + "/commits/([0-9a-f]{40})/check-runs")
    def _check_runs(self, request, name, sha):
        runs = self._repo(name).check_runs
        latest = {run["name"]: run for run, _ in runs if run["head_sha"] == sha}
        return self._page(request, list(latest.values()), "check_runs")

    @route("GET", REPO + r"/check-runs/(\d+)/annotations")
    def _annotations(self, request, name, wanted):
        for run, annotations in self._repo(name).check_runs:
            if run["id"] == int(wanted):
                return self._page(request, annotations)
        raise self._error(404, "Not Found")

    @route("GET", REPO + "/commits/([0-9a-f]{40})/status")
    def _statuses(self, request, name, sha):
        return self._page(request, list(self._repo(name).statuses.get(sha, {}).values()), "statuses")

    @route("GET POST", r"/([^/]+/[^/]+)\.git(/info/refs|/git-upload-pack|/git-receive-pack)")
    def _git(self, request, name, service):
        repo, given = self.repos.get(name.lower()), request.headers["Authorization"]
        pushing = "git-receive-pack" in (service[1:], request.query.get("service"))
        if given or pushing or repo is None or repo.private:
            scheme, _, secret = (given or "").partition(" ")
            expected = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
            if (scheme.lower(), secret) != ("basic", expected):
                raise Response(
                    401, b"Invalid username or token.", {"WWW-Authenticate": 'Basic realm="GitHub"'}
                )
        if repo is None:
            raise Response(404, b"Repository not found.", {"Content-Type": "text/plain"})
        if (pushing and not repo.can_push) or not self._may(repo, "contents", pushing):
            raise Response(403, b"Write access to repository not granted.", {"Content-Type": "text/plain"})
        workflows = "workflow" in self.scopes if self.grants is None else self._may(repo, "workflows", True)
        with tempfile.TemporaryDirectory() as hooks:
            Path(hooks, "pre-receive").write_text(WORKFLOW_HOOK)
            Path(hooks, "pre-receive").chmod(0o700)
            hooked = {"GIT_CONFIG_PARAMETERS": f"'core.hooksPath={hooks}'"}
            return _http_backend(repo, service, request, {} if workflows else hooked)

    def _shown(self, issue):
        kind = "pull" if isinstance(issue, Pull) else "issues"
        return {
            "number": issue.number,
            "title": issue.title,
            "body": issue.body or None,
            "state": "open" if issue.state == "open" else "closed",
            "labels": [{"name": label} for label in issue.labels],
            "html_url": f"{self.url}/{issue.repo.name}/{kind}/{issue.number}",
            "repository_url": f"{self.url}/repos/{issue.repo.name}",
        }

    def _shown_issue(self, issue):
        shown = self._shown(issue) | {
            "id": FIRST_ID + issue.number,
            "parent_issue_url": issue.parent and f"{self.url}/repos/{issue.repo.name}/issues/{issue.parent}",
            "state_reason": issue.state_reason,
            "assignees": [{"login": login} for login in issue.assignees],
            "sub_issues_summary": {"total": len(issue.sub_issues)},
            "updated_at": _stamp(issue.updated),
        }
        return shown | ({"pull_request": {"html_url": shown["html_url"]}} if isinstance(issue, Pull) else {})

    def _shown_pull(self, pull):
        label = f"{(pull.head_repo or pull.repo.name).split('/')[0]}:{pull.head}"
        repo = pull.repo
        home = {"full_name": repo.name, "private": repo.private, "default_branch": repo.default_branch}
        source = pull.head_repo and {"full_name": pull.head_repo}
        ended = None if pull.state == "open" else _stamp(pull.ended or pull.updated)
        shown = self._shown(pull) | {
            "draft": pull.draft,
            "created_at": _stamp(min(pull.opened, pull.updated)),
            "closed_at": ended,
            "merged_at": ended if pull.state == "merged" else None,
            # Until the merge, this is of a trial merge that is on no branch.
            "merge_commit_sha": pull.merge_commit or "f" * 40,
            "head": {"label": label, "ref": pull.head, "sha": pull.sha, "repo": source},
            "base": {"ref": pull.base, "repo": home},
            "user": {"login": pull.author, "type": "Bot" if pull.author.endswith("[bot]") else "User"},
            "author_association": pull.association,
            "updated_at": _stamp(pull.updated),
        }
        return self._associated(shown)


def _invalid(**error):
    return Response(422, {"message": "Validation Failed", "errors": [{"code": "custom", **error}]})


def _check_words(title, body):
    if not title:
        raise _invalid(field="title", code="missing_field")
    for name, text, limit in (("title", title, MAX_TITLE), ("body", body or "", MAX_BODY)):
        if len(text) > limit:
            raise _invalid(field=name, message=f"{name} is too long (maximum is {limit} characters)")


def _check_comment(fields):
    if not fields.get("body", "").strip():
        raise _invalid(field="body", code="missing_field")
    _check_words("A comment has no title", fields["body"])


def _stamp(moment):
    return f"{dt.datetime.fromtimestamp(moment, dt.UTC):%Y-%m-%dT%H:%M:%SZ}"


def _git_in(folder, *arguments):
    return Repo("", folder, private=True).git(*arguments)


def _check_assignees(repo, fields):
    for login in fields.get("assignees", ()):
        if login not in repo.assignable:
            raise _invalid(field="assignees", code="invalid", value=login)


def _check_labels(fields):
    for name in fields.get("labels", ()):
        if not 0 < len(name) <= 50:
            raise _invalid(field="name", code="invalid", value=name)


def _annotation(path, line, message, level="failure"):
    return {"path": path, "start_line": line, "message": message, "annotation_level": level}


def _http_backend(repo, service, request, environment):
    cgi = environment | {
        "GIT_PROJECT_ROOT": str(repo.path),
        "GIT_HTTP_EXPORT_ALL": "1",
        "REMOTE_USER": "x-access-token",
        "REQUEST_METHOD": request.method,
        "PATH_INFO": service,
        "QUERY_STRING": urlencode(request.query),
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(request.body)),
        "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        "HTTP_GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
    }
    done = subprocess.run(
        ["git", "http-backend"], input=request.body, env=GIT_ENVIRONMENT | cgi, capture_output=True
    )
    head, _, body = done.stdout.partition(b"\r\n\r\n")
    headers = dict(BytesHeaderParser().parsebytes(head))
    return Response(int(headers.pop("Status", "200")[:3]), body, headers)
