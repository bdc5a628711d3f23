"""A stand-in for Jira Cloud or Data Center on loopback, which refuses what the real ones refuse.

with JiraStandIn() as site:
    site.add_issue("TASK-1", "Export invoices", comments=[("Dana", "As CSV.")])
    Jira(site.url, site.email, site.token).ticket("TASK-1")
"""

import base64
from dataclasses import dataclass, field

from tests.services.loopback import Loopback, Response, route

API = "/rest/api/2"
ISSUE = API + "/issue/([^/]+)"
COMMENTS_A_PAGE = 50
LINK_TYPES = [("Blocks", "blocks", "is blocked by"), ("Relates", "relates to", "relates to")]


@dataclass(frozen=True)
class Transition:
    id: str
    name: str
    to: str
    sources: tuple
    needs: str | None = None
    """A field that its screen requires."""


WORKFLOW = (
    Transition("11", "Start work", "In Progress", ("To Do", "In Review")),
    Transition("21", "Send to review", "In Review", ("To Do", "In Progress")),
    Transition("31", "Finish", "Done", ("In Review",), needs="resolution"),
    Transition("41", "Reset", "To Do", ("To Do", "In Progress", "In Review", "Done")),
)


@dataclass
class Issue:
    key: str
    summary: str
    description: str | None
    comments: list
    links: list
    status: str
    remote_links: list = field(default_factory=list)
    """As they were posted: {"globalId", "object": {"url", "title"}}."""


class JiraStandIn(Loopback):
    """Data Center is served under a context path, as it often is."""

    def __init__(self, cloud=True):
        super().__init__("" if cloud else "/jira")
        self.cloud = cloud
        self.email = "bot@example.com" if cloud else None
        self.token = "dummy-jira-token"
        self.issues = {}
        self.permissions = {"LINK_ISSUES", "TRANSITION_ISSUES"}

    def add_issue(self, key, summary, description=None, comments=(), links=(), status="To Do"):
        """A comment is (author, text), with a role as well if it is restricted.

        A link is (relation, key): "parent", "subtask", "blocks", "is blocked by" or "relates to".
        """
        self.issues[key] = Issue(key, summary, description, list(comments), list(links), status)
        return self.issues[key]

    def move(self, key, new_key):
        """The old key goes on working."""
        self.issues[new_key] = self.issues[key]
        self.issues[key].key = new_key

    def _error(self, status, message, headers=None):
        return Response(status, {"errorMessages": [message], "errors": {}}, headers or {})

    def _admit(self, request):
        basic = base64.b64encode(f"{self.email}:{self.token}".encode()).decode()
        if request.headers["Authorization"] != (f"Basic {basic}" if self.cloud else f"Bearer {self.token}"):
            failed = {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"}
            if self.cloud and request.route != "myself":
                raise self._error(
                    404, "Issue does not exist or you do not have permission to see it.", failed
                )
            raise Response(401, b"<html><title>Unauthorized (401)</title></html>", failed)
        if request.body and request.headers.get_content_type() != "application/json":
            raise Response(415)

    def _find(self, key):
        if key.upper() not in self.issues:
            raise self._error(404, "Issue does not exist or you do not have permission to see it.")
        return self.issues[key.upper()]

    @route("GET", API + "/myself")
    def _myself(self, request):
        return {"displayName": "Countersign", "accountId" if self.cloud else "name": "countersign"}

    @route("GET", API + "/project/([^/]+)")
    def _project(self, request, key):
        if not any(issue.startswith(f"{key}-") for issue in self.issues):
            raise self._error(404, f"No project could be found with key '{key}'.")
        return {"key": key, "name": key.title()}

    @route("GET", API + "/mypermissions")
    def _permissions(self, request):
        if self.cloud and "permissions" not in request.query:
            raise self._error(400, "The 'permissions' query parameter is required.")
        rights = ("LINK_ISSUES", "TRANSITION_ISSUES")
        return {"permissions": {right: {"havePermission": right in self.permissions} for right in rights}}

    @route("GET", ISSUE)
    def _issue(self, request, key):
        issue = self._find(key)
        related = [(relation, _brief(self.issues[other])) for relation, other in issue.links]
        fields = {
            **_brief(issue)["fields"],
            "description": issue.description,
            "comment": _comment_page(issue, 0, COMMENTS_A_PAGE),
            "subtasks": [other for relation, other in related if relation == "subtask"],
            "issuelinks": [_link(*one) for one in related if one[0] not in ("parent", "subtask")],
        }
        fields.update(one for one in related if one[0] == "parent")
        wanted = request.query["fields"].split(",") if "fields" in request.query else fields
        return {"key": issue.key, "fields": {name: fields[name] for name in wanted if name in fields}}

    @route("GET", ISSUE + "/comment")
    def _comments(self, request, key):
        size = min(int(request.query.get("maxResults", COMMENTS_A_PAGE)), COMMENTS_A_PAGE)
        return _comment_page(self._find(key), int(request.query.get("startAt", 0)), size)

    @route("POST", ISSUE + "/remotelink")
    def _add_link(self, request, key):
        links, link = self._find(key).remote_links, request.json
        if "LINK_ISSUES" not in self.permissions:
            raise self._error(403, f"No Link Issue Permission for issue '{key}'.")
        for name in ("url", "title"):
            if not 0 < len(link["object"].get(name, "")) <= 255:
                raise _invalid(name, f"'{name}' is required, and cannot exceed 255 characters.")
        for index, earlier in enumerate(links):
            if "globalId" in link and earlier.get("globalId") == link["globalId"]:
                links[index] = link
                return {"id": index + 1}
        links.append(link)
        return Response(201, {"id": len(links)})

    @route("GET", ISSUE + "/transitions")
    def _transitions(self, request, key):
        offered = self._offered(self._find(key))
        return {"transitions": [{"id": one.id, "name": one.name, "to": {"name": one.to}} for one in offered]}

    @route("POST", ISSUE + "/transitions")
    def _transition(self, request, key):
        issue, wanted = self._find(key), str(request.json["transition"]["id"])
        chosen = next((one for one in self._offered(issue) if one.id == wanted), None)
        if chosen is None:
            raise self._error(400, f"Transition id '{wanted}' is not valid for this issue.")
        if chosen.needs and chosen.needs not in request.json.get("fields", {}):
            raise _invalid(chosen.needs, f"{chosen.needs.title()} is required.")
        issue.status = chosen.to
        return Response(204)

    def _offered(self, issue):
        allowed = "TRANSITION_ISSUES" in self.permissions
        return [one for one in WORKFLOW if allowed and issue.status in one.sources]


def _invalid(name, message):
    return Response(400, {"errorMessages": [], "errors": {name: message}})


def _brief(issue):
    return {"key": issue.key, "fields": {"summary": issue.summary, "status": {"name": issue.status}}}


def _link(relation, other):
    name, outward, inward = next(kind for kind in LINK_TYPES if relation in kind[1:])
    side = "outwardIssue" if relation == outward else "inwardIssue"
    return {"type": {"name": name, "outward": outward, "inward": inward}, side: other}


def _comment_page(issue, start, size):
    comments = [_comment(*one) for one in issue.comments[start : start + size]]
    return {"comments": comments, "startAt": start, "maxResults": size, "total": len(issue.comments)}


def _comment(author, text, role=None):
    return {
        "body": text,
        **({"author": {"displayName": author}} if author else {}),
        **({"visibility": {"type": "role", "value": role}} if role else {}),
    }
