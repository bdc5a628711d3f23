"""A stand-in for Jira Cloud or Data Center on loopback, which refuses what the real ones refuse.

with JiraStandIn() as site:
    site.add_issue("TASK-1", "Export invoices", comments=[("Dana", "As CSV.")])
    JiraTracker(JiraApi(site.url, site.email, site.token), "TASK").full_issue("TASK-1")

Project TASK is always there. `screens` and `users` say what it offers, and after `lag()` its search is
behind until `index()`. Data Center's is too, as a cluster's index can be. Once `scopes` is set, the
token works only at `gateway_url`. Setting an issue's attribute marks it as updated, and `seed` adds many.
"""

import base64
import datetime as dt
import re
import time
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import count

from tests.support.standins.jira_screens import ALWAYS, EPIC_LINK, usual_screens
from tests.support.standins.loopback import Loopback, Response, route

API = "/rest/api/2"
ISSUE = API + "/issue/([^/]+)"
COMMENTS_A_PAGE = 50
ISSUES_A_PAGE = 50
_SITES = count()
"""Each has its own token, as a port may be used again and the bot remembers where a token works."""
METADATA_A_PAGE = 4
"""Jira may give fewer than were asked for."""
RIGHTS = ("CREATE_ISSUES", "EDIT_ISSUES", "LINK_ISSUES", "TRANSITION_ISSUES", "ADD_COMMENTS")
SCOPES = ("read:jira-work", "write:jira-work", "read:jira-user")
CLOUD_ID = "11111111-2222-3333-4444-555555555555"
GATEWAY = f"/ex/jira/{CLOUD_ID}"
CATEGORIES = {"To Do": "new", "Done": "done", "Won't Do": "done"}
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
    type: str = "Task"
    resolution: str | None = None
    fields: dict = field(default_factory=dict)
    """The rest, by id, as a person would see them: {"priority": "High", "labels": ["a"]}."""
    security: str | None = None
    """Its security level. The token's account is in every level but "Hidden"."""
    updated: float = field(default_factory=time.time)

    def __setattr__(self, name, value):
        self.__dict__.update({"updated": time.time(), name: value})

    @property
    def number(self):
        return int(self.key.rpartition("-")[2])


