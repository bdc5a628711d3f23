"""Jira Cloud and Data Center: reading an issue to ship it, and telling it of its pull request."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qs, urlsplit

from agents.base import Failure
from bot.integrations.base import Json, Refusal, Ticket, home_of
from bot.integrations.jira.api import ADVICE, AT_GATEWAY, JiraApi

_KEY = re.compile(r"[A-Za-z][A-Za-z0-9_]+-[0-9]+")
_NEEDED = {"CREATE_ISSUES": "Create Issues", "LINK_ISSUES": "Link Issues"}
_WANTED = {"EDIT_ISSUES": "edit", "TRANSITION_ISSUES": "transition"}


class Jira:
    def __init__(self, url: str, email: str | None, token: str, gateway: str | None = None) -> None:
        self.api = JiraApi(url, email, token, gateway)

    def key_in(self, text: str) -> str | None:
        """The key, if the text is one, or is a link to an issue on this site."""
        text = text.strip()
        if _KEY.fullmatch(text):
            return text.upper()
        # An earlier release gave links at the gateway, if that was JIRA_URL.
        ours = self.api.api_url() if AT_GATEWAY.match(text) else self.api.site()
        if not re.fullmatch(rf"(?i)https?://{re.escape(ours.partition('://')[2])}/\S*", text):
            return None
        link = urlsplit(text)
        named = parse_qs(link.query).get("selectedIssue", []) + re.findall(r"/browse/([^/]+)/?$", link.path)
        return next((key.upper() for key in named if _KEY.fullmatch(key)), None)

    def ticket(self, key: str) -> Ticket:
        issue = self._issue(key, "summary,description,issuelinks,parent,subtasks")
        key, fields = issue["key"], issue["fields"]
        return Ticket(
            key=key,
            url=f"{self.api.site()}/browse/{key}",
            title=fields["summary"],
            description=fields.get("description") or "",
            comments=tuple(_comment(one) for one in self._comments(key)),
            linked=tuple(_linked(relation, other, home_of(key)) for relation, other in _relatives(fields)),
        )

    def link(self, key: str, url: str, title: str) -> None:
        """Jira keeps one link for each globalId, so linking again only brings the title up to date."""
        key = self._issue(key, "status")["key"]
        link = {"globalId": url, "object": {"url": url, "title": title[:255]}}
        self.api.send("POST", f"issue/{key}/remotelink", f"add a link to {key}", link)

    def transition(self, key: str, name: str) -> None:
        """`name` is a transition's or a status's. Only a status can be recognised once the issue is there."""
        issue, wanted = self._issue(key, "status"), name.strip().casefold()
        key, status = issue["key"], issue["fields"]["status"]["name"]
        if status.casefold() == wanted:
            return
        offered = self.api.get(f"issue/{key}/transitions", f"list the transitions of {key}")["transitions"]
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
            self.api.send("POST", f"issue/{key}/transitions", purpose, {"transition": move})

    def check(self, project: str) -> str:
        account = self.api.get("myself", "say whose token this is")["displayName"]
        purpose, asked = f"show project {project}", ",".join(_NEEDED | _WANTED)
        name = self.api.get(f"project/{project}", purpose)["name"]
        rights = self.api.get("mypermissions", purpose, projectKey=project, permissions=asked)
        granted = {right for right, answer in rights["permissions"].items() if answer["havePermission"]}
        if lacking := [title for right, title in _NEEDED.items() if right not in granted]:
            raise Failure(
                f"{account} lacks the {' and '.join(lacking)} permission in {project}. {ADVICE[403]}"
            )
        if AT_GATEWAY.fullmatch(self.api.api_url()):
            self._require_scope_to_write()
        self.api.site()
        barred = " or ".join(verb for right, verb in _WANTED.items() if right not in granted)
        limit = f", but may not {barred} issues" if barred else ""
        return f"{account} in {project} ({name}){limit}"

    def _require_scope_to_write(self) -> None:
        """The gateway checks the scope first, and Jira then refuses an empty issue as invalid."""
        try:
            self.api.send("POST", "issue", "create issues", {"fields": {}})
        except Refusal as refusal:
            if refusal.status != 400:
                raise

    def _issue(self, key: str, fields: str) -> Json:
        if not _KEY.fullmatch(key):
            raise Failure(f"{key!r} is not a Jira key, such as TASK-1234.")
        issue: Json = self.api.get(f"issue/{key}", f"show {key}", fields=fields)
        # Jira answers for a moved issue's old key as if nothing had happened.
        if home_of(issue["key"]) != home_of(key):
            raise Failure(f"{key} has moved to another Jira project, as {issue['key']}. Ship it from there.")
        return issue

    def _comments(self, key: str) -> list[Json]:
        """The issue's own comment field can be cut short, or absent."""
        comments: list[Json] = []
        path, purpose = f"issue/{key}/comment", f"show the comments on {key}"
        while True:
            page = self.api.get(path, purpose, startAt=len(comments), maxResults=100, orderBy="created")
            comments += page["comments"]
            if not page["comments"] or len(comments) >= page["total"]:
                return comments


def _comment(comment: Json) -> str:
    author = (comment.get("author") or {}).get("displayName", "Anonymous")
    # The token's account may be in a role that the channel's members are not in.
    return f"{author}: {'(a restricted comment, left out)' if comment.get('visibility') else comment['body']}"


def _relatives(fields: Json) -> Iterator[tuple[str, Json]]:
    if fields.get("parent"):
        yield "has parent", fields["parent"]
    for subtask in fields.get("subtasks") or ():
        yield "has subtask", subtask
    for link in fields.get("issuelinks") or ():
        direction = "outward" if "outwardIssue" in link else "inward"
        yield link["type"][direction], link[f"{direction}Issue"]


def _linked(relation: str, issue: Json, project: str) -> str:
    if home_of(issue["key"]) != project:
        return f"{relation} {issue['key']}"
    return f"{relation} {issue['key']} ({issue['fields']['status']['name']}): {issue['fields']['summary']}"
