"""A stand-in for Linear on loopback, which refuses what the real one refuses.

with LinearStandIn() as linear:
    linear.add_issue("ENG-1", "Export invoices", comments=[("Dana", "As CSV.")])
    LinearTracker(LinearApi(linear.url, linear.token), "ENG").full_issue("ENG-1")

Team ENG is always there. A request's route is its first field, as in `issue_create`. Setting an issue's
attribute marks it as updated, and `seed` adds many.
"""

import datetime as dt
import operator
import re
import time
import uuid
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from tests.support.standins import graphql_server
from tests.support.standins.loopback import Loopback, Response, route

SITE = "https://linear.app/acme"
MOST_COMPLEX, LARGEST_PAGE = 10_000, 250
STATES = {
    "Backlog": "backlog",
    "Todo": "unstarted",
    "In Progress": "started",
    "In Review": "started",
    "Done": "completed",
    "Canceled": "canceled",
    "Duplicate": "duplicate",
}
COMPARATORS = {
    "eq": operator.eq,
    "eqIgnoreCase": lambda value, other: value.lower() == other.lower(),
    "in": lambda value, others: value in others,
    "nin": lambda value, others: value not in others,
    "gte": lambda value, other: dt.datetime.fromisoformat(value) >= dt.datetime.fromisoformat(other),
    "null": lambda value, wanted: (value is None) == wanted,
}
_ORDER = count()

root_field = route("POST", "")


def new_id():
    return str(uuid.uuid4())


@dataclass
class Team:
    key: str
    visibility: str = "public"
    member: bool = True
    """Whether the key's account is in it."""
    id: str = field(default_factory=new_id)

    @property
    def visible(self):
        return self.visibility == "public" or self.member


@dataclass
class User:
    username: str
    name: str
    active: bool = True
    id: str = field(default_factory=new_id)


@dataclass
class Label:
    name: str
    team: str | None = None
    """None for one of the whole workspace."""
    is_group: bool = False
    id: str = field(default_factory=new_id)


@dataclass
class Comment:
    author: str
    body: str
    id: str = field(default_factory=new_id)
    order: int = field(default_factory=_ORDER.__next__)


@dataclass(eq=False)
class Issue:
    key: str
    title: str
    description: str | None = None
    comments: list = field(default_factory=list)
    status: str = "Backlog"
    assignee: str | None = None
    """A username."""
    priority: int = 0
    due: str | None = None
    parent: str | None = None
    labels: list = field(default_factory=list)
    """Their names."""
    relations: list = field(default_factory=list)
    """Each is (type, key)."""
    attachments: dict = field(default_factory=dict)
    """From address to title."""
    archived: bool = False
    trashed: bool = False
    only_shared: bool = False
    """Whether the key's account sees it only because it was shared."""
    id: str = field(default_factory=new_id)
    order: int = field(default_factory=_ORDER.__next__)
    updated: float = field(default_factory=time.time)

    def __setattr__(self, name, value):
        self.__dict__.update({"updated": time.time(), name: value})

    @property
    def team(self):
        return self.key.rpartition("-")[0]

    @property
    def number(self):
        return int(self.key.rpartition("-")[2])

    @property
    def url(self):
        return f"{SITE}/issue/{self.key}/{'-'.join(re.findall('[a-z0-9]+', self.title.lower()))}"


