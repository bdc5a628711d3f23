"""One Jira project as a tracker.

The library's helpers for create metadata and search each raise on Cloud or on Data Center, so this asks for
the paths themselves.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

from agents.base import Failure
from agents.interfaces.memory import Placed
from agents.interfaces.tracker import MOVED, NOT_FOUND, Issue, dropped
from agents.records import Option
from agents.records.ticket import Ticket
from agents.records.ticket_fields import LABELS, Form
from bot.integrations.errors import Refusal
from bot.integrations.http import Json
from bot.integrations.jira import bodies, replies
from bot.integrations.jira.api import ADVICE, AT_GATEWAY, PAGE, JiraApi
from bot.integrations.jira.people import People
from bot.integrations.passes import Pass
from bot.integrations.ticket_text import WIKI, summary
from bot.integrations.tracker import Changes, Comment, FullIssue, home_of
from bot.settings import Project, Settings

_INTERNAL = {"key": "sd.public.comment", "value": {"internal": True}}
"""Keeps a comment from the customers of a service desk. Other projects ignore it."""
_KEY = re.compile(r"[A-Za-z][A-Za-z0-9_]+-[0-9]+")
_NEEDED = {"CREATE_ISSUES": "Create Issues", "LINK_ISSUES": "Link Issues"}
_WANTED = {"EDIT_ISSUES": "edit", "TRANSITION_ISSUES": "transition", "ADD_COMMENTS": "comment on"}


def key_in_link(url: str) -> str | None:
    """Return TASK-12 for the address of that issue, or of a board on which it is selected."""
    found = re.fullmatch(r"https?://\S+[?&]selectedIssue=(\w+-\d+)\S*", url) or re.fullmatch(
        r"https?://\S+/browse/(\w+-\d+)/?(?:[?#]\S*)?", url
    )
    return found[1] if found else None


class JiraTracker:
    def __init__(
        self, api: JiraApi, project: str, accounts: Mapping[str, str] = {}, on_pull: str | None = None
    ) -> None:
        """`on_pull` is the transition or status for an issue that gets a pull request."""
        self._api, self.home, self._accounts, self._on_pull = api, project, accounts, on_pull
        self._people = People(api, project)

    @classmethod
    def connect(cls, settings: Settings, project: Project, home: str) -> Self:
        return cls(JiraApi.connect(settings), home, project.accounts, project.jira_transition)

    def forms(self) -> list[Form]:
        path = f"issue/createmeta/{self.home}/issuetypes"
        types = [one for one in self._listed(path, "issueTypes") if not one.get("subtask")]
        if not types:
            raise Failure(
                f"Jira offers no issue type in {self.home}. Ask a Jira administrator to give the token's "
                "account the Create Issues permission."
            )
        return [replies.form(one, self._listed(f"{path}/{one['id']}", "fields"), self.home) for one in types]

    def people(self) -> list[Option]:
        return self._people.listed()

    def account(self, user: str, name: str) -> str | None:
        return self._accounts.get(user) or self._people.account_named(name)

    def require_reachable(self) -> None:
        self._api.get(f"project/{self.home}", f"show project {self.home}")

    def create(self, ticket: Ticket, marker: str) -> str:
        body, purpose = (
            bodies.to_create(ticket, _label(marker), self._people),
            f"create an issue in {self.home}",
        )
        self._api.site()  # A failure to find it afterwards would pass for a failure to create the issue.
        return self._url(self._api.send("POST", "issue", purpose, body, bodies.names(ticket))["key"])

    def find(self, marker: str) -> str | None:
        """Search every project, since a rule may have moved it at once."""
        found = self._search(f'labels = "{_label(marker)}" ORDER BY created ASC')
        return next((self._url(issue["key"]) for issue in found), None)

    def update(self, key: str, ticket: Ticket) -> str:
        wanted = f"description,{LABELS},{ticket.form.parent_as}"
        issue = self._api.get(f"issue/{key}", f"show {key}", verbatim=True, fields=wanted)
        if home_of(issue["key"]) != self.home:
            raise Failure(f"{key} has moved to another Jira project, as {issue['key']}. Change it there.")
        body = bodies.to_update(ticket, issue["fields"], self._people)
        self._api.send("PUT", f"issue/{key}", f"update {key}", body, bodies.names(ticket))
        return self._url(key)

    def changes(self, cursor: str | None) -> Changes:
        place = Pass.read(cursor)
        try:
            page = self._page(_changes_query(self.home, place), replies.ISSUE_FIELDS)
        except Refusal as refusal:
            if not (place.after and refusal.status == 400):
                raise
            page = {"issues": []}
        issues = [self._read(one) for one in page["issues"]]
        if place.after and place.after not in (one.key for one in issues):
            # Jira can't compare keys with that of an issue that has gone, so the pass begins again.
            return Changes((), place.at(None), more=True)
        more = bool(page.get("nextPageToken")) or len(issues) < page.get("total", 0)
        if not more:
            return Changes(issues, place.next_pass(), more=False)
        return Changes(issues, place.at(issues[-1].key if issues else None), more=True)

    def comment(self, key: str, comment: Comment, marker: str) -> str:
        key = self._issue(key, "status")["key"]
        url, body = self._url(key), {"body": WIKI.comment(comment, marker), "properties": [_INTERNAL]}
        return _comment_url(url, self._api.send("POST", f"issue/{key}/comment", f"comment on {key}", body))

    def find_comment(self, key: str, marker: str) -> str | None:
        ours = (one for one in self._comments(key) if WIKI.signature(marker) in one["body"])
        return next((_comment_url(self._url(key), one) for one in ours), None)

    def link(self, key: str, url: str, title: str) -> None:
        """Jira keeps one link for each globalId, so linking again only brings the title up to date."""
        key = self._issue(key, "status")["key"]
        link = {"globalId": url, "object": {"url": url, "title": summary(title)}}
        self._api.send("POST", f"issue/{key}/remotelink", f"add a link to {key}", link)

    def progress(self, places: Sequence[Placed]) -> Iterator[Placed]:
        for start in range(0, len(places), PAGE):
            batch = places[start : start + PAGE]
            found = {issue["key"]: issue for issue in self._by_key([place.key for place in batch])}
            for place in batch:
                if place.key in found or not dropped(place):
                    seen = self._status(place, found.get(place.key))
                    # An earlier release stored links at the gateway, which people can't open.
                    yield (
                        replace(seen, url=self._url(place.key)) if AT_GATEWAY.match(place.url or "") else seen
                    )

    def key_in(self, text: str) -> str | None:
        text = text.strip()
        if _KEY.fullmatch(text):
            return text.upper()
        # An earlier release gave links at the gateway, if that was JIRA_URL.
        ours = self._api.api_url() if AT_GATEWAY.match(text) else self._api.site()
        if not re.fullmatch(rf"(?i)https?://{re.escape(ours.partition('://')[2])}/\S*", text):
            return None
        link = urlsplit(text)
        named = parse_qs(link.query).get("selectedIssue", []) + re.findall(r"/browse/([^/]+)/?$", link.path)
        return next((key.upper() for key in named if _KEY.fullmatch(key)), None)

    def issue(self, key: str) -> Issue | None:
        try:
            issue = self._wherever(key, replies.ISSUE_FIELDS)
        except Refusal as refusal:
            if refusal.status not in (404, 410):
                raise
            return None
        return self._read(issue) if home_of(issue["key"]) == home_of(key) else None

    def full_issue(self, key: str) -> FullIssue:
        issue = self._issue(key, "summary,description,issuelinks,parent,subtasks,security")
        key, fields = issue["key"], issue["fields"]
        if fields.get("security"):
            raise Failure(
                f"Only some people may see {key}. Describe the change in words that anyone here may read."
            )
        return FullIssue(
            key=key,
            url=self._url(key),
            title=fields["summary"],
            description=fields.get("description") or "",
            comments=tuple(map(replies.comment_line, self._comments(key))),
            linked=replies.linked_lines(issue),
        )

    def link_pull(self, key: str, url: str, title: str) -> None:
        self.link(key, url, title)
        if self._on_pull:
            self.transition(key, self._on_pull)

    def transition(self, key: str, name: str) -> None:
        """Move an issue by a transition's or a status's name. Only a status is recognised once reached."""
        issue, wanted = self._issue(key, "status"), name.strip().casefold()
        key, status = issue["key"], issue["fields"]["status"]["name"]
        if status.casefold() == wanted:
            return
        offered = self._api.get(f"issue/{key}/transitions", f"list the transitions of {key}")["transitions"]
        matches = [one for one in offered if one["name"].casefold() == wanted]
        matches += [one for one in offered if one["to"]["name"].casefold() == wanted]
        if not matches:
            choices = ", ".join(f"{one['name']} (to {one['to']['name']})" for one in offered) or "nothing"
            raise Failure(
                f'{key} is in {status}, from where Jira has no "{name}". It offers {choices}. '
                "Move the issue by hand, or set jira_transition in countersign.toml to a status."
            )
        if matches[0]["to"]["name"] != status:
            purpose, move = f"move {key} to {matches[0]['to']['name']}", {"id": matches[0]["id"]}
            self._api.send("POST", f"issue/{key}/transitions", purpose, {"transition": move})

    def check(self) -> str:
        project = self.home
        account = self._api.get("myself", "say whose token this is")["displayName"]
        purpose, asked = f"show project {project}", ",".join(_NEEDED | _WANTED)
        name = self._api.get(f"project/{project}", purpose)["name"]
        rights = self._api.get("mypermissions", purpose, projectKey=project, permissions=asked)
        granted = {right for right, answer in rights["permissions"].items() if answer["havePermission"]}
        if lacking := [title for right, title in _NEEDED.items() if right not in granted]:
            raise Failure(
                f"{account} lacks the {' and '.join(lacking)} permission in {project}. {ADVICE[403]}"
            )
        if AT_GATEWAY.fullmatch(self._api.api_url()):
            self._require_scope_to_write()
        self._api.site()
        barred = " or ".join(verb for right, verb in _WANTED.items() if right not in granted)
        limit = f", but may not {barred} issues" if barred else ""
        return f"{account} in {project} ({name}){limit}"

    def limits(self) -> list[str]:
        if not (unlabelled := [form.type.name for form in self.forms() if form.type and not form.labelled]):
            return []
        return [
            f"Add Labels to the create screen of {', '.join(unlabelled)}. "
            "Without it, a person must settle any filing whose answer is lost."
        ]

    def _require_scope_to_write(self) -> None:
        """Try an empty issue. The gateway checks the scope first, and Jira then refuses it as invalid."""
        try:
            self._api.probe("issue", "create issues")
        except Refusal as refusal:
            if refusal.status != 400:
                raise

    def _issue(self, key: str, fields: str) -> Json:
        issue = self._wherever(key, fields)
        if home_of(issue["key"]) != home_of(key):
            raise Failure(f"{key} has moved to another Jira project, as {issue['key']}. Use it from there.")
        return issue

    def _wherever(self, key: str, fields: str) -> Json:
        """Return an issue even if it has moved. Jira answers for its old key as if nothing had happened."""
        if not _KEY.fullmatch(key):
            raise Failure(f"{key!r} is not a Jira key, such as TASK-1234.")
        issue: Json = self._api.get(f"issue/{key}", f"show {key}", fields=fields)
        return issue

    def _read(self, issue: Json) -> Issue:
        return replies.issue(issue, self._url(issue["key"]))

    def _comments(self, key: str) -> list[Json]:
        """Page through the comments, as the issue's own comment field can be cut short, or absent."""
        comments: list[Json] = []
        path, purpose = f"issue/{key}/comment", f"show the comments on {key}"
        while True:
            page = self._api.get(path, purpose, startAt=len(comments), maxResults=100, orderBy="created")
            comments += page["comments"]
            if not page["comments"] or len(comments) >= page["total"]:
                return comments

    def _status(self, place: Placed, issue: Json | None) -> Placed:
        """Return an issue's status. One that the search left out is too new for it, has moved, or is gone."""
        try:
            issue = issue or self._api.get(
                f"issue/{place.key}", f"show {place.key}", fields=replies.STATUS_FIELDS
            )
        except Refusal as refusal:
            if refusal.status not in (403, 404):
                raise
            return Placed(place.key, place.url, NOT_FOUND)
        if issue["key"] != place.key:
            return Placed(place.key, place.url, f"{MOVED} {issue['key']}")
        return Placed(place.key, place.url, *replies.progress(issue["fields"]))

    def _by_key(self, keys: list[str]) -> list[Json]:
        """Search for these issues. Jira may refuse a whole query for a key that is gone, and says which."""
        while keys:
            listed = ", ".join(f'"{key}"' for key in keys)
            try:
                return list(self._search(f'project = "{self.home}" AND key in ({listed})'))
            except Refusal as refusal:
                gone = set(re.findall(r"\w+-\d+", str(refusal))).intersection(keys)
                if refusal.status != 400 or not gone:
                    raise
                keys = [key for key in keys if key not in gone]
        return []

    def _search(self, jql: str) -> Iterator[Json]:
        seen = 0
        place: Json = {}
        while True:
            page = self._page(jql, replies.STATUS_FIELDS, **place)
            yield from page["issues"]
            seen += len(page["issues"])
            if page.get("nextPageToken"):
                place = {"nextPageToken": page["nextPageToken"]}
            elif page["issues"] and seen < page.get("total", 0):
                place = {"startAt": seen}
            else:
                return

    def _page(self, jql: str, fields: str, **place: Any) -> Json:
        path = "search/jql" if self._api.cloud else "search"
        page: Json = self._api.get(
            path, f"search {self.home}", jql=jql, fields=fields, maxResults=PAGE, **place
        )
        return page

    def _listed(self, path: str, in_cloud: str) -> list[Json]:
        return list(self._api.each(path, f"say what an issue in {self.home} needs", in_cloud))

    def _url(self, key: str) -> str:
        return f"{self._api.site()}/browse/{key}"


def _changes_query(project: str, place: Pass) -> str:
    # A bare number is milliseconds since 1970. A written date would be read in the account's time zone.
    changed = f"updated >= {int(place.since * 1000)}"
    clauses = [
        f'project = "{project}"',
        f"(statusCategory != Done OR {changed})" if place.all_open else changed,
        *([f'key >= "{place.after}"'] if place.after else []),
    ]
    return f"{' AND '.join(clauses)} ORDER BY key ASC"


def _comment_url(issue_url: str, comment: Json) -> str:
    return f"{issue_url}?focusedCommentId={comment['id']}"


def _label(marker: str) -> str:
    return f"countersign-{marker}"
