"""The issues of one repository on GitHub as a tracker."""

import datetime as dt
import logging
import re
from collections.abc import Iterator, Mapping, Sequence

from agents.base import Failure
from agents.interfaces.memory import Placed
from agents.interfaces.tracker import MOVED, NOT_FOUND, NOT_PLANNED, Issue, dropped
from agents.records import Option
from agents.records.ticket import Ticket
from agents.records.ticket_fields import ASSIGNEE, ASSIGNEE_FIELD, PARENT, Form, labels_field, parent_field
from agents.text.markdown import unlinked
from bot.integrations.errors import Refusal, Unconfirmed
from bot.integrations.github import sub_issues
from bot.integrations.github.api import PAGE, GitHubApi, author_of
from bot.integrations.github.cursor import Cursor, timestamp
from bot.integrations.github.links import key_in_link
from bot.integrations.http import Json
from bot.integrations.ticket_text import MARKDOWN, summary, values
from bot.integrations.tracker import Changes, Comment, FullIssue

log = logging.getLogger(__name__)

LABEL = "countersign"
"""The label on all our issues, so that one listing shows how they stand."""
CLOCK_SKEW = dt.timedelta(hours=1)


class GitHubTracker:
    def __init__(self, api: GitHubApi, accounts: Mapping[str, str]) -> None:
        self._api, self.home, self._accounts = api, api.repo, accounts

    def forms(self) -> list[Form]:
        parent = parent_field(rf"({re.escape(self.home)})?#[0-9]+", "#12")
        return [Form(fields=(ASSIGNEE_FIELD, parent, labels_field()))]

    def people(self) -> list[Option]:
        try:
            users = self._api.get("/assignees", f"list the people in {self.home}", per_page=PAGE).data
        except Refusal as refusal:
            if refusal.status == 401:
                raise
            return []
        return list(map(_account, users))

    def account(self, user: str, name: str) -> str | None:
        return self._accounts.get(user)

    def require_reachable(self) -> None:
        self._api.get("", f"show {self.home}")

    def create(self, ticket: Ticket, marker: str) -> str:
        assignee, under = values(ticket)[ASSIGNEE], values(ticket).get(PARENT)
        parent = sub_issues.parent_named(self._api, under) if under else None
        fields = {
            "title": summary(unlinked(ticket.title)),
            "body": f"{MARKDOWN.part(ticket)}\n{_marker_line(marker)}",
            "labels": [LABEL, *ticket.tags, *ticket.labels],
            "assignees": [assignee] if assignee else [],
            **({"parent_issue_id": parent["id"]} if parent else {}),
        }
        issue = self._api.send("POST", "/issues", f"create an issue in {self.home}", fields).data
        if parent:
            # An older Enterprise Server ignores parent_issue_id. The issue exists, so this must not raise.
            try:
                sub_issues.put_under(self._api, parent["number"], issue)
            except (Failure, Unconfirmed) as fault:
                log.warning("%s is not under its parent. %s", issue["html_url"], fault)
        return str(issue["html_url"])

    def find(self, marker: str) -> str | None:
        """List recent issues, as GitHub's search lags. A marker begins with the time when it was made."""
        issues = self._issues(since=timestamp(int(marker.partition("-")[0]) - CLOCK_SKEW.total_seconds()))
        marked = {
            one["number"]: one["html_url"] for one in issues if _marker_line(marker) in (one["body"] or "")
        }
        return marked[min(marked)] if marked else None

    def update(self, key: str, ticket: Ticket) -> str:
        issue = self._issue(key)
        if not self._api.holds(issue):
            raise Failure(f"{key} has moved to {issue['html_url']}. Change it there.")
        before = issue["body"] or ""
        fields: Json = {"title": summary(unlinked(ticket.title)), "body": MARKDOWN.rewritten(before, ticket)}
        changed = MARKDOWN.changed(before, ticket)
        if ASSIGNEE in changed:
            logins = (one["login"] for one in issue["assignees"])
            theirs = [one for one in logins if not MARKDOWN.was_sent(before, ASSIGNEE, one)]
            fields["assignees"] = list(dict.fromkeys(filter(None, (changed[ASSIGNEE], *theirs))))
        labels = [one["name"] for one in issue["labels"]]
        added, removed = MARKDOWN.relabelled(before, ticket, labels)
        if added or removed:
            fields["labels"] = [one for one in (*labels, *added) if one == LABEL or one not in removed]
        # The parent goes first, as the description then records it as sent.
        present = sub_issues.parent_of(issue)
        spellings = (f"#{present}", f"{self.home}#{present}")
        if under := changed.get(PARENT):
            sub_issues.put_under(self._api, sub_issues.parent_named(self._api, under)["number"], issue)
        elif present and any(MARKDOWN.leaves_parent(before, ticket, one) for one in spellings):
            sub_issues.take_out(self._api, present, issue)
        self._api.send("PATCH", f"/issues/{issue['number']}", f"update {key}", fields)
        return str(issue["html_url"])

    def changes(self, cursor: str | None) -> Changes:
        place = Cursor.read(cursor)
        listed = self._api.get("/issues", f"list the issues of {self.home}", **place.query()).data
        following, more = place.after([_updated(one) for one in listed])
        if following != place:
            self._api.forget("/issues", **place.query())
        issues = [_read(f"{self.home}#{one['number']}", one) for one in listed if "pull_request" not in one]
        return Changes(issues, following.model_dump_json(), more)

    def comment(self, key: str, comment: Comment, marker: str) -> str:
        issue = self._issue(key)
        if not self._api.holds(issue):
            raise Failure(f"{key} has moved to {issue['html_url']}. Comment on it there.")
        path, body = f"/issues/{issue['number']}/comments", {"body": MARKDOWN.comment(comment, marker)}
        return str(self._api.send("POST", path, f"comment on {key}", body).data["html_url"])

    def find_comment(self, key: str, marker: str) -> str | None:
        path = f"/issues/{key.rpartition('#')[2]}/comments"
        comments = self._api.all(path, f"show the comments on {key}", verbatim=True)
        return next((one["html_url"] for one in comments if MARKDOWN.signature(marker) in one["body"]), None)

    def link(self, key: str, url: str, title: str) -> None:
        """An issue on GitHub has no list of links."""

    def progress(self, places: Sequence[Placed]) -> Iterator[Placed]:
        listed = {str(issue["number"]): issue for issue in self._issues(labels=LABEL)}
        for place in places:
            issue = listed.get(place.key.rpartition("#")[2])
            if issue or place.status == NOT_PLANNED or not dropped(place):
                yield self._status(place, issue)

    def issue(self, key: str) -> Issue | None:
        try:
            issue = self._issue(key, verbatim=False)
        except Refusal as refusal:
            if refusal.status not in (404, 410):
                raise
            return None
        if "pull_request" in issue or not self._api.holds(issue):
            return None
        return _read(key, issue)

    def full_issue(self, key: str) -> FullIssue:
        issue = self._issue(key, verbatim=False)
        if not self._api.holds(issue):
            raise Failure(f"{key} has moved to {issue['html_url']}. Ship it from there.")
        if "pull_request" in issue:
            raise Failure(f"{key} is a pull request. Name an issue.")
        comments = self._api.all(f"/issues/{issue['number']}/comments", f"show the comments on {key}")
        said = tuple(f"{author_of(comment)}: {comment['body']}" for comment in comments)
        return FullIssue(key, issue["html_url"], issue["title"], issue["body"] or "", said, ())

    def _status(self, place: Placed, issue: Json | None) -> Placed:
        """Return an issue's status. One that the listing left out has lost its label, moved, or gone."""
        try:
            issue = issue or self._issue(place.key)
        except Refusal as refusal:
            if refusal.status not in (404, 410):
                raise
            return Placed(place.key, place.url, NOT_FOUND)
        if not self._api.holds(issue):
            return Placed(place.key, place.url, f"{MOVED} {key_in_link(issue['html_url'])}")
        return Placed(place.key, place.url, *_progress(issue))

    def _issue(self, key: str, verbatim: bool = True) -> Json:
        issue: Json = self._api.get(
            f"/issues/{key.rpartition('#')[2]}", f"show {key}", verbatim=verbatim
        ).data
        return issue

    def _issues(self, **query: str) -> list[Json]:
        """List issues oldest first, so that a new one changes only the last page."""
        purpose = f"list the issues of {self.home}"
        query |= {"state": "all", "sort": "created", "direction": "asc"}
        found = self._api.all("/issues", purpose, None, verbatim=True, **query)
        return [one for one in found if not one.get("pull_request")]


def _read(key: str, issue: Json) -> Issue:
    status, done = _progress(issue)
    assignees = map(_account, issue.get("assignees") or ())
    type = (issue.get("type") or {}).get("name", "")
    named_epic = "epic" in map(str.casefold, (type, *(label["name"] for label in issue["labels"])))
    return Issue(
        key=key,
        url=issue["html_url"],
        title=issue["title"],
        description=issue["body"] or "",
        status=status,
        done=done,
        assignee=next(assignees, None),
        type=type,
        is_parent=named_epic or bool((issue.get("sub_issues_summary") or {}).get("total")),
        updated_at=_updated(issue),
    )


def _account(user: Json) -> Option:
    return Option(id=user["login"], name=user["login"])


def _progress(issue: Json) -> tuple[str, bool]:
    """Return an issue's status, and whether its work was done."""
    if issue["state"] == "closed" and issue.get("state_reason") in ("not_planned", "duplicate"):
        return NOT_PLANNED, False
    return issue["state"], issue["state"] == "closed"


def _updated(issue: Json) -> int:
    return int(dt.datetime.fromisoformat(issue["updated_at"]).timestamp())


def _marker_line(marker: str) -> str:
    return f"<!-- countersign-{marker} -->"