class LinearStandIn(Loopback):
    def __init__(self):
        super().__init__("/graphql")
        self.token = "lin_api_" + "dummy0" * 6 + "key0"
        self.may_write = True
        self.teams = {"ENG": Team("ENG")}
        self.issues = {}
        self.users = {}
        self.labels = [Label("Bug"), Label("Feature")]
        self._former_keys = {}
        self._numbers = {}

    def add_issue(self, key, title, description=None, comments=(), **rest):
        """A comment is (author, text). `rest` are any other fields of Issue."""
        issue = self.issues[key] = Issue(key, title, description, [Comment(*one) for one in comments], **rest)
        self.teams.setdefault(issue.team, Team(issue.team))
        self._numbers[issue.team] = max(issue.number, self._numbers.get(issue.team, 0))
        return issue

    def add_user(self, username, name, **rest):
        self.users[username] = User(username, name, **rest)

    def seed(self, texts, team="ENG", apart=60):
        """Add an open issue for each (title, description), changed `apart` seconds apart until a day ago."""
        texts = list(texts)
        start = time.time() - 86_400 - apart * len(texts)
        return [
            self.add_issue(self._next_key(team), *text, updated=start + apart * n)
            for n, text in enumerate(texts)
        ]

    def move(self, key, new_key):
        """The old key goes on working."""
        issue = self.issues[new_key] = self._former_keys[key] = self.issues.pop(key)
        issue.key = new_key
        self.teams.setdefault(issue.team, Team(issue.team))

    def limit(self, route, seconds=None, times=1):
        headers = {"Retry-After": str(seconds)} if seconds is not None else {}
        self.fail(route, _refusal("Rate limit exceeded", "RATELIMITED", 400, headers), times)

    def _next_key(self, team):
        return f"{team}-{self._numbers.get(team, 0) + 1}"

    def _error(self, status, message):
        return Response(status, {"errors": [{"message": message, "extensions": {"type": "internal error"}}]})

    def _match(self, request):
        first = re.search(rb"\{(?:\s|\\n)*(\w+)", request.body[1:])
        name = first and _snake(first[1].decode())
        return name if (request.method, request.path) == (
            "POST",
            "/graphql",
        ) and name in self._routes else None, ()

    def _work(self, request, _):
        if request.route is None:
            return Response(404, b"Not Found")
        if request.headers["Authorization"] != self.token:
            return _refusal("Authentication required, not authenticated", "AUTHENTICATION_ERROR", 401)
        try:
            return Response(200, {"data": self._run(**request.json)})
        except graphql_server.Invalid as error:
            return _refusal(str(error), "GRAPHQL_VALIDATION_FAILED", 400)
        except Response as refusal:
            return refusal

    def _run(self, query, variables):
        operation = graphql_server.operation_in(query)
        graphql_server.check_variables(operation, variables)
        if graphql_server.complexity(operation, variables) > MOST_COMPLEX:
            raise _refusal("Query too complex", status=400)
        if operation.operation.value == "mutation" and not self.may_write:
            raise _refusal("Invalid scope: `write` required", "FORBIDDEN", 400)
        names = (one.name.value for one in operation.selection_set.selections)
        return graphql_server.selected(
            {name: self._routes[_snake(name)] for name in names}, operation, variables
        )

    @root_field
    def _viewer(self):
        return {"name": "Countersign"}

    @root_field
    def _organization(self):
        return {"urlKey": SITE.rpartition("/")[2]}

    @root_field
    def _teams(self, **paging):
        return _page([one for one in self.teams.values() if one.visible], show=self._show_team, **paging)

    @root_field
    def _users(self, **paging):
        return _page([_show_user(one) for one in self.users.values() if one.active], **paging)

    @root_field
    def _issue_labels(self, **paging):
        return _page([_show_label(one) for one in self.labels], **paging)

    @root_field
    def _issue(self, id):
        return self._show(self._find(id))

    @root_field
    def _issues(self, **paging):
        return self._page_of(self.issues.values(), **paging)

    @root_field
    def _comment(self, id):
        for issue in filter(self._visible, self.issues.values()):
            for comment in issue.comments:
                if comment.id == id:
                    return _show_comment(issue, comment)
        raise _absent("Comment")

    @root_field
    def _issue_create(self, input):
        id = _chosen(input.pop("id", None), "Issue", [one.id for one in self.issues.values()], status=400)
        team = _with_id(input.pop("teamId"), [one for one in self.teams.values() if one.visible], "Team")
        if not input.get("title"):
            raise _refusal("title should not be empty")
        fields = self._attributes(Issue(f"{team.key}-0", ""), input)
        issue = self.add_issue(self._next_key(team.key), id=id, **fields)
        return {"success": True, "issue": self._show(issue)}

    @root_field
    def _issue_update(self, id, input):
        issue = self._find(id)
        for name, value in self._attributes(issue, input).items():
            setattr(issue, name, value)
        return {"success": True}

    @root_field
    def _comment_create(self, input):
        issue = self._find(input["issueId"])
        taken = [comment.id for one in self.issues.values() for comment in one.comments]
        comment = Comment(
            "Countersign", _rewritten(input["body"]), _chosen(input.get("id"), "Comment", taken)
        )
        issue.comments = [*issue.comments, comment]
        return {"success": True, "comment": _show_comment(issue, comment)}

    @root_field
    def _attachment_create(self, input):
        self._find(input["issueId"]).attachments[input["url"]] = input["title"]
        return {"success": True}

    @root_field
    def _issue_label_create(self, input):
        team = _with_id(input["teamId"], self.teams.values(), "Team")
        if any(one.name.lower() == input["name"].lower() for one in self._labels_of(team.key)):
            raise _refusal("duplicate label name")
        self.labels.append(Label(input["name"], team.key))
        return {"success": True, "issueLabel": _show_label(self.labels[-1])}

    def _attributes(self, issue, input):
        """Check an issue's input, and return the attributes that it sets."""

        def labels(ids):
            usable = [one for one in self._labels_of(issue.team) if not one.is_group]
            return [_with_id(id, usable, "IssueLabel").name for id in ids]

        def state(id):
            if id not in (states := {f"{issue.team} {name}": name for name in STATES}):
                raise _absent("WorkflowState")
            return states[id]

        if input.get("priority", 0) not in range(5) or len(input.get("title", "")) > 255:
            raise _refusal("Argument Validation Error")
        added, removed = (labels(input.pop(name, ())) for name in ("addedLabelIds", "removedLabelIds"))
        readers = {
            "title": ("title", str),
            "description": ("description", _rewritten),
            "priority": ("priority", int),
            "dueDate": ("due", lambda day: dt.date.fromisoformat(day).isoformat()),
            "assigneeId": ("assignee", lambda id: _with_id(id, self.users.values(), "User").username),
            "parentId": ("parent", lambda id: self._find(id).key),
            "labelIds": ("labels", labels),
            "stateId": ("status", state),
        }
        kept = [name for name in dict.fromkeys([*issue.labels, *added]) if name not in removed]
        return {"labels": kept} | {
            readers[name][0]: None if value is None else readers[name][1](value)
            for name, value in input.items()
        }

    def _labels_of(self, team):
        return [one for one in self.labels if one.team in (team, None)]

    def _visible(self, issue):
        return issue.only_shared or self.teams[issue.team].visible

    def _find(self, id):
        issue = self.issues.get(id.upper()) or self._former_keys.get(id.upper())
        issue = issue or next((one for one in self.issues.values() if one.id == id), None)
        if not (issue and self._visible(issue)):
            raise _absent("Issue")
        return issue

    def _page_of(self, issues, includeArchived=False, orderBy="createdAt", **paging):
        """Return a page with the newest first."""
        listed = (one for one in issues if self._visible(one) and (includeArchived or not _is_archived(one)))
        order = operator.attrgetter({"createdAt": "order", "updatedAt": "updated"}[orderBy])
        return _page(sorted(listed, key=order, reverse=True), show=self._show, **paging)

    def _show_team(self, team):
        states = [{"id": f"{team.key} {name}", "name": name} for name in STATES]
        return vars(team) | {"name": "Engineering", "states": partial(_page, states), "members": self._users}

    def _show(self, issue):
        def children(**paging):
            return self._page_of((one for one in self.issues.values() if one.parent == issue.key), **paging)

        def relations(end, **paging):
            pairs = (
                (one, type, self.issues[key]) for one in self.issues.values() for type, key in one.relations
            )
            found = [
                {"type": type, "issue": self._show(one), "relatedIssue": self._show(other)}
                for one, type, other in pairs
                if (one, other)[end] is issue and self._visible(one) and self._visible(other)
            ]
            return _page(found, **paging)

        def labels(**paging):
            return _page(
                [_show_label(one) for one in self._labels_of(issue.team) if one.name in issue.labels],
                **paging,
            )

        return {
            "id": issue.id,
            "identifier": issue.key,
            "number": issue.number,
            "url": lambda: issue.url,
            "title": issue.title,
            "description": issue.description or None,
            "team": {"key": issue.team},
            "state": {"name": issue.status, "type": STATES[issue.status]},
            "assignee": issue.assignee and _show_user(self.users[issue.assignee]),
            "updatedAt": _time(issue.updated),
            "archivedAt": _time(issue.updated) if _is_archived(issue) else None,
            "trashed": issue.trashed or None,
            "sharedAccess": {"viewerHasOnlySharedAccess": issue.only_shared},
            "parent": lambda: issue.parent and self._show(self.issues[issue.parent]),
            "children": children,
            "labels": labels,
            "relations": partial(relations, 0),
            "inverseRelations": partial(relations, 1),
            "comments": partial(_page, issue.comments[::-1], show=partial(_show_comment, issue)),
        }


