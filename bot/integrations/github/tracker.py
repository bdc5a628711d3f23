"""The issues of one repository on GitHub as a tracker."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence

from agents.base import Failure
from agents.interfaces.memory import Placed
from agents.interfaces.tracker import ASSIGNEE, MOVED, NOT_FOUND, NOT_PLANNED, Choice, Form, dropped
from agents.records.ticket import Ticket
from agents.text.markdown import unlinked
from bot.integrations.base import Json, Refusal, key_of
from bot.integrations.github.api import GitHubApi
from bot.integrations.ticket_text import MARKDOWN, summary, values

LABEL = "countersign"
"""Lets one listing show how all our issues stand."""
CLOCK_SKEW = dt.timedelta(hours=1)


class GitHubTracker:
    def __init__(self, api: GitHubApi, accounts: Mapping[str, str]) -> None:
        self._api, self.home, self._accounts = api, api.repo, accounts

    def forms(self) -> list[Form]:
        return [Form(fields=(Choice(id=ASSIGNEE, label="Assignee"),))]

    def account(self, user: str, name: str) -> str | None:
        return self._accounts.get(user)

    def reach(self) -> None:
        self._api.get("", f"show {self.home}")

    def create(self, ticket: Ticket, marker: str) -> str:
        assignee = values(ticket)[ASSIGNEE]
        fields = {
            "title": summary(unlinked(ticket.title)),
            "body": f"{MARKDOWN.part(ticket)}\n{_comment(marker)}",
            "labels": [LABEL, *ticket.tags],
            "assignees": [assignee] if assignee else [],
        }
        return str(
            self._api.send("POST", "/issues", f"create an issue in {self.home}", fields).data["html_url"]
        )

    def find(self, marker: str) -> str | None:
        """By listing, as GitHub's search lags. A marker begins with the time at which it was made."""
        since = dt.datetime.fromtimestamp(int(marker.partition("-")[0]), dt.UTC) - CLOCK_SKEW
        issues = self._issues(since=f"{since:%Y-%m-%dT%H:%M:%SZ}")
        marked = {one["number"]: one["html_url"] for one in issues if _comment(marker) in (one["body"] or "")}
        return marked[min(marked)] if marked else None

    def update(self, key: str, ticket: Ticket) -> str:
        issue = self._issue(key)
        if not self._api.holds(issue):
            raise Failure(f"{key} has moved to {issue['html_url']}. Change it there.")
        before = issue["body"] or ""
        fields: Json = {"title": summary(unlinked(ticket.title)), "body": MARKDOWN.rewritten(before, ticket)}
        if ASSIGNEE in (changed := MARKDOWN.changed(before, ticket)):
            fields["assignees"] = list(filter(None, [changed[ASSIGNEE]]))
        self._api.send("PATCH", f"/issues/{issue['number']}", f"update {key}", fields)
        return str(issue["html_url"])

    def progress(self, places: Sequence[Placed]) -> Iterator[Placed]:
        listed = {str(issue["number"]): issue for issue in self._issues(labels=LABEL)}
        for place in places:
            issue = listed.get(place.key.rpartition("#")[2])
            if issue or place.status == NOT_PLANNED or not dropped(place):
                yield self._seen(place, issue)

    def _seen(self, place: Placed, issue: Json | None) -> Placed:
        """An issue that the listing left out has lost its label, has moved, or is gone."""
        try:
            issue = issue or self._issue(place.key)
        except Refusal as refusal:
            if refusal.status not in (404, 410):
                raise
            return Placed(place.key, place.url, NOT_FOUND)
        if not self._api.holds(issue):
            return Placed(place.key, place.url, f"{MOVED} {key_of(issue['html_url'])}")
        if issue["state"] == "closed" and issue.get("state_reason") in ("not_planned", "duplicate"):
            return Placed(place.key, place.url, NOT_PLANNED)
        return Placed(place.key, place.url, issue["state"], issue["state"] == "closed")

    def _issue(self, key: str) -> Json:
        issue: Json = self._api.get(f"/issues/{key.rpartition('#')[2]}", f"show {key}", verbatim=True).data
        return issue

    def _issues(self, **query: str) -> list[Json]:
        """Oldest first, so that a new one changes only the last page."""
        purpose = f"list the issues of {self.home}"
        query |= {"state": "all", "sort": "created", "direction": "asc"}
        found = self._api.all("/issues", purpose, None, verbatim=True, **query)
        return [one for one in found if not one.get("pull_request")]


def _comment(marker: str) -> str:
    return f"<!-- countersign-{marker} -->"
