"""Jira Cloud and Data Center, through version 2 of the REST API, which both have."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlsplit

from agents.base import Failure
from bot.services.tickets import Ticket, Unconfirmed, address, credential, host, quoted

if TYPE_CHECKING:
    from jira import JIRA, JIRAError
    from requests import Response

TIMEOUT = 15

Json = dict[str, Any]

_KEY = re.compile(r"[A-Za-z][A-Za-z0-9_]+-[0-9]+")
_ADVICE = {
    401: "Check JIRA_TOKEN. Jira Cloud needs JIRA_EMAIL too, and Data Center needs it unset.",
    403: "Ask a Jira administrator to give the token's account that permission.",
    404: "Check the key and JIRA_URL, and that the token's account may browse the project.",
    429: "Try again in a minute.",
}


class Jira:
    def __init__(self, url: str, email: str | None, token: str) -> None:
        self._url = address(url, "JIRA_URL")
        self._email = (email or "").strip()
        self._token = credential(token, "JIRA_TOKEN")

    def key_in(self, text: str) -> str | None:
        """The key, if the text is one, or is a link to an issue on this site."""
        text = text.strip()
        if _KEY.fullmatch(text):
            return text.upper()
        if not re.fullmatch(rf"(?i)https?://{re.escape(self._url.partition('://')[2])}/\S*", text):
            return None
        link = urlsplit(text)
        named = parse_qs(link.query).get("selectedIssue", []) + re.findall(r"/browse/([^/]+)/?$", link.path)
        return next((key.upper() for key in named if _KEY.fullmatch(key)), None)

    def ticket(self, key: str) -> Ticket:
        issue = self._issue(key, "summary,description,issuelinks,parent,subtasks")
        key, fields = issue["key"], issue["fields"]
        return Ticket(
            key=key,
            url=f"{self._url}/browse/{key}",
            title=fields["summary"],
            description=fields.get("description") or "",
            comments=tuple(_comment(one) for one in self._comments(key)),
            linked=tuple(_linked(relation, other, _project(key)) for relation, other in _relatives(fields)),
        )

    def link(self, key: str, url: str, title: str) -> None:
        """Jira keeps one link for each globalId, so linking again only brings the title up to date."""
        key = self._issue(key, "status")["key"]
        link = {"globalId": url, "object": {"url": url, "title": title[:255]}}
        with self._client(f"add a link to {key}", writing=True) as jira:
            # `add_remote_link` would first ask for the application links, which only administrators may see.
            jira._session.post(jira._get_url(f"issue/{key}/remotelink"), data=json.dumps(link))

    def transition(self, key: str, name: str) -> None:
        """`name` is a transition's or a status's. Only a status can be recognised once the issue is there."""
        issue, wanted = self._issue(key, "status"), name.strip().casefold()
        key, status = issue["key"], issue["fields"]["status"]["name"]
        if status.casefold() == wanted:
            return
        with self._client(f"list the transitions of {key}") as jira:
            offered = jira.transitions(key)
        matches = [one for one in offered if one["name"].casefold() == wanted]
        matches += [one for one in offered if one["to"]["name"].casefold() == wanted]
        if not matches:
            choices = ", ".join(f"{one['name']} (to {one['to']['name']})" for one in offered) or "nothing"
            raise Failure(
                f'{key} is in {status}, from where Jira has no "{name}". It offers {choices}. '
                "Move the issue by hand, or set jira_transition in countersign.toml to a status."
            )
        if matches[0]["to"]["name"] != status:
            with self._client(f"move {key} to {matches[0]['to']['name']}", writing=True) as jira:
                jira.transition_issue(key, matches[0]["id"])

    def check(self, project: str) -> str:
        with self._client("say whose token this is") as jira:
            account = jira.myself()["displayName"]
        with self._client(f"show project {project}") as jira:
            name = jira.project(project).raw["name"]
            rights = jira.my_permissions(projectKey=project, permissions="LINK_ISSUES,TRANSITION_ISSUES")
        granted = {right for right, answer in rights["permissions"].items() if answer["havePermission"]}
        if "LINK_ISSUES" not in granted:
            raise Failure(f"{account} lacks the Link Issues permission in {project}. {_ADVICE[403]}")
        limit = "" if "TRANSITION_ISSUES" in granted else ", but may not transition issues"
        return f"{account} in {project} ({name}){limit}"

    def _issue(self, key: str, fields: str) -> Json:
        if not _KEY.fullmatch(key):
            raise Failure(f"{key!r} is not a Jira key, such as TASK-1234.")
        with self._client(f"show {key}") as jira:
            issue: Json = jira.issue(key, fields=fields).raw
        # Jira answers for a moved issue's old key as if nothing had happened.
        if _project(issue["key"]) != _project(key):
            raise Failure(f"{key} has moved to another Jira project, as {issue['key']}. Ship it from there.")
        return issue

    def _comments(self, key: str) -> list[Json]:
        """The issue's own comment field can be cut short, or absent."""
        comments: list[Json] = []
        with self._client(f"show the comments on {key}") as jira:
            while True:
                # `JIRA.comments` drops the total.
                query = {"startAt": len(comments), "maxResults": 100, "orderBy": "created"}
                page = jira._get_json(f"issue/{key}/comment", query)
                comments += page["comments"]
                if not page["comments"] or len(comments) >= page["total"]:
                    return comments

    @contextmanager
    def _client(self, purpose: str, writing: bool = False) -> Iterator["JIRA"]:
        from jira import JIRA, JIRAError
        from requests import RequestException, TooManyRedirects

        jira = JIRA(
            self._url,
            basic_auth=(self._email, self._token) if self._email else None,
            token_auth=None if self._email else self._token,
            get_server_info=False,
            max_retries=0,
            timeout=TIMEOUT,
        )
        # A redirect would turn a POST into a GET that seems to succeed, and would bring in ~/.netrc.
        jira._session.max_redirects = 0
        jira._session.hooks["response"].append(_insist_on_json)
        unanswered = Unconfirmed if writing else Failure
        try:
            with closing(jira):
                yield jira
        except TooManyRedirects:
            raise Failure(
                f"Jira redirected a request to {purpose}. Set JIRA_URL to the site's present address, "
                "and check that no sign-in page stands before its API."
            ) from None
        except JIRAError as error:
            status = error.status_code or 500
            said = f"({status}): {self._reason(error)}"
            if status >= 500:
                raise unanswered(f"Jira failed to {purpose} {said}. Try again later.") from None
            # Cloud takes a bad token for an anonymous visitor, who is told that nothing exists.
            login = "" if error.response is None else error.response.headers.get("X-Seraph-LoginReason", "")
            advice = _ADVICE.get(401 if "FAILED" in login else status, "Put that right in Jira, then retry.")
            raise Failure(f"Jira refused to {purpose} {said}. {advice}") from None
        except RequestException as error:
            raise unanswered(
                f"No usable answer came from {host(self._url)} when asked to {purpose} "
                f"({type(error).__name__}). Check JIRA_URL and the network."
            ) from None

    def _reason(self, error: "JIRAError") -> str:
        if not error.text or error.text.lstrip().startswith("<"):
            return "no reason given"
        basic = base64.b64encode(f"{self._email}:{self._token}".encode()).decode()
        return quoted(error.text, basic, self._token)


def _insist_on_json(response: "Response", **_: object) -> None:
    """A sign-in page can come with status 200, and the library would log all of it."""
    if response.status_code in (200, 201):
        response.json()


def _project(key: str) -> str:
    return key.rpartition("-")[0].upper()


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
    if _project(issue["key"]) != project:
        return f"{relation} {issue['key']}"
    return f"{relation} {issue['key']} ({issue['fields']['status']['name']}): {issue['fields']['summary']}"