def _page(things, show=dict, filter=None, first=50, after=None):
    """Return a connection. As in Linear, a cursor is the id of the last thing on a page."""
    if not 0 < first <= LARGEST_PAGE:
        raise _refusal("Argument Validation Error")
    rest, nodes = iter(things), []
    if after and not any(getattr(one, "id", None) == after for one in rest):
        raise _refusal("after is not a valid pagination cursor identifier")
    for one in map(show, rest):
        if _passes(one, filter or {}):
            if len(nodes) == first:
                return {"nodes": nodes, "pageInfo": {"hasNextPage": True, "endCursor": nodes[-1]["id"]}}
            nodes.append(one)
    return {"nodes": nodes, "pageInfo": {"hasNextPage": False, "endCursor": None}}


def _passes(value, filter):
    def holds(name, wanted):
        if name in ("and", "or"):
            return (all if name == "and" else any)(_passes(value, one) for one in wanted)
        if name in COMPARATORS:
            return COMPARATORS[name](value, wanted)
        return value is not None and _passes(value[name], wanted)

    return all(holds(*one) for one in filter.items())


def _show_user(user):
    names = {"name": user.name, "displayName": user.username, "email": f"{user.username}@example.com"}
    return {"id": user.id, "app": False, **names}


def _show_label(label):
    team = label.team and {"key": label.team}
    return {"id": label.id, "name": label.name, "isGroup": label.is_group, "team": team}