class JiraStandIn(Loopback):
    """Data Center is served under a context path, as it often is."""

    def __init__(self, cloud=True):
        super().__init__("" if cloud else "/jira")
        self.cloud = cloud
        self.email = "bot@example.com" if cloud else None
        self.token = f"dummy-jira-token-{next(_SITES)}"
        self.scopes = None
        self.issues = {}
        self.permissions = {*RIGHTS, "BROWSE_USERS"}
        self.screens = usual_screens(cloud)
        self.users = {}
        """Those who can be assigned issues: from their account to their name."""
        self.page_size = ISSUES_A_PAGE
        self._indexed = None
        self._numbers = {}

    @property
    def gateway_url(self):
        return self.origin + GATEWAY

    def add_field(self, field, types=None):
        for name in types or self.screens:
            self.screens[name][field.id] = field

    def remove_field(self, id):
        for screen in self.screens.values():
            del screen[id]

    def lag(self):
        """From now on, searches see the issues as they are at this moment."""
        self._indexed = deepcopy(self.issues)

    def index(self):
        self._indexed = None

    def limit(self, route, seconds, times=1):
        headers = {"Retry-After": str(seconds), "RateLimit-Reason": "jira-burst-based"}
        self.fail(route, self._error(429, "Rate limit exceeded.", headers), times)

    def add_issue(self, key, summary, description=None, comments=(), links=(), status="To Do", **rest):
        """A comment is (author, text), with a role as well if it is restricted.

        A link is (relation, key): "parent", "subtask", "blocks", "is blocked by" or "relates to".
        `rest` are any other fields of Issue.
        """
        self.issues[key] = Issue(key, summary, description, list(comments), list(links), status, **rest)
        return self.issues[key]

    def seed(self, texts, project="TASK", apart=60):
        """Add an open issue for each (title, description), changed `apart` seconds apart until a day ago."""
        texts, first = list(texts), self._next_number(project)
        start = time.time() - 86_400 - apart * len(texts)
        return [
            self.add_issue(f"{project}-{first + n}", *text, updated=start + apart * n)
            for n, text in enumerate(texts)
        ]

    def _next_number(self, project):
        taken = [int(key.rpartition("-")[2]) for key in self.issues if key.startswith(f"{project}-")]
        return max([self._numbers.get(project, 0), *taken]) + 1

    def move(self, key, new_key):
        """The old key goes on working."""
        self.issues[new_key] = self.issues[key]
        self.issues[key].key = new_key

    def _error(self, status, message, headers=None):
        return Response(status, {"errorMessages": [message], "errors": {}}, headers or {})

    def _match(self, request):
        return super()._match(replace(request, path=request.path.removeprefix(GATEWAY * self.cloud)))

    def _admit(self, request):
        if request.route == "tenant":
            return
        basic = base64.b64encode(f"{self.email}:{self.token}".encode()).decode()
        known = request.headers["Authorization"] == (
            f"Basic {basic}" if self.cloud else f"Bearer {self.token}"
        )
        if request.path.startswith(GATEWAY):
            about = "user" if request.route in ("myself", "assignable") else "work"
            scope = f"{'read' if request.method == 'GET' else 'write'}:jira-{about}"
            if not (known and scope in (self.scopes or SCOPES)):
                raise Response(
                    401, {"code": 401, "message": "Unauthorized" + "; scope does not match" * known}
                )
        elif not known or self.scopes:
            failed = {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"}
            if self.cloud and request.route == "search":
                raise Response(200, {"issues": [], "isLast": True}, failed)
            if self.cloud and request.route != "myself":
                raise self._error(
                    404, "Issue does not exist or you do not have permission to see it.", failed
                )
            raise Response(401, b"<html><title>Unauthorized (401)</title></html>", failed)
        if request.body and request.headers.get_content_type() != "application/json":
            raise Response(415)

    def _find(self, key):
        if not _visible(self.issues.get(key.upper())):
            raise self._error(404, "Issue does not exist or you do not have permission to see it.")
        return self.issues[key.upper()]

    @route("GET", "/_edge/tenant_info")
    def _tenant(self, request):
        if not self.cloud:
            raise Response(404, b"<html>Not found</html>")
        return {"cloudId": CLOUD_ID}

    @route("GET", API + "/serverInfo")
    def _server_info(self, request):
        return {"baseUrl": self.url, "deploymentType": "Cloud" if self.cloud else "Server"}

    @route("GET", API + "/myself")
    def _myself(self, request):
        return {"displayName": "Countersign", "accountId" if self.cloud else "name": "countersign"}

    @route("GET", API + "/project(/search)?")
    def _projects(self, request, paged):
        keys = sorted({"TASK", *(key.rpartition("-")[0] for key in self.issues)})
        projects = [self._project(request, key) for key in keys]
        if not paged:
            return projects
        if not self.cloud:
            return self._project(request, "search")
        start, size = int(request.query.get("startAt", 0)), min(int(request.query.get("maxResults", 50)), 50)
        page = {"startAt": start, "maxResults": size, "total": len(keys), "isLast": start + size >= len(keys)}
        return page | {"values": projects[start : start + size]}

    @route("GET", API + "/project/([^/]+)")
    def _project(self, request, key):
        if not self._has_project(key):
            raise self._error(404, f"No project could be found with key '{key}'.")
        return {"key": key, "name": key.title()}

    def _has_project(self, key):
        return key == "TASK" or any(issue.startswith(f"{key}-") for issue in self.issues)

    @property
    def _types(self):
        return {str(10_000 + n): name for n, name in enumerate(self.screens)}

    def _metadata(self, request, project, items, in_cloud):
        self._project(request, project)
        items = items if "CREATE_ISSUES" in self.permissions else []
        start = int(request.query.get("startAt", 0))
        page = {"startAt": start, "maxResults": METADATA_A_PAGE, "total": len(items)}
        shown = items[start : start + METADATA_A_PAGE]
        last = start + METADATA_A_PAGE >= len(items)
        return page | ({in_cloud: shown} if self.cloud else {"values": shown, "isLast": last})

    @route("GET", API + "/issue/createmeta/([^/]+)/issuetypes")
    def _issue_types(self, request, project):
        types = [{"id": id, **self._type(name)} for id, name in self._types.items()]
        return self._metadata(request, project, types, "issueTypes")

    @route("GET", API + r"/issue/createmeta/([^/]+)/issuetypes/(\d+)")
    def _issue_fields(self, request, project, type):
        fields = (*ALWAYS, *self.screens[self._types[type]].values())
        return self._metadata(request, project, [field.described() for field in fields], "fields")

    @property
    def _user_id(self):
        return "accountId" if self.cloud else "name"

    @route("GET", API + "/user/assignable/search")
    def _assignable(self, request):
        if "BROWSE_USERS" not in self.permissions:
            raise self._error(403, "You do not have permission to browse users.")
        if "project" not in request.query or ("username" if self.cloud else "query") in request.query:
            raise self._error(400, "Give a project, with 'query' on Cloud and 'username' elsewhere.")
        wanted = request.query.get("query" if self.cloud else "username", "").casefold()
        found = [self._user(id) for id, name in self.users.items() if f" {wanted}" in f" {name}".casefold()]
        return found[: int(request.query.get("maxResults", 50))]

    @route("POST", API + "/issue")
    def _create(self, request):
        sent = request.json["fields"]
        project = sent.pop("project", {}).get("key")
        if not self._has_project(project) or "CREATE_ISSUES" not in self.permissions:
            raise _invalid("project", "valid project is required")
        type = self._type_in(sent, None)
        screen = self.screens[type].values()
        needed = {field.id: None for field in screen if field.required and field.default is None}
        values = {f.id: f.default for f in screen if f.default} | self._read(type, needed | sent)
        number = self._numbers[project] = self._next_number(project)
        issue = self.add_issue(f"{project}-{number}", values.pop("summary"), values.pop("description", None))
        issue.type, issue.fields = type, values
        return Response(201, {"id": str(20_000 + number), "key": issue.key})

    @route("PUT", ISSUE)
    def _edit(self, request, key):
        issue, sent = self._find(key), request.json["fields"]
        if "EDIT_ISSUES" not in self.permissions:
            raise self._error(403, "You do not have permission to edit issues in this project.")
        type = self._type_in(sent, issue.type)
        values = self._read(type, sent) | self._stepped(type, issue, request.json.get("update", {}), sent)
        issue.summary = values.pop("summary", issue.summary)
        issue.description = values.pop("description", issue.description)
        issue.type, issue.fields = type, issue.fields | values
        return Response(204)

    def _stepped(self, type, issue, update, sent):
        """Return the values that an edit's `update` gives. It knows labels, and the removal of a parent."""
        values = {}
        for id, steps in update.items():
            if id in sent or id not in self.screens[type]:
                raise _invalid(id, f"Field '{id}' cannot be set, or appears in both 'fields' and 'update'.")
            if (id, steps) == ("parent", [{"set": {"none": True}}]):
                values[id] = None
            elif id == "labels" and all(step.keys() <= {"add", "remove"} for step in steps):
                labels = [*(issue.fields.get(id) or ()), *(step["add"] for step in steps if "add" in step)]
                values |= self._read(type, {id: [one for one in labels if {"remove": one} not in steps]})
            else:
                raise _invalid(id, "The operation is not supported.")
        return values

    def _type_in(self, sent, present):
        type = self._types.get(sent.pop("issuetype")["id"]) if "issuetype" in sent else present
        if type in (None, "Sub-task"):
            raise _invalid("issuetype", "Specify a valid issue type")
        return type

    def _read(self, type, sent):
        values, errors = {}, {}
        for id, value in sent.items():
            try:
                if id not in self.screens[type]:
                    raise ValueError(f"Field '{id}' cannot be set. It is not on the appropriate screen.")
                values[id] = self.screens[type][id].read(value, self.users, self._user_id)
                if id in ("parent", EPIC_LINK) and value:
                    parent = self.issues.get(values[id])
                    if not (_visible(parent) and parent.type == "Epic" != type):
                        raise ValueError("Given parent does not belong to appropriate hierarchy.")
            except ValueError as error:
                errors[id] = str(error)
        if errors:
            raise Response(400, {"errorMessages": [], "errors": errors})
        return values

    @route("GET", API + "/search")
    def _old_search(self, request):
        if self.cloud:
            raise self._error(410, "The requested API has been removed. Use /rest/api/3/search/jql.")
        start = int(request.query.get("startAt", 0))
        page, total = self._results(request, start)
        return {"startAt": start, "maxResults": self.page_size, "total": total, "issues": page}

    @route("GET", API + "/search/jql")
    def _search(self, request):
        if not self.cloud:
            raise self._error(404, "Not Found")
        start = int(request.query.get("nextPageToken", "after-0").removeprefix("after-"))
        page, total = self._results(request, start)
        if "fields" not in request.query:
            page = [{"id": "1"} for _ in page]
        more = {"nextPageToken": f"after-{start + len(page)}"} if start + len(page) < total else {}
        return {"issues": page, "isLast": not more, **more}

    def _results(self, request, start):
        known = self.issues if self._indexed is None else self._indexed
        found = [issue for key, issue in list(known.items()) if issue.key == key and _visible(issue)]
        clauses, _, order = request.query["jql"].partition(" ORDER BY ")
        for clause in clauses.split(" AND "):
            found = list(filter(self._condition(clause), found))
        if order == "key ASC":
            found.sort(key=lambda issue: issue.number)
        elif order not in ("", "created ASC"):
            raise self._error(400, f"Not able to sort using field '{order}'.")
        size = min(int(request.query.get("maxResults", ISSUES_A_PAGE)), self.page_size)
        return [self._asked_for(request, issue) for issue in found[start : start + size]], len(found)

    def _condition(self, clause):
        """Return the test for one clause of JQL. It knows only those that the bot sends."""
        words = re.findall(r'"([\w-]+)"', clause)
        if either := re.fullmatch(r"\((.+) OR (.+)\)", clause):
            first, second = map(self._condition, either.groups())
            return lambda issue: first(issue) or second(issue)
        if re.fullmatch(r'project = "\w+"', clause) and self._has_project(words[0]):
            return lambda issue: issue.key.startswith(f"{words[0]}-")
        if re.fullmatch(r'labels = "[\w-]+"', clause):
            return lambda issue: words[0] in (issue.fields.get("labels") or ())
        if clause == "statusCategory != Done":
            return lambda issue: CATEGORIES.get(issue.status) != "done"
        if since := re.fullmatch(r"updated >= (\d+)", clause):
            seconds = int(since[1]) / 1000
            return lambda issue: issue.updated >= seconds
        if not re.fullmatch(r'key >= "[\w-]+"|key in \("[\w-]+"(, "[\w-]+")*\)', clause):
            raise self._error(400, f"Error in the JQL Query: {clause}")
        if gone := [key for key in words if not _visible(self.issues.get(key))]:
            reasons = [f"An issue with key '{key}' does not exist for field 'key'." for key in gone]
            raise Response(400, {"errorMessages": reasons, "errors": {}})
        # An old key stands for the issue where it now is.
        keys = [self.issues[key].key for key in words]
        if clause.startswith("key in"):
            return lambda issue: issue.key in keys
        project, least = keys[0].rpartition("-")[0] + "-", self.issues[keys[0]].number
        return lambda issue: issue.key.startswith(project) and issue.number >= least

    def _asked_for(self, request, issue):
        """Of the fields that a search can give. Times are in a zone that is not UTC."""
        assignee = issue.fields.get("assignee")
        updated = dt.datetime.fromtimestamp(issue.updated, dt.timezone(dt.timedelta(hours=-8)))
        fields = _brief(issue)["fields"] | {
            "resolution": issue.resolution and {"name": issue.resolution},
            "description": issue.description,
            "assignee": assignee and self._user(assignee),
            "issuetype": self._type(issue.type),
            "updated": f"{updated:%Y-%m-%dT%H:%M:%S}.{updated.microsecond // 1000:03}{updated:%z}",
            **({"security": {"name": issue.security}} if issue.security else {}),
        }
        wanted = request.query.get("fields", ",".join(fields)).split(",")
        return {"key": issue.key, "fields": {name: fields[name] for name in wanted if name in fields}}

    def _user(self, account):
        return {self._user_id: account, "displayName": self.users.get(account, account), "active": True}

    def _type(self, name):
        level = {"hierarchyLevel": {"Epic": 1, "Sub-task": -1}.get(name, 0)} if self.cloud else {}
        return {"name": name, "subtask": name == "Sub-task", **level}

    @route("GET", API + "/mypermissions")
    def _permissions(self, request):
        if self.cloud and "permissions" not in request.query:
            raise self._error(400, "The 'permissions' query parameter is required.")
        rights = request.query["permissions"].split(",") if self.cloud else RIGHTS
        return {"permissions": {right: {"havePermission": right in self.permissions} for right in rights}}

    @route("GET", ISSUE)
    def _issue(self, request, key):
        issue = self._find(key)
        related = [(relation, _brief(self.issues[other])) for relation, other in issue.links]
        fields = {
            **self._asked_for(request, issue)["fields"],
            "comment": _comment_page(issue, 0, COMMENTS_A_PAGE),
            "labels": issue.fields.get("labels") or [],
            **({} if self.cloud else {EPIC_LINK: issue.fields.get(EPIC_LINK)}),
            **({"parent": _brief(self.issues[epic])} if (epic := issue.fields.get("parent")) else {}),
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

    @route("POST", ISSUE + "/comment")
    def _add_comment(self, request, key):
        issue, text = self._find(key), request.json.get("body")
        if "ADD_COMMENTS" not in self.permissions:
            raise self._error(400, "You do not have the permission to comment on this issue.")
        if not (isinstance(text, str) and 0 < len(text.strip()) <= 32_767):
            raise _invalid("comment", "Comment body can not be empty, or over 32,767 characters.")
        issue.comments = [*issue.comments, ("Countersign", text)]
        return Response(201, _comment_page(issue, len(issue.comments) - 1, 1)["comments"][0])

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
    status = {"name": issue.status, "statusCategory": {"key": CATEGORIES.get(issue.status, "indeterminate")}}
    return {"key": issue.key, "fields": {"summary": issue.summary, "status": status}}


def _visible(issue):
    return issue is not None and issue.security != "Hidden"


def _link(relation, other):
    name, outward, inward = next(kind for kind in LINK_TYPES if relation in kind[1:])
    side = "outwardIssue" if relation == outward else "inwardIssue"
    return {"type": {"name": name, "outward": outward, "inward": inward}, side: other}


def _comment_page(issue, start, size):
    comments = [{"id": str(n + 1), **_comment(*one)} for n, one in enumerate(issue.comments)][
        start : start + size
    ]
    return {"comments": comments, "startAt": start, "maxResults": size, "total": len(issue.comments)}


def _comment(author, text, role=None):
    return {
        "body": text,
        **({"author": {"displayName": author}} if author else {}),
        **({"visibility": {"type": "role", "value": role}} if role else {}),
    }