def _show_comment(issue, comment):
    return {
        "id": comment.id,
        "url": f"{issue.url}#comment-{comment.id[:8]}",
        "body": comment.body,
        "createdAt": _time(comment.order),
        "user": {"name": comment.author},
        "externalUser": None,
        "botActor": None,
    }


def _rewritten(markdown):
    """Linear keeps a document and not the text, so Markdown comes back in its own spelling."""
    markdown = re.sub(r"(?m)^- ", "* ", re.sub(r"(?<!\\)<!--.*?-->", "", markdown))
    markdown = re.sub(r"(?m)^_(.+)_$", r"*\1*", markdown)
    return re.sub(r"(?<!\\)\]\(([^<)]+)\)", r"](<\1>)", markdown).strip()


def _is_archived(issue):
    return issue.archived or issue.trashed


def _chosen(id, entity, taken, status=200):
    if id and uuid.UUID(id).version != 4:
        raise _refusal("id must be a UUID")
    if id in taken:
        raise _refusal(f"conflict on insert of {entity}", status=status)
    return id or new_id()


def _with_id(id, things, entity):
    if not (found := [one for one in things if one.id == id]):
        raise _absent(entity)
    return found[0]


def _absent(entity):
    return _refusal(
        f"Entity not found: {entity}", userPresentableMessage=f"Could not find referenced {entity}."
    )


def _refusal(message, code="INPUT_ERROR", status=200, headers=None, **details):
    error = {"message": message, "extensions": {"code": code, "userError": True, **details}}
    return Response(status, {"errors": [error], "data": None}, headers or {})


def _time(seconds):
    return (
        dt.datetime.fromtimestamp(seconds, dt.UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    )


def _snake(name):
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)
